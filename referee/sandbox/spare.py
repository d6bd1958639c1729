"""Sandboxes for a game that can wait. They claim no CPU, and run only on one that nobody claims."""

from __future__ import annotations

import asyncio
import os
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext, suppress
from time import monotonic
from typing import Self

from referee.bots.spec import BotSpec
from referee.processes.process import BotProcess
from referee.sandbox.box import Sandbox
from referee.sandbox.launcher import SandboxLauncher
from referee.sandbox.limits import Limits, claimed_cpus
from referee.seats.link import Link

# Far less than the claimant's first bot takes to start, so none of its moves shares the CPU.
_LOOK_SECONDS = 0.05
# A bot's gRPC may ping, and hang up if that seems unanswered for 20 s, so it is woken now and then.
_SLEEP_SECONDS, _WAKE_SECONDS, _LONGEST_SLEEP_SECONDS = 5.0, 0.05, 15.0

_borrowed: set[int] = set()
"""The CPUs on which this process's launchers have a bot running."""


class SpareLauncher(SandboxLauncher):
    """While there is no CPU for it, a bot is stopped, and so is its clock."""

    def __init__(self, startup_time: float, limits: Limits) -> None:
        super().__init__(startup_time, limits)
        self._borrowing = asyncio.Lock()
        self._has_cpu = False
        self._asked_at = 0.0
        self._stopped_at: dict[Sandbox, float] = {}
        self._links: dict[BotProcess | None, Link] = {}

    async def __aenter__(self) -> Self:
        await super().__aenter__()
        self._waking = asyncio.create_task(self._wake_sleepers())
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            await _end(self._waking)
        finally:
            await super().__aexit__()

    @property
    def waited(self) -> float:
        """For how many seconds it has now been waiting for a CPU."""
        is_waiting = self._borrowing.locked() and not self._has_cpu
        return monotonic() - self._asked_at if is_waiting else 0

    def _claim_cpu(self) -> AbstractContextManager[int]:
        return nullcontext(-1)

    async def connect(
        self, spec: BotSpec, on_output: Callable[[bytes], None], role: str = ""
    ) -> Link:
        async with self._on_spare_cpu():
            link = await super().connect(spec, on_output, role)
        self._links[link.process] = link
        return link

    async def _await_hello(
        self,
        spec: BotSpec,
        process: BotProcess,
        arrival: asyncio.Future[Link],
        is_compiling: Callable[[], bool] = bool,
    ) -> Link:
        assert isinstance(process, Sandbox)
        async with self._giving_way(process):
            return await super()._await_hello(spec, process, arrival, lambda: not self._has_cpu)

    @asynccontextmanager
    async def _turn_of(self, sandbox: Sandbox) -> AsyncIterator[None]:
        async with self._on_spare_cpu():
            self._prepare_to_wake(sandbox)
            async with super()._turn_of(sandbox), self._giving_way(sandbox):
                yield

    async def _wake_sleepers(self) -> None:
        while True:
            await asyncio.sleep(1)
            for sandbox in list(self._running):
                if monotonic() - self._stopped_at.get(sandbox, 0) > _SLEEP_SECONDS:
                    async with self._turn_of(sandbox):
                        await asyncio.sleep(_WAKE_SECONDS)

    def _prepare_to_wake(self, sandbox: Sandbox) -> None:
        sandbox.move_to(self._cpu)
        if link := self._links.get(sandbox):
            link.has_overslept |= monotonic() - self._stopped_at[sandbox] > _LONGEST_SLEEP_SECONDS

    @asynccontextmanager
    async def _on_spare_cpu(self) -> AsyncIterator[None]:
        async with self._borrowing:
            try:
                await self._borrow()
                yield
            finally:
                self._give_back()

    @asynccontextmanager
    async def _giving_way(self, sandbox: Sandbox) -> AsyncIterator[None]:
        watch = asyncio.create_task(self._give_way(sandbox))
        try:
            yield
        finally:
            self._stopped_at[sandbox] = monotonic()
            await _end(watch)

    async def _give_way(self, sandbox: Sandbox) -> None:
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            if self._cpu in claimed_cpus():
                sandbox.pause()
                self._stopped_at[sandbox] = monotonic()
                self._give_back()
                with self.clock:
                    await self._borrow()
                self._prepare_to_wake(sandbox)
                sandbox.resume()

    async def _borrow(self) -> None:
        self._asked_at = monotonic()
        while not (spare := os.sched_getaffinity(0) - claimed_cpus() - _borrowed):
            await asyncio.sleep(_LOOK_SECONDS)
        self._cpu, self._has_cpu = min(spare), True  # Claims begin with the highest.
        _borrowed.add(self._cpu)

    def _give_back(self) -> None:
        if self._has_cpu:
            self._has_cpu = False
            _borrowed.remove(self._cpu)


async def _end(task: asyncio.Task[None]) -> None:
    task.cancel()
    await asyncio.wait([task])
    with suppress(asyncio.CancelledError):
        task.result()
