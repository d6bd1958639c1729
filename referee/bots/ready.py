"""Getting a run's bots ready to be started."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import ExitStack, asynccontextmanager
from dataclasses import replace
from functools import partial
from secrets import token_hex
from typing import TypeVar

from referee.bots.build import build_bot
from referee.bots.cache import cache_folder
from referee.bots.copies.guard import Copy
from referee.bots.copies.mirror import new_mirror
from referee.bots.environment.cache import with_environment
from referee.bots.spec import BotSpec
from referee.errors import BuildError, RefereeError
from referee.processes.loop import in_thread
from referee.text import quoted

T = TypeVar("T")


@asynccontextmanager
async def ready_bots(
    bots: Iterable[BotSpec],
    say: Callable[[str], None],
    *,
    build: bool = True,
    rebuild: bool = False,
    withdraw: Callable[[str, BuildError], None] | None = None,
) -> AsyncIterator[dict[str, BotSpec]]:
    """The bots by name, each built and copied. A cluster's workers build their own copies.

    With `withdraw`, a bot that does not build is reported there and left out.
    """
    by_name = {bot.name: bot for bot in bots}
    if rebuild and not build:
        by_name = {name: replace(bot, build_id=token_hex(8)) for name, bot in by_name.items()}
    # Those without a build go first, so that they may be edited during the others' builds.
    own = [bot for bot in by_name.values() if build and bot.is_editable]
    own.sort(key=lambda bot: bool(bot.build or bot.requirements))
    if not own:
        yield by_name
        return
    with ExitStack() as held:
        mirror = await _copy_in_thread(lambda: held.enter_context(new_mirror(say)))
        for number, bot in enumerate(own):
            with ExitStack() as build_lock:
                try:
                    bot = await with_environment(bot, say, rebuild=rebuild)
                    bot = await build_bot(bot, say, build_lock)
                except BuildError as error:
                    if not withdraw:
                        raise
                    withdraw(by_name.pop(bot.name).name, error)
                    continue
                copy = await _copy_in_thread(partial(Copy, bot, mirror, str(number)))
            by_name[bot.name] = replace(bot, copy=copy)
        await _copy_in_thread(mirror.seal)
        try:
            yield by_name
        except RefereeError:
            loaded_by(by_name.values())  # A changed file is the likelier cause.
            raise


def loaded_by(bots: Iterable[BotSpec]) -> dict[str, dict[str, str]]:
    """Call this before keeping a result: it raises unless each bot is still one version."""
    return {bot.name: bot.copy.check() for bot in bots if bot.copy}


async def _copy_in_thread(work: Callable[[], T]) -> T:
    try:
        return await in_thread(work)
    except OSError as error:
        raise RefereeError(
            f"cannot copy the bots: {quoted(str(error.filename or cache_folder('copies')))}: "
            f"{error.strerror}; make room there, or set XDG_CACHE_HOME to another folder"
        ) from None
