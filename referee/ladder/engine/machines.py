"""Where bots are built and shards are played: on this machine or on a cluster."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

from referee.bots.spec import BotSpec
from referee.errors import BuildError
from referee.ladder.engine.scheduler import remotes_of
from referee.ladder.entries import intake
from referee.ladder.ladder import Ladder
from referee.ladder.store.tables import Match, Version
from referee.matches.child import play_in_child
from referee.matches.cluster import ClusterError, open_cluster
from referee.matches.runner import new_launcher
from referee.matches.shard import Shard
from referee.records.header import Header
from referee.sandbox.building import build_copy, is_built
from referee.sandbox.limits import Limits
from referee.seats import sizing
from referee.seats.launch import BotStartError, Launcher
from referee.seats.listener import Listener
from referee.seats.sizing import Lanes

if TYPE_CHECKING:
    from referee.matches.cluster.executor import ClusterExecutor


class Machines:
    """Everything in it is sandboxed, unless `limits` is `None`."""

    def __init__(
        self, ladder: Ladder, limits: Limits | None, cluster: str | None, cores: int
    ) -> None:
        self._ladder, self._limits, self._address, self._cores = ladder, limits, cluster, cores
        self._building: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._cluster: ClusterExecutor | None = None
        self._connection = AsyncExitStack()
        self._is_lost = False

    @property
    def lanes(self) -> Lanes:
        at_once = self._ladder.settings.matches.at_once
        if self._cluster:
            return Lanes.of_cluster(at_once or max(1, len(self._cluster.lanes)))
        return Lanes.of_machine(self._cores, at_once)

    def spare_cpus(self, checks: int, matches: Collection[Match], audits: int) -> int:
        """Those of this machine that none of this work claims."""
        here = [match for match in matches if self._address is None or remotes_of(match)]
        return max(0, self._cores - checks - len(here) - (0 if self._address else audits))

    @property
    def is_open(self) -> bool:
        return self._address is None or (self._cluster is not None and not self._is_lost)

    async def open(self) -> None:
        """Connect to the cluster, in place of a connection that was lost."""
        assert self._address
        await self.close()
        self._cluster = await self._connection.enter_async_context(open_cluster(self._address))
        self._is_lost = False

    async def close(self) -> None:
        self._cluster = None
        await self._connection.aclose()

    def launcher(self) -> Launcher:
        return new_launcher(self._ladder.settings.matches.startup_time, self._limits)

    async def build(self, version: Version, on_output: Callable[[bytes], None]) -> BotSpec:
        """The version as it runs on this machine."""
        source = await asyncio.to_thread(intake.spec_of, self._ladder, version)
        target = self._ladder.folder.built(version.id)
        async with self._building[version.id]:
            return await build_copy(source, target, self._limits, on_output)

    def must_await_build(self, version: Version) -> bool:
        """Whether it needs a build that would take a CPU from this machine's matches. It blocks."""
        if self._address or not self._limits:
            return False
        source = intake.spec_of(self._ladder, version)
        return not is_built(source, self._ladder.folder.built(version.id), self._limits)

    async def prepare(
        self, version: Version, on_output: Callable[[bytes], None], *, here: bool
    ) -> BotSpec:
        """The version for a shard. A cluster's workers build their own copies."""
        if self._address and not here:
            return await asyncio.to_thread(intake.spec_of, self._ladder, version)
        try:
            return await self.build(version, on_output)
        except BuildError as error:
            raise BotStartError(version.label, f"could not be built again: {error}") from None

    def shard(self, header: Header, bots: Mapping[str, BotSpec], played: frozenset[int]) -> Shard:
        assert header.schedule
        cores = max(1, min(self._cores // self.lanes.long_matches, sizing.PROCESSES_PER_LANE))
        # Sandboxed bots think one at a time. Asking several at once only makes batches smaller.
        is_in_turns = self._limits and all(bot.is_program for bot in bots.values())
        return Shard(
            header=header,
            bots=bots,
            games=range(header.schedule.games),
            already_played=played,
            startup_time=header.startup_time,
            concurrency=1 if is_in_turns else cores,
            sandbox=self._limits,
        )

    @property
    def limits(self) -> Limits | None:
        return self._limits

    async def play(self, shard: Shard, listener: Listener) -> None:
        if self._address is None:
            await play_in_child(shard, listener)
            return
        if (cluster := self._cluster) is None:
            raise ClusterError(f"lost the Dask scheduler at {self._address}")
        try:
            await cluster.play(shard, listener)
        except BuildError as error:
            # The bot's own failure. As the host's, it would be tried again for ever in a final.
            raise BotStartError(error.bot, f"could not be built again: {error}") from None
        except ClusterError:
            self._is_lost |= cluster is self._cluster
            raise
