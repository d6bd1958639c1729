"""Getting a run's bots ready to be started."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager

from referee.bots.build import ensure_built
from referee.bots.spec import BotSpec


@asynccontextmanager
async def ready_bots(
    bots: Iterable[BotSpec], say: Callable[[str], None], *, build: bool = True
) -> AsyncIterator[dict[str, BotSpec]]:
    """The bots by name, as they are to be started. A cluster's workers build their own."""
    by_name = {bot.name: bot for bot in bots}
    for bot in by_name.values() if build else ():
        await ensure_built(bot, say)
    yield by_name
