"""Getting a run's bots ready to be started."""

from __future__ import annotations

import asyncio
import tempfile
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import ExitStack, asynccontextmanager
from dataclasses import replace
from secrets import token_hex

from referee.bots.build import ensure_built
from referee.bots.environment.cache import with_environment
from referee.bots.naming import BUILT_INS
from referee.bots.snapshot.taking import take_snapshot
from referee.bots.spec import BotSpec, quoted
from referee.errors import BuildError, RefereeError
from referee.processes.work_folder import work_folder


@asynccontextmanager
async def ready_bots(
    bots: Iterable[BotSpec],
    say: Callable[[str], None],
    *,
    build: bool = True,
    warn: Callable[[str], None] | None = None,
    rebuild: bool = False,
    withdraw: Callable[[str, BuildError], None] | None = None,
) -> AsyncIterator[dict[str, BotSpec]]:
    """The bots by name, each held at its version. A cluster's workers build their own copies.

    With `withdraw`, a bot that does not build is reported there and left out.
    """
    by_name = {bot.name: bot for bot in bots}
    if rebuild and not build:
        by_name = {name: replace(bot, build_id=token_hex(8)) for name, bot in by_name.items()}
    warn = warn or (lambda message: say(f"warning: {message}"))
    own = [bot for bot in by_name.values() if build and _is_editable(bot)]
    with ExitStack() as held:
        folder = None
        # Those without a build go first, so that they may be edited during the others' builds.
        for number, bot in enumerate(
            sorted(own, key=lambda bot: bool(bot.build or bot.requirements))
        ):
            try:
                bot = await with_environment(bot, say, rebuild=rebuild)
                await ensure_built(bot, say, rebuild=rebuild)
            except BuildError as error:
                if not withdraw:
                    raise
                withdraw(by_name.pop(bot.name).name, error)
                continue
            try:
                folder = folder or held.enter_context(work_folder("referee-snapshot-"))
                place = folder / str(number)
                taking = asyncio.create_task(
                    asyncio.to_thread(take_snapshot, bot, place, held, warn)
                )
                try:
                    by_name[bot.name] = await asyncio.shield(taking)
                finally:  # Even after Ctrl-C, the copying must end before its folder is removed.
                    await asyncio.gather(taking, return_exceptions=True)
            except OSError as error:
                where = quoted(str(error.filename or tempfile.gettempdir()))
                raise RefereeError(f"cannot copy {bot.name}: {where}: {error.strerror}") from None
        try:
            yield by_name
        except RefereeError:
            _check(by_name.values(), warn)  # A changed file is the likelier cause.
            raise
        _check(by_name.values(), warn)


def _is_editable(bot: BotSpec) -> bool:
    return bool(bot.command) and bot.command[-1] not in BUILT_INS.values()


def _check(bots: Iterable[BotSpec], warn: Callable[[str], None]) -> None:
    for bot in bots:
        if changed := bot.snapshot and bot.snapshot.check(bot.name):
            more = f" and {len(changed) - 1} more" if changed[1:] else ""
            warn(
                f"{quoted(changed[0])}{more} changed while {bot.name} was playing. If the bot "
                "reads that and you changed it, the result mixes two versions. If the bot writes "
                "it, list it under ignore in bot.toml"
            )
