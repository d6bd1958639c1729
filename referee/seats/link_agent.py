"""Puts questions to one bot process, on the clock, and decides who pays when it fails.

Each failure of the process costs one question, unless the referee was suspended.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from time import monotonic
from typing import NamedTuple

from google.protobuf.message import DecodeError

from referee.processes.cpu_time import CpuClock
from referee.seats import messages
from referee.seats.agent import Agent, Answered, Question
from referee.seats.clock import BotClock, TimeControl, format_seconds
from referee.seats.estimates import Remarks
from referee.seats.faults import Fault, FaultKind
from referee.seats.launch import BotStartError
from referee.seats.link import Link
from referee.seats.slots import Slots
from spades_sdk import Game
from spades_sdk.cards import BY_NUMBER
from spades_sdk.hand import Hand
from spades_sdk.v1 import spades_pb2 as pb

_MAX_NEWS = 512
_EXIT_GRACE_SECONDS = 2.0
_BATCH_ADVICE = "; a whole batch has one move's time, so lower max_batch or raise --move-time"


class _Breakdown(NamedTuple):
    """The process can no longer be trusted; one of these questions is to blame."""

    fault: Fault
    suspects: list[Question]


class LinkAgent(Agent):
    """The referee's side of one process, through all its restarts."""

    def __init__(
        self,
        name: str,
        connect: Callable[[], Awaitable[Link]],
        welcome: bytes,
        control: TimeControl | None,
        clock: BotClock,
        slots: Slots,
    ) -> None:
        super().__init__(name, control, slots)
        self.starts = 0
        self.rewrite: Callable[[bytes], bytes] = bytes
        """Applied to every message, for a check that sends what a later referee might."""
        self._connect = connect
        self._welcome = welcome
        self._clock = clock
        self._link: Link | None = None
        self._cpu: CpuClock | None = None
        self._last_breakdown: Fault | None = None
        self._dropped_id: int | None = None
        self._news: list[bytes] = []
        self._next_id = 1

    def tell_hand(self, hand: Hand, seat: int, table: int) -> None:
        self._tell(messages.hand_result_field(hand, seat, table))

    def tell_game(self, game: Game, seat: int, table: int) -> None:
        self._tell(messages.game_result_field(game, seat, table))

    def close_table(self, table: int) -> None:
        self._tell(messages.closed_table_field(table))

    def _tell(self, field: bytes) -> None:
        self._news.append(field)
        if len(self._news) >= _MAX_NEWS:
            self._has_work.set()

    async def start(self) -> Link:
        """The open link, after starting a process if there is none."""
        if self._link is None:
            self.starts += 1
            try:
                self._link = await self._connect()
            except BotStartError as error:
                if self._last_breakdown is None:
                    raise
                problem = f"{self._last_breakdown.detail}. Started again, it {error.problem}"
                raise BotStartError(
                    error.bot, problem, error.log_tail, had_played=True, fix=error.fix
                ) from None
            self.hello, self._pauses_at_start = self._link.hello, self._clock.pauses
            self._link.send(self.rewrite(self._welcome))
            self._cpu = CpuClock(process.pid) if (process := self._link.process) else None
            self._cpu_shared = self._cpu_seconds() or 0.0, self.answered
        return self._link

    def _cpu_seconds(self) -> float | None:
        return self._cpu.seconds() if self._link and self._cpu else None

    def send_news(self) -> None:
        """Send what has been told at once, in a batch without decisions."""
        if self._link and self._news:
            self._link.send(messages.batch(self._news))
            self._news = []

    async def finish(self) -> None:
        if self._link:
            self.send_news()
            async with self._link.turn():
                await self._link.finish(_EXIT_GRACE_SECONDS)

    def close(self) -> None:
        if self._link:
            self._link.close()
            self._link = None

    def reset(self) -> None:
        """End the process, and forget what it was to be asked and told."""
        self.close()
        self._queue, self._news, self._last_breakdown = [], [], None

    async def _serve_batch(self) -> None:
        link = await self.start()
        # A process that died while idle is charged at its next decision.
        questions = self._take(link.hello.max_batch if link.is_open else 1)
        if breakdown := await self._exchange(questions):
            await self._assign_blame(breakdown)

    async def _assign_blame(self, breakdown: _Breakdown) -> None:
        """Ask singly on a fresh process. If nothing fails again, the first one sent is charged."""
        oldest, *others = breakdown.suspects
        if not others:
            oldest.forfeit(breakdown.fault)
            return
        asked = held, *_ = list(map(_HeldQuestion, breakdown.suspects))
        for question in asked:
            if again := await self._exchange([question]):
                question.forfeit(again.fault)
            if question is not held:
                question.release()
        detail = (
            f"{breakdown.fault.detail} (with {len(breakdown.suspects)} decisions open; "
            "none failed when asked again, so the oldest is charged)"
        )
        if breakdown.fault.kind is FaultKind.TIMEOUT:
            detail += _BATCH_ADVICE
        if not any(question.has_failed for question in asked):
            held.forfeit(replace(breakdown.fault, detail=detail))
        held.release()

    async def _exchange(self, questions: list[Question]) -> _Breakdown | None:
        """Send one batch and take replies until it is answered or the process breaks down."""
        while True:
            link = await self.start()
            async with link.turn():
                breakdown = await self._exchange_in_turn(link, questions)
            if not breakdown or breakdown.fault.kind is not FaultKind.CRASH:
                return breakdown
            if self._clock.pauses == self._pauses_at_start and not link.has_overslept:
                return breakdown
            # An SDK hangs up on a referee that is suspended for long. That is not the bot's fault.
            questions = breakdown.suspects

    async def _exchange_in_turn(self, link: Link, questions: list[Question]) -> _Breakdown | None:
        was_open = link.is_open
        self._dropped_id = None
        with self._clock:
            unanswered = dict(enumerate(questions, self._next_id))
            self._next_id += len(questions)
            self._news += [question.encode(id) for id, question in unanswered.items()]
            link.send(self.rewrite(messages.batch(self._news)))
            self._news = []
        self.waiting_since = monotonic()
        fault = await self._take_replies(link, unanswered)
        self.waiting_since = None
        if fault is None:
            return None
        if not was_open:
            fault = replace(fault, detail=f"{fault.detail} before it was asked")
        self._last_breakdown = fault
        self.close()
        return _Breakdown(fault, [unanswered[id] for id in sorted(unanswered)])

    async def _take_replies(self, link: Link, unanswered: dict[int, Question]) -> Fault | None:
        since = self._clock.now()
        while unanswered:
            patience = None
            if self.control:
                silence = self._clock.now() - since
                patience = self.control.move_time - silence
                if patience <= 0:
                    bank = max(question.bank for question in unanswered.values())
                    patience += bank
                    if patience <= 0:
                        return self._hang(link, silence, bank)
            data = await link.receive(patience)
            if data is None:
                if not link.is_open:
                    return await link.why_ended()
                continue
            with self._clock:
                now, waiting = self._clock.now(), len(unanswered)
                if fault := self._take_reply(data, unanswered, now - since):
                    return fault
            # A reply that answers nothing buys no time.
            if len(unanswered) < waiting:
                since, self.waiting_since = now, monotonic()
        return None

    def _take_reply(
        self, data: bytes, unanswered: dict[int, Question], seconds: float
    ) -> Fault | None:
        try:
            message = pb.PlayRequest.FromString(data)
        except DecodeError:
            return Fault(FaultKind.PROTOCOL, f"sent {len(data):,} bytes that are not a PlayRequest")
        if message.HasField("hello"):
            return Fault(FaultKind.PROTOCOL, "sent a second hello, where a reply was due")
        if not message.HasField("reply"):
            return Fault(FaultKind.PROTOCOL, "sent a PlayRequest without a reply")
        answers = message.reply.answers[:]
        ids = [answer.id for answer in answers]
        if ids and not 0 < min(ids) <= max(ids) < self._next_id:
            unknown = next(id for id in ids if not 0 < id < self._next_id)
            return _unknown_id(unknown, sorted(unanswered))
        # An answer to a decision that is already closed is dropped.
        is_bare = messages.holds_no_estimates(data, len(answers))
        live: list[Answered] = [
            (
                question,
                BY_NUMBER.get(answer.card) or messages.choice_in(answer),
                answer.note if is_bare else messages.remarks_in(answer),
            )
            for id, answer in zip(ids, answers, strict=True)
            if (question := unanswered.pop(id, None))
        ]
        if live:
            timeout = self._charge(live[-1][0], len(live), seconds)
            self._deliver(live, seconds, message.reply.earlier_us / 1e6, timeout)
        elif ids:
            self._dropped_id = ids[-1]
        return None

    def _charge(self, last: Question, answers: int, seconds: float) -> Fault | None:
        """A late reply draws on the bank of its last answer, or else is a fault."""
        overrun = seconds - self.control.move_time if self.control else 0
        if overrun <= last.bank:
            if overrun > 0:
                last.set_bank(last.bank - overrun)
            return None
        fault = self._timeout("answered after", seconds, last.bank)
        size = f". That one reply answered {answers:,} views{_BATCH_ADVICE}" if answers > 1 else ""
        return replace(fault, detail=fault.detail + size)

    def _hang(self, link: Link, seconds: float, bank: float) -> Fault:
        detail = self._timeout("gave no answer in", seconds, bank).detail
        if self._dropped_id:
            detail += f"; it answered id {self._dropped_id}, which was already closed"
        return Fault(FaultKind.TIMEOUT, detail, link.log_tail())

    def _timeout(self, verb: str, seconds: float, bank: float) -> Fault:
        assert self.control
        return Fault(
            FaultKind.TIMEOUT,
            f"{verb} {format_seconds(seconds)}; it had {format_seconds(self.control.move_time)} "
            f"for the move and {format_seconds(bank)} in the bank",
        )


def _unknown_id(id: int, open_ids: list[int]) -> Fault:
    if id == 0:
        return Fault(FaultKind.PROTOCOL, "answered without an id; copy it from the decision")
    more = f" and {len(open_ids) - 1} more" if len(open_ids) > 1 else ""
    detail = f"answered id {id}, which it was never sent; open: {open_ids[0]}{more}"
    return Fault(FaultKind.PROTOCOL, detail)


class _HeldQuestion:
    """Keeps back a question's answer until it is known whether it must take the blame."""

    release: Callable[[], None]

    def __init__(self, question: Question) -> None:
        self._question = question
        self.has_failed = False
        self.table_id, self.bank = question.table_id, question.bank
        self.facts, self.encode, self.set_bank = question.facts, question.encode, question.set_bank

    def answer(self, choice: object, note: str | Remarks, microseconds: int) -> None:
        self.has_failed = isinstance(choice, Fault)
        self.release = partial(self._question.answer, choice, note, microseconds)

    def forfeit(self, fault: Fault) -> None:
        self.has_failed, self.release = True, partial(self._question.forfeit, fault)
