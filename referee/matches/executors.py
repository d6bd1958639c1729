"""Where shards are played: in this process, or in several on this machine."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Protocol

from referee.matches.child import play_in_child
from referee.matches.runner import play_shard
from referee.matches.shard import MoreGames, Shard
from referee.processes.loop import run_together
from referee.seats.listener import Listener


class Executor(Protocol):
    """Plays one shard at a time in each of its lanes."""

    @property
    def lanes(self) -> Sequence[int]:
        """For each lane, how many of its bots may think at once."""

    @property
    def portion(self) -> int | None:
        """How many games a lane takes at a time, if it can ask for more with its bots running."""

    async def play(self, shard: Shard, listener: Listener, more: MoreGames | None) -> None:
        """Report every game of the shard at least once, or raise. Cancel it to stop it."""


class LocalExecutor:
    """A single lane plays in this process, and each of several in a child."""

    def __init__(self, lanes: list[int], portion: int) -> None:
        self.lanes, self.portion = lanes, portion

    async def play(self, shard: Shard, listener: Listener, more: MoreGames | None) -> None:
        await (play_shard if len(self.lanes) == 1 else play_in_child)(shard, listener, more)


async def share_out(executor: Executor, jobs: Iterable[Callable[[int], Awaitable[None]]]) -> None:
    """Each lane takes the next job when it is free, and tells it how many bots may think."""
    waiting = iter(jobs)

    async def lane(concurrency: int) -> None:
        for job in waiting:
            await job(concurrency)

    await run_together(map(lane, executor.lanes), asyncio.FIRST_EXCEPTION)
