"""What runs inside a Dask worker.

A shard is a job. `play_job` is a Dask task, and so takes one of the worker's threads. The other
public functions are called beside it, on the worker's event loop, to feed it and hear from it.
"""

from __future__ import annotations

import asyncio
import contextlib
import logging
import pickle
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

from referee.bots.build import build_bot
from referee.bots.environment.cache import with_environment
from referee.bots.spec import BotSpec
from referee.errors import BuildError, RefereeError
from referee.matches.child import play_in_child
from referee.matches.cluster.bundles import placed, unpack
from referee.matches.shard import Shard
from referee.processes.builds import take_lock
from referee.sandbox.limits import Limits, SandboxError
from referee.seats.listener import Event, Relay

if TYPE_CHECKING:
    from distributed import Worker

# A job that nobody has asked about for this long has lost its referee, and stops.
_LEASE_SECONDS = 10.0
_REPORT_SECONDS = 0.4
_TICK_SECONDS = 0.02
_LONG_BUILD_SECONDS = 3.0

_log = logging.getLogger("distributed.worker")
_jobs: dict[str, _Job] = {}


@dataclass(frozen=True)
class Report:
    events: list[Event]
    is_over: bool
    error: Exception | None
    is_started: bool = True


class _Job:
    """Plays a shard, and keeps each event until the referee says that it has it."""

    def __init__(self, shard: Shard, worker: Worker) -> None:
        self._shard, self._worker = shard, worker
        self._events: list[Event] = []
        self._forgotten = 0
        self._error: Exception | None = None
        self.heard_at = monotonic()
        self.is_started = self.is_stopped = self.is_over = False

    def report(self, received: int) -> Report:
        if received > self._forgotten:
            del self._events[: received - self._forgotten]
            self._forgotten = received
        is_over = self.is_over  # Read first: the job's thread may be adding its last events.
        return Report(self._events[:], is_over, self._error, self.is_started)

    @property
    def is_abandoned(self) -> bool:
        is_closing = self._worker.status.name in ("closing", "closed")
        return is_closing or monotonic() - self.heard_at > _LEASE_SECONDS

    async def run(self) -> None:
        play = asyncio.create_task(self._play())
        while not (play.done() or self.is_stopped or self.is_abandoned):
            await asyncio.wait([play], timeout=_TICK_SECONDS)
        play.cancel()
        try:
            await play
        except asyncio.CancelledError:
            self._error = ConnectionError("it gave the shard up")
        except RefereeError as error:
            self._error = error
        except Exception as error:
            _log.exception("A shard failed")
            self._error = RefereeError(f"cannot play a shard: {error!r}; see the worker's log")
        self.is_over = True

    async def _play(self) -> None:
        bots, listener = {}, Relay(self._events.append)
        for name, bot in self._shard.bots.items():
            ready = asyncio.ensure_future(_built(bot, self._shard.sandbox))
            try:
                await asyncio.wait([ready], timeout=_LONG_BUILD_SECONDS)
                if not ready.done():
                    listener.waiting_for([f"{name} [build]"])
                    await asyncio.wait([ready])
                    listener.waiting_for([])
            finally:
                ready.cancel()
                bots[name] = await ready
        await play_in_child(replace(self._shard, bots=bots), listener)


async def _built(bot: BotSpec, limits: Limits | None) -> BotSpec:
    """The bot, ready to run. Builds are kept, so only the first call pays."""
    from referee.sandbox.building import build_copy

    try:
        if limits is None:
            bot = await with_environment(bot, _log.info)
            await _build_once(bot)
            return bot
        await asyncio.to_thread(_require_sandbox, limits)
        assert bot.root
        return await build_copy(bot, bot.root.with_suffix(".built"), limits, lambda _: None)
    except BuildError as error:
        error.bot = bot.name
        raise


async def _build_once(bot: BotSpec) -> None:
    """Several of the worker's threads may need the same bot at once."""
    done = bot.home.with_suffix(".done")
    with await take_lock(done.with_suffix(".lock")) as held:
        if not done.exists():
            await build_bot(bot, _log.info, held)
            done.touch()


@cache
def _require_sandbox(limits: Limits) -> None:
    from referee.sandbox.probing import probe

    for protection in probe(limits):
        if protection.essential and not protection.works:
            raise SandboxError(f"untrusted bots cannot play: {protection.detail}")


def _store(worker: Worker) -> Path:
    """Dask removes this folder when the worker ends."""
    return Path(worker.local_directory).absolute() / "spades-bots"


def has_bundle(key: str, dask_worker: Worker) -> bool:
    return (_store(dask_worker) / key).is_dir()


async def receive_chunk(upload: str, key: str, chunk: bytes, dask_worker: Worker) -> None:
    """Add to an upload. An empty chunk ends it."""
    store = _store(dask_worker)
    archive = store / f"{upload}.zip"
    try:
        store.mkdir(exist_ok=True)
        with archive.open("ab") as file:
            file.write(chunk)
        if not chunk:
            await asyncio.to_thread(unpack, archive, store / key)
            _log.info("Received bot files %s", key)
    except OSError as error:
        with contextlib.suppress(OSError):
            archive.unlink()
        raise RefereeError(f"cannot store a bot's files in {store}: {error.strerror}") from None


def open_job(name: str, shard: Shard, keys: Mapping[str, str], dask_worker: Worker) -> None:
    _log.addFilter(_is_worth_logging)
    for old in [old for old, job in _jobs.items() if job.is_abandoned]:
        del _jobs[old]
    store = _store(dask_worker)
    bots = {bot: placed(spec, store / keys[bot]) for bot, spec in shard.bots.items()}
    _jobs[name] = _Job(replace(shard, bots=bots), dask_worker)


def play_job(name: str) -> None:
    if (job := _jobs.get(name)) and not job.is_started:
        job.is_started = True
        asyncio.run(job.run())


async def hear_job(name: str, received: int, stop: bool) -> bytes:
    """A pickled report of what followed the first `received` events. Dask would alter a dict."""
    job = _jobs.pop(name, None) if stop else _jobs.get(name)
    if job is None:
        return pickle.dumps(Report([], True, ConnectionError("it no longer knows the shard")))
    job.heard_at = monotonic()
    job.is_stopped |= stop
    while not job.is_over and monotonic() - job.heard_at < _REPORT_SECONDS:
        await asyncio.sleep(_TICK_SECONDS)
    return pickle.dumps(job.report(received))


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Dask logs every call, and `hear_job` is called all the time."""
    return record.args != (hear_job.__name__,)
