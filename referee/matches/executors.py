"""Where shards are played: in this process, or in several on this machine."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial
from typing import Protocol

from referee.bots.spec import BotSpec
from referee.matches.child import play_in_child
from referee.matches.cluster import open_cluster
from referee.matches.runner import play_shard
from referee.matches.settings import Settings
from referee.matches.shard import MoreGames, Shard, ShardListener
from referee.processes.machine import usable_cores
from referee.records.header import Header
from referee.seats.debugging import DebugLauncher

_PROCESSES_PER_SHARD = 8
# With fewer, starting more bots would take longer than it saves.
_GAMES_PER_LANE = 200
_PORTION = 16


class Executor(Protocol):
    """Plays one shard at a time in each of its lanes."""

    @property
    def lanes(self) -> Sequence[int]:
        """For each lane, how many of its bots may think at once."""

    @property
    def portion(self) -> int | None:
        """How many games a lane takes at a time, if it can ask for more with its bots running."""

    async def play(self, shard: Shard, listener: ShardListener, more: MoreGames | None) -> None:
        """Report every game of the shard at least once, or raise. Cancel it to stop it."""


def open_executor(
    header: Header, settings: Settings, bots: Collection[BotSpec]
) -> AbstractAsyncContextManager[Executor]:
    concurrency = settings.concurrency or usable_cores()
    if settings.cluster is not None:
        return open_cluster(settings.cluster, bots)
    if settings.trace or not all(bot.command for bot in bots):
        return nullcontext(SingleExecutor(concurrency, settings.trace))
    return nullcontext(LocalExecutor(header, concurrency))


class LocalExecutor:
    """One referee process keeps about two cores busy, so more cores get more of them."""

    def __init__(self, header: Header, concurrency: int) -> None:
        assert header.schedule
        games = header.schedule.total_games
        for_fast_bots = min(concurrency // 2, usable_cores() // 2, games // _GAMES_PER_LANE)
        for_slow_bots = min(math.ceil(concurrency / _PROCESSES_PER_SHARD), games // 2)
        count = 1 if header.shared_process else max(1, for_fast_bots, for_slow_bots)
        self.lanes = [len(range(lane, concurrency, count)) for lane in range(count)]
        # A lane starts other bots for each pairing of a tournament, so it takes more of one.
        self.portion = _GAMES_PER_LANE if header.tournament else _PORTION

    async def play(self, shard: Shard, listener: ShardListener, more: MoreGames | None) -> None:
        await (play_shard if len(self.lanes) == 1 else play_in_child)(shard, listener, more=more)


class SingleExecutor:
    """Stays in this process, for a class, a manual seat or a trace."""

    portion = _GAMES_PER_LANE

    def __init__(self, concurrency: int, trace: bool) -> None:
        self.lanes = [concurrency]
        self._new_launcher = partial(DebugLauncher, trace=trace)

    async def play(self, shard: Shard, listener: ShardListener, more: MoreGames | None) -> None:
        await play_shard(shard, listener, self._new_launcher, more=more)
