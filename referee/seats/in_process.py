"""A `Bot` class in this process, behind the same link as a bot in a process of its own."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator

from referee.processes.loop import in_calling_thread
from referee.seats.clock import BotClock
from referee.seats.faults import Fault, FaultKind
from referee.seats.link import Link
from spades_sdk import Bot
from spades_sdk.session import Session, hello_for
from spades_sdk.v1 import spades_pb2 as pb
from spades_sdk.wire import parser_with_cards_as_bytes


class ClassLink(Link):
    """The class thinks on the caller's thread. It holds the GIL, so `others` stand still."""

    def __init__(
        self, bot_class: type[Bot], on_output: Callable[[bytes], None], others: BotClock
    ) -> None:
        super().__init__(hello_for(bot_class, ""))
        self._bot_class, self._on_output, self._others = bot_class, on_output, others
        self._batches: deque[Iterator[pb.PlayRequest]] = deque()
        self._traces: list[str] = []

    def send(self, message: bytes) -> None:
        response = parser_with_cards_as_bytes()(message)
        if response.HasField("welcome"):
            self._session = Session(self._bot_class, response.welcome, self._traces.append)
        else:
            self._batches.append(self._session.handle(response.batch))

    async def receive(self, timeout: float | None) -> bytes | None:
        with self._others:
            reply = await in_calling_thread(self._next_reply)
        while self._traces:
            self._on_output(self._traces.pop(0).encode(errors="replace"))
        if isinstance(reply, Fault):
            self._hang_up(reply)
            return None
        return reply

    async def finish(self, grace: float) -> None:
        await self.receive(None)

    def _next_reply(self) -> bytes | Fault | None:
        try:
            while self._batches:
                if reply := next(self._batches[0], None):
                    return reply.SerializeToString()
                self._batches.popleft()
        except SystemExit as leaving:
            code = leaving.code
            detail = code if isinstance(code, str) else f"exited with status {code or 0}"
            return Fault(FaultKind.CRASH, detail)
        return None
