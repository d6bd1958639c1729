"""Puts cases to a bot through a match's own agent, so that both judge it alike."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from itertools import count

from google.protobuf.message import Message

from referee.analysis.check.cases import Case
from referee.seats import messages
from referee.seats.agent import Agent
from referee.seats.answers import apply_answer
from referee.seats.clock import BotClock, TimeControl
from referee.seats.faults import Fault
from referee.seats.link import Link
from spades_sdk.v1 import spades_pb2 as pb

Connect = Callable[[Callable[[bytes], None]], Awaitable[Link]]

# Fields 1000 to 1003, one of each wire type, which no version of the protocol will use.
UNKNOWN_FIELDS = b"\xc0\x3e\x07" + b"\xc9\x3e12345678" + b"\xd2\x3e\x03new" + b"\xdd\x3e1234"


class BotFaultError(Exception):
    """The bot did something that would forfeit a game."""

    def __init__(self, fault: Fault, case: Case, in_batch: bool) -> None:
        super().__init__(fault.detail)
        self.fault, self.case, self.in_batch = fault, case, in_batch


@dataclass
class Seat:
    """A table's name for the bot, and the bank that it has there."""

    table: int
    bank: float


class _Question:
    def __init__(self, case: Case, seat: Seat, move_time: float, extra: bytes) -> None:
        self.case = case
        self.seconds = 0.0
        self.outcome: asyncio.Future[pb.Answer | Fault] = asyncio.Future()
        self._seat, self._move_time, self._extra = seat, move_time, extra

    @property
    def bank(self) -> float:
        return self._seat.bank

    def draw_on_bank(self, seconds: float) -> None:
        self._seat.bank -= seconds

    def encode(self, id: int) -> bytes:
        message = messages.decision_message(
            self.case.game,
            self.case.kind,
            table=self._seat.table,
            seed=self.case.seed,
            time_left_ms=round(1000 * (self._move_time + self.bank)),
        )
        message.MergeFromString(self._extra)
        return messages.decision_field(message, id) + self._extra

    def answer(self, answer: pb.Answer, microseconds: int) -> None:
        self.seconds = microseconds / 1e6
        fault = apply_answer(self.case.game.fork(), self.case.kind, answer)
        self.outcome.set_result(fault or answer)

    def forfeit(self, fault: Fault) -> None:
        self.outcome.set_result(fault)


class Probe:
    """One process of the bot at a time, started when it is needed. Close it after use."""

    def __init__(self, connect: Callable[[], Awaitable[Link]], welcome: bytes, clock: TimeControl):
        self.starts = 0
        self.slowest = 0.0
        self._connect, self._welcome, self._control = connect, welcome, clock
        self._stopwatch = BotClock()
        self._tables = count(1)
        self._extra = b""
        self._agent = self._new_agent()

    def new_seat(self, bank: float | None = None) -> Seat:
        return Seat(next(self._tables), self._control.time_bank if bank is None else bank)

    async def link(self) -> Link:
        return await self._agent.start()

    def restart(self, *, unknown_fields: bool = False) -> None:
        """End the process. Its successor can be sent fields that no bot knows."""
        self._agent.close()
        self._extra = UNKNOWN_FIELDS if unknown_fields else b""
        self._agent = self._new_agent()

    async def ask(self, cases: Sequence[Case], seat: Seat | None = None) -> list[pb.Answer]:
        """Ask in one batch, each at a new table unless `seat` is given. Raises at a fault."""
        seats = [seat or self.new_seat() for _ in cases]
        questions = [
            _Question(case, place, self._control.move_time, self._extra)
            for case, place in zip(cases, seats, strict=True)
        ]
        await self._serve(questions)
        answers = []
        for question in (question for question in questions if question.outcome.done()):
            outcome = question.outcome.result()
            if isinstance(outcome, Fault):
                raise BotFaultError(outcome, question.case, len(cases) > 1)
            answers.append(outcome)
            self.slowest = max(self.slowest, question.seconds)
        for place in () if seat else seats:
            self._agent.tell(messages.closed_table_field(place.table))
        return answers

    async def finish(self) -> None:
        await self._agent.finish()

    def close(self) -> None:
        self._agent.close()
        self._stopwatch.close()

    async def _serve(self, questions: list[_Question]) -> None:
        """Run the agent until every question is answered, or one is forfeited."""
        over = asyncio.Event()
        waiting = len(questions)

        def on_outcome(outcome: asyncio.Future[pb.Answer | Fault]) -> None:
            nonlocal waiting
            waiting -= 1
            if not waiting or isinstance(outcome.result(), Fault):
                over.set()

        for question in questions:
            question.outcome.add_done_callback(on_outcome)
            self._agent.ask(question)
        serving = asyncio.create_task(self._agent.run())
        serving.add_done_callback(lambda _: over.set())
        try:
            await over.wait()
        finally:
            serving.cancel()
            await asyncio.wait([serving])
        if not all(question.outcome.done() for question in questions):
            self.restart()
        if not serving.cancelled():
            serving.result()

    def _new_agent(self) -> Agent:
        message = pb.PlayResponse.FromString(self._welcome)
        parts: list[Message] = [message, message.welcome, message.welcome.rules]
        for part in parts:
            part.MergeFromString(self._extra)
        welcome, slots = message.SerializeToString(), asyncio.Semaphore()
        return Agent("bot", self._start, welcome, self._control, self._stopwatch, slots)

    async def _start(self) -> Link:
        self.starts += 1
        return await self._connect()
