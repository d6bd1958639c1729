"""Hands each shard to a free thread of a worker, and to another if that worker is lost."""

from __future__ import annotations

import asyncio
import contextlib
import pickle
import secrets
import weakref
from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import cast

from referee.errors import BuildError, RefereeError
from referee.matches.child import ShardLostError
from referee.matches.cluster import ClusterError
from referee.matches.cluster import worker as remote
from referee.matches.cluster.bundles import Bundle, Bundles, portable
from referee.matches.cluster.connection import Connection, WorkerLostError
from referee.matches.shard import MoreGames, Shard
from referee.processes.loop import run_together
from referee.sandbox.limits import SandboxError
from referee.seats import sizing
from referee.seats.launch import BotStartError
from referee.seats.listener import Listener

# Losses in a row without a new game. Past this, the shard is probably what kills its workers.
_MOST_LOSSES = 4
_STOP_SECONDS = 1.0
_WAIT_SECONDS = 0.1


class ClusterExecutor:
    """A lane for each thread of the cluster. Any number of `play`s may wait for a free one."""

    portion = None

    def __init__(self, connection: Connection, bundles: Bundles) -> None:
        self._connection = connection
        self._bundles = bundles
        self.lanes = [1] * sum(connection.threads.values())
        self._busy: Counter[str] = Counter()
        self._queue = asyncio.Lock()
        self._shipping: weakref.WeakValueDictionary[str, asyncio.Lock] = (
            weakref.WeakValueDictionary()
        )

    async def play(self, shard: Shard, listener: Listener, more: MoreGames | None = None) -> None:
        # The lanes are fixed, so a cluster that has grown is filled by cutting their shards up.
        threads = sum(self._connection.threads.values())
        size = sizing.games_per_thread(len(shard.games), len(self.lanes), threads)
        parts = [shard.games[start : start + size] for start in range(0, len(shard.games), size)]
        work = [self._play_part(replace(shard, games=games), listener) for games in parts]
        await run_together(work, asyncio.FIRST_EXCEPTION)

    async def _play_part(self, shard: Shard, listener: Listener) -> None:
        bundles = {name: await self._bundles.of(bot) for name, bot in shard.bots.items()}
        bots = {name: portable(bot) for name, bot in shard.bots.items()}
        played = set(shard.already_played)
        losses = 0
        while not played.issuperset(shard.games):
            rest = replace(shard, bots=bots, already_played=frozenset(played), concurrency=1)
            async with self._free_thread(listener) as worker:
                try:
                    await self._connection.check_version(worker)
                    for bundle in bundles.values():
                        await self._ship(bundle, worker)
                    keys = {name: bundle.key for name, bundle in bundles.items()}
                    job = _RemoteJob(self._connection, worker, listener, played)
                    await job.play(rest, keys)
                    return
                except (WorkerLostError, ShardLostError) as error:
                    losses = 1 if len(played) > len(rest.already_played) else losses + 1
                    if losses == _MOST_LOSSES:
                        raise ClusterError(
                            f"games {shard.games[0]} to {shard.games[-1]} were cut short {losses} "
                            f"times in a row, last on the worker {worker}: {error}; see its log"
                        ) from None
            listener.waiting_for([])
            # Time for the scheduler to notice too, or the dead worker would be picked again.
            await asyncio.sleep(losses)

    @contextlib.asynccontextmanager
    async def _free_thread(self, listener: Listener) -> AsyncIterator[str]:
        """The least busy worker. Shards are served in the order in which they came."""
        async with self._queue:
            awaited: list[str] = []
            while True:
                self._connection.check_takers()
                threads = self._connection.takers
                paused = [] if threads else sorted(self._connection.paused)
                if paused != awaited:
                    awaited = paused
                    listener.waiting_for([f"the worker {name} [paused]" for name in paused])
                loads = [(self._busy[name] / count, name) for name, count in threads.items()]
                load, worker = min(loads, default=(1, ""))
                if load < 1:
                    break
                await asyncio.sleep(_WAIT_SECONDS)
        self._busy += Counter([worker])
        try:
            yield worker
        finally:
            self._busy -= Counter([worker])

    async def _ship(self, bundle: Bundle, worker: str) -> None:
        call = self._connection.call
        async with self._shipping.setdefault(worker, asyncio.Lock()):
            if not await call(worker, remote.has_bundle, bundle.key):
                upload = secrets.token_hex(16)
                for chunk in bundle.chunks():
                    await call(worker, remote.receive_chunk, upload, bundle.key, chunk)
                await call(worker, remote.receive_chunk, upload, bundle.key, b"")


class _RemoteJob:
    """One try at a shard on one worker. It adds the games that it hears of to `played`."""

    def __init__(
        self, connection: Connection, worker: str, listener: Listener, played: set[int]
    ) -> None:
        self._connection, self._worker = connection, worker
        self._listener, self._played = listener, played
        self._name = f"spades-{secrets.token_hex(16)}"
        self._received = 0

    async def play(self, shard: Shard, keys: dict[str, str]) -> None:
        connection, name = self._connection, self._name
        await connection.call(self._worker, remote.open_job, name, shard, keys)
        connection.check()
        task = connection.client.submit(remote.play_job, name, key=name, workers=[self._worker])
        try:
            while not (report := self._deliver(await self._hear(stop=False))).is_over:
                if task.status in ("error", "cancelled"):
                    connection.check()
                    raise WorkerLostError(
                        "Dask did not run its task (the scheduler needs the referee installed too)"
                    )
                if not report.is_started and self._worker in connection.paused:
                    raise WorkerLostError("Dask paused it, as it does near its --memory-limit")
        except asyncio.CancelledError:
            if last := await self._stop():
                self._deliver(last)
            raise
        except BaseException:
            await self._stop()
            raise
        else:
            await self._stop()
        finally:
            task.release()
        if report.error:
            raise _naming_worker(report.error, self._worker)

    async def _hear(self, stop: bool) -> remote.Report:
        arguments = (self._name, self._received, stop)
        data = await self._connection.call(self._worker, remote.hear_job, *arguments)
        return cast(remote.Report, pickle.loads(data))

    async def _stop(self) -> remote.Report | None:
        """A worker that does not get this stops anyway, when nobody asks for its games."""
        with contextlib.suppress(ClusterError, TimeoutError):
            async with asyncio.timeout(_STOP_SECONDS):
                return await self._hear(stop=True)
        return None

    def _deliver(self, report: remote.Report) -> remote.Report:
        for event, *arguments in report.events:
            self._received += 1
            if event == "game_ended":
                self._played.add(arguments[0]["game"])
            getattr(self._listener, event)(*arguments)
        return report


def _naming_worker(error: Exception, worker: str) -> Exception:
    """The same error, saying where it happened."""
    if isinstance(error, ConnectionError):
        return WorkerLostError(str(error))
    if isinstance(error, BotStartError):
        return BotStartError(
            error.bot,
            f"{error.problem} (on the worker {worker})",
            error.log_tail,
            error.had_played,
            error.fix,
        )
    if type(error) in (RefereeError, BuildError, SandboxError):
        error.args = (f"on the worker {worker}, {error}",)
    return error
