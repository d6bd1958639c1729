"""One bot's open stream, as a mailbox of encoded messages."""

from __future__ import annotations

import asyncio
import contextlib
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING

import grpc

from referee.processes.process import BotProcess
from referee.seats.faults import Fault, FaultKind
from spades_sdk.v1 import spades_pb2 as pb

if TYPE_CHECKING:
    Context = grpc.aio.ServicerContext[bytes, bytes]

MAX_MESSAGE_BYTES = 4 * 1024 * 1024
_MAX_BACKLOG = 16
_EXIT_WAIT_SECONDS = 1.0


class Link:
    """Reads and writes in tasks of its own, since cancelling either would end the stream."""

    def __init__(self, hello: pb.Hello) -> None:
        self.hello = hello
        self.process: BotProcess | None = None
        self.is_open = True
        self.on_sent: Callable[[bytes], None] | None = None
        self.on_received: Callable[[bytes], None] | None = None
        self.turn: Callable[[], contextlib.AbstractAsyncContextManager[None]] = (
            contextlib.nullcontext
        )
        """Held while the bot is expected to work. A sandboxed bot runs at no other time."""
        self.has_overslept = False
        """Whether the referee has kept it stopped for so long that it may hang up."""
        self._fault: Fault | None = None
        self._inbox: deque[bytes] = deque()
        self._outbox: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._arrival: asyncio.Future[None] | None = None
        self._has_room = asyncio.Event()
        self._loop = asyncio.get_running_loop()
        self._alarm: asyncio.TimerHandle | None = None
        self._closed: asyncio.Future[None] = self._loop.create_future()

    def attach(self, process: BotProcess) -> None:
        """Tie the stream to a process, whose children could otherwise keep it open."""
        self.process = process
        process.exited.add_done_callback(lambda _: self._hang_up())

    def send(self, message: bytes) -> None:
        """Queue a message. A bot that does not read it shows up as silence."""
        if self._outbox.qsize() > _MAX_BACKLOG * 16:
            self._hang_up(Fault(FaultKind.PROTOCOL, "stopped reading its stream"))
        if self.on_sent:
            self.on_sent(message)
        self._outbox.put_nowait(message)

    async def receive(self, timeout: float | None) -> bytes | None:
        """The next message, or `None` by the timeout at the latest, or once the stream has ended.

        A timer for each message is dear, so an earlier one may serve.
        """
        if not self._inbox and self.is_open:
            self._arrival = self._loop.create_future()
            if timeout is not None:
                self._wake_by(self._loop.time() + timeout)
            await self._arrival
        self._has_room.set()
        if self._inbox and self.on_received:
            self.on_received(self._inbox[0])
        return self._inbox.popleft() if self._inbox else None

    async def why_ended(self) -> Fault:
        """The fault that an ended stream amounts to."""
        if self._fault:
            return self._fault
        # gRPC ends a stream that breaks its own cap on size, and tells only the sender why.
        detail = "closed its stream, or sent a message far over the limit of 4 MiB"
        if self.process:
            await asyncio.wait([self.process.exited], timeout=_EXIT_WAIT_SECONDS)
            if self.process.exited.done():
                detail = self.process.describe_exit()
        return Fault(FaultKind.CRASH, detail, self.log_tail())

    def log_tail(self) -> str:
        return self.process.log_tail() if self.process else ""

    async def finish(self, grace: float) -> None:
        """End the stream after what is queued, and give the bot time to exit by itself."""
        self._outbox.put_nowait(None)
        if self.process:
            await asyncio.wait([self.process.exited], timeout=grace)
        else:
            await asyncio.wait([self._closed], timeout=grace)

    def close(self) -> None:
        self._hang_up()
        if self.process:
            self.process.end()

    async def serve(self, context: Context) -> None:
        """Carry messages until either side ends the stream."""
        tasks = [asyncio.create_task(work(context)) for work in (self._read, self._write)]
        try:
            await asyncio.wait([self._closed, *tasks], return_when=asyncio.FIRST_COMPLETED)
        finally:
            self._hang_up()
            for task in tasks:
                task.cancel()

    async def _read(self, context: Context) -> None:
        with contextlib.suppress(grpc.aio.BaseError):
            while isinstance(message := await context.read(), bytes):
                if len(message) > MAX_MESSAGE_BYTES:
                    detail = f"sent a message of {len(message):,} bytes; the limit is 4 MiB"
                    return self._hang_up(Fault(FaultKind.PROTOCOL, detail))
                await self._deliver(message)
        return None

    async def _deliver(self, message: bytes) -> None:
        self._inbox.append(message)
        self._wake()
        if len(self._inbox) >= _MAX_BACKLOG:
            self._has_room.clear()
            await self._has_room.wait()

    async def _write(self, context: Context) -> None:
        with contextlib.suppress(grpc.aio.BaseError, asyncio.InvalidStateError):
            while (message := await self._outbox.get()) is not None:
                await context.write(message)

    def _hang_up(self, fault: Fault | None = None) -> None:
        if self.is_open:
            self.is_open = False
            self._fault = fault
            self._closed.set_result(None)
            if self._alarm:
                self._alarm.cancel()
            self._wake()

    def _wake_by(self, time: float) -> None:
        if self._alarm and self._alarm.when() <= time:
            return
        if self._alarm:
            self._alarm.cancel()
        self._alarm = self._loop.call_at(time, self._ring)

    def _ring(self) -> None:
        self._alarm = None
        self._wake()

    def _wake(self) -> None:
        if self._arrival and not self._arrival.done():
            self._arrival.set_result(None)
