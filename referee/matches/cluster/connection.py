"""The link to a Dask scheduler, and a running account of its workers.

Everything goes through the scheduler, so the referee need not be able to reach a worker.
"""

from __future__ import annotations

import asyncio
import contextlib
import logging
import pkgutil
import warnings
from collections.abc import AsyncIterator, Awaitable, Callable
from time import monotonic
from typing import Any

import distributed
from distributed.versions import VersionMismatchWarning

from referee import __version__
from referee.errors import RefereeError
from referee.matches.cluster import ClusterError
from referee.text import quoted

_CONNECT_SECONDS = 5
_FIRST_WORKER_SECONDS = 3
_REPLACEMENT_SECONDS = 60
_SILENT_WORKER_SECONDS = 30
_SCHEDULER_TRIES = 3
_WATCH_SECONDS = 0.5
_CLOSE_SECONDS = 0.4


class WorkerLostError(ClusterError):
    """A worker dropped out. Its shard can be played elsewhere."""


class Connection:
    def __init__(self, address: str, client: Any) -> None:
        self.address = address
        self.client = client
        self.threads: dict[str, int] = {}
        """By the address of each live worker."""
        self.paused: set[str] = set()
        """Live workers that start no task: short of memory, or being retired."""
        self._heartbeats: dict[str, tuple[float, float]] = {}
        self._had_workers_at = self._had_takers_at = monotonic()
        self._is_lost = False

    def check(self) -> None:
        """Raise if the cluster can play nothing more."""
        self._is_lost |= self.client.status != "running"
        if self._is_lost:
            raise ClusterError(
                f"lost the Dask scheduler at {self.address}; check that it is still running"
            )
        if not self.threads and monotonic() - self._had_workers_at > _REPLACEMENT_SECONDS:
            raise self.no_workers()

    @property
    def takers(self) -> dict[str, int]:
        """The threads of the workers that can start a shard."""
        return {name: count for name, count in self.threads.items() if name not in self.paused}

    def check_takers(self) -> None:
        """Raise if no new shard can start. A paused worker still finishes those that it has."""
        self.check()
        if not self.takers and monotonic() - self._had_takers_at > _REPLACEMENT_SECONDS:
            raise self.no_workers()

    def no_workers(self) -> ClusterError:
        if self.paused:
            return ClusterError(
                f"every worker of the cluster at {self.address} is paused, such as "
                f"{min(self.paused)}; Dask pauses a worker that nears its memory limit, "
                "so restart it with a larger --memory-limit"
            )
        return ClusterError(
            f"the cluster at {self.address} has no workers; start one: dask worker {self.address}"
        )

    async def call(self, worker: str, function: Callable[..., object], *arguments: object) -> Any:
        """Run a function on a worker, without taking one of its threads."""
        call = asyncio.ensure_future(self.client.run(function, *arguments, workers=[worker]))
        try:
            # Dask would go on dialling a dead peer for half a minute.
            while not (await asyncio.wait([call], timeout=_WATCH_SECONDS))[0]:
                self.check()
                if worker not in self.threads:
                    raise WorkerLostError("it left the cluster")
            return call.result()[worker]
        except (RefereeError, ImportError):
            raise
        except Exception as error:
            self.check()
            raise WorkerLostError(_reason(error)) from None
        finally:
            await _cancel(call)

    async def check_version(self, worker: str) -> None:
        try:
            # A function of the standard library, as the worker may have none of ours.
            version = await self.call(worker, pkgutil.resolve_name, "referee:__version__")
        except ImportError:
            version = None
        if version != __version__:
            has = f"referee {quoted(str(version))}" if version else "no referee"
            raise ClusterError(
                f"the worker {worker} has {has}, but this is referee {__version__}; "
                f"install spades-referee[cluster]=={__version__} there and restart it"
            )

    async def refresh(self) -> None:
        async with asyncio.timeout(_CONNECT_SECONDS):
            workers = (await self.client.scheduler.identity(n_workers=-1))["workers"]
        now, earlier = monotonic(), self._heartbeats
        self._heartbeats, self.threads, self.paused = {}, {}, set()
        for address, worker in workers.items():
            # Only a change in the scheduler's timestamp counts: its clock is not ours.
            beat, noticed = earlier.get(address, (None, now))
            noticed = noticed if beat == worker["last_seen"] else now
            self._heartbeats[address] = (worker["last_seen"], noticed)
            if now - noticed < _SILENT_WORKER_SECONDS and worker["status"] != "closing":
                self.threads[address] = worker["nthreads"]
                self._had_workers_at = now
                if worker["status"] in ("paused", "closing_gracefully"):
                    self.paused.add(address)
                else:
                    self._had_takers_at = now

    async def watch(self) -> None:
        failures = 0
        while failures < _SCHEDULER_TRIES:
            await asyncio.sleep(_WATCH_SECONDS)
            try:
                await self.refresh()
                failures = 0
            except Exception:
                failures += 1
        self._is_lost = True


@contextlib.asynccontextmanager
async def connect(address: str) -> AsyncIterator[Connection]:
    """A connection to a cluster that has at least one worker."""
    _silence_dask()
    async with contextlib.AsyncExitStack() as stack:
        try:
            make_client: Any = distributed.Client
            client = make_client(
                address, asynchronous=True, set_as_default=False, timeout=_CONNECT_SECONDS
            )
            stack.push_async_callback(lambda: _with_deadline(client.close()))
            async with asyncio.timeout(2 * _CONNECT_SECONDS):
                await client
            connection = Connection(address, client)
            await connection.refresh()
            deadline = monotonic() + _FIRST_WORKER_SECONDS
            while not connection.takers and monotonic() < deadline:
                await asyncio.sleep(_WATCH_SECONDS)
                await connection.refresh()
        except Exception as error:
            tls = "the TLS certificates in Dask's configuration"
            also = tls if address.startswith("tls") else "whether it wants tls://"
            raise ClusterError(
                f"cannot reach a Dask scheduler at {address}: {_reason(error)}; "
                f"check the address, that `dask scheduler` runs there, and {also}"
            ) from None
        if not connection.takers:
            raise connection.no_workers()
        stack.push_async_callback(_cancel, asyncio.create_task(connection.watch()))
        yield connection


def _silence_dask() -> None:
    """Whatever matters of Dask's complaints reaches the user as one of our errors."""
    warnings.filterwarnings("ignore", category=VersionMismatchWarning)
    for name in list(logging.root.manager.loggerDict):
        if name.partition(".")[0] in ("distributed", "tornado"):
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)


def _reason(error: BaseException) -> str:
    """The first cause, since Dask reports most failures to connect as a timeout."""
    while error.__cause__:
        error = error.__cause__
    text = str(error)
    if isinstance(error, OSError) and error.strerror:
        return error.strerror[0].lower() + error.strerror[1:]
    if "ssl_context" in text:
        return "no certificates are configured"
    if isinstance(error, TimeoutError | asyncio.CancelledError):
        return "no answer"
    return text.rpartition(">: ")[2][:200] or type(error).__name__


async def _cancel(task: asyncio.Future[Any]) -> None:
    """Dask sometimes swallows a cancellation, so this insists."""
    while not task.done():
        task.cancel()
        await asyncio.wait([task], timeout=0.05)
    if not task.cancelled():
        task.exception()


async def _with_deadline(work: Awaitable[object]) -> None:
    task = asyncio.ensure_future(work)
    await asyncio.wait([task], timeout=_CLOSE_SECONDS)
    await _cancel(task)
