"""Runs each seat in a sandbox of its own, and only one of them at a time."""

from __future__ import annotations

import asyncio
import contextlib
import secrets
from collections.abc import AsyncIterator, Callable
from functools import partial
from pathlib import Path
from typing import Self

from referee.bots.spec import BotSpec
from referee.errors import RefereeError
from referee.processes.process import Reaper
from referee.sandbox import layout
from referee.sandbox.box import Sandbox, command_problem
from referee.sandbox.limits import Limits, SandboxError, claim_cpu
from referee.seats.launch import BotStartError, Launcher
from referee.seats.link import MAX_MESSAGE_BYTES, Link
from referee.seats.server import BotServer

_SOCKET = "referee.sock"
_SERVER_OPTIONS = {
    # Together these bound what a bot can make the referee hold.
    "grpc.max_allowed_incoming_connections": 4,
    "grpc.max_concurrent_streams": 2,
    "grpc.max_receive_message_length": 2 * MAX_MESSAGE_BYTES,
}


def _seat_server(hello_time: float, socket: Path) -> BotServer:
    """Serves one process, so no other seat's token means anything to it."""
    try:
        return BotServer(hello_time, f"unix:{socket}", _SERVER_OPTIONS)
    except RefereeError:
        raise SandboxError("cannot listen on a socket in a bot's sandbox") from None


class SandboxLauncher(Launcher):
    """Its bots share one CPU. Whoever starts or thinks has it alone; the others are stopped."""

    def __init__(self, startup_time: float, limits: Limits) -> None:
        super().__init__(startup_time)
        self._limits = limits
        self._turn = asyncio.Lock()
        self._running: dict[Sandbox, asyncio.Task[None]] = {}

    async def __aenter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            self._cpu = stack.enter_context(self._claim_cpu())
            self._reaper = stack.enter_context(contextlib.closing(Reaper()))
            self._held = stack.pop_all()
        return self

    def _claim_cpu(self) -> contextlib.AbstractContextManager[int]:
        return claim_cpu()

    async def __aexit__(self, *_: object) -> None:
        with self._held:
            for sandbox in self._running:
                sandbox.end()
            await asyncio.gather(*self._running.values())

    async def connect(
        self, spec: BotSpec, on_output: Callable[[bytes], None], role: str = ""
    ) -> Link:
        argv = layout.argv_inside(spec, spec.command)
        if problem := command_problem(argv):
            raise BotStartError(spec.name, problem)
        token = secrets.token_hex(16)
        async with self._turn:
            sandbox = Sandbox(
                spec.adapted(argv),
                self._limits,
                is_seat=True,
                cpu=self._cpu,
                on_output=on_output,
                cleaner=self._reaper,
                mounts=layout.bot_mounts(spec),
                env={
                    **layout.bot_variables(spec, self._limits, True),
                    "SPADES_ADDRESS": f"unix:{layout.SCRATCH / _SOCKET}",
                    "SPADES_TOKEN": token,
                },
            )
            resources = contextlib.AsyncExitStack()
            resources.callback(sandbox.close_folders)
            try:
                link = await self._greet(spec, sandbox, token, resources)
            except BaseException:
                sandbox.end()
                raise
            finally:
                self._running[sandbox] = asyncio.create_task(self._clean_up(sandbox, resources))
            sandbox.pause()
        link.attach(sandbox)
        link.turn = partial(self._turn_of, sandbox)
        return link

    async def _greet(
        self, spec: BotSpec, sandbox: Sandbox, token: str, resources: contextlib.AsyncExitStack
    ) -> Link:
        await sandbox.ready()
        # The socket lies in the sandbox's own scratch space, so it has no path on the host.
        socket = sandbox.outside(layout.SCRATCH) / _SOCKET
        server = await resources.enter_async_context(_seat_server(self._startup_time, socket))
        socket.chmod(0o666)
        _, arrival = server.expect(token)
        try:
            sandbox.release()
            return await self._await_hello(spec, sandbox, arrival)
        finally:
            arrival.cancel()

    async def _clean_up(self, sandbox: Sandbox, resources: contextlib.AsyncExitStack) -> None:
        async with resources:
            await asyncio.wait([sandbox.exited])
            sandbox.end()
        del self._running[sandbox]

    @contextlib.asynccontextmanager
    async def _turn_of(self, sandbox: Sandbox) -> AsyncIterator[None]:
        async with self._turn:
            sandbox.resume()
            try:
                yield
            finally:
                sandbox.pause()
