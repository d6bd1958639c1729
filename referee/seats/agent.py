"""Who answers for a seat: it takes the waiting questions of many tables as one batch.

Invariants:
- Every question that is asked ends in exactly one call of its `answer` or its `forfeit`.
- One batch is open at a time, and only while the agent holds a thinking slot.
"""

from __future__ import annotations

import asyncio
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Protocol

from referee.seats.clock import TimeControl
from referee.seats.estimates import Remarks
from referee.seats.faults import Fault
from referee.seats.slots import Slots
from spades_sdk import Game, wire
from spades_sdk.facts import Facts
from spades_sdk.hand import Hand
from spades_sdk.v1 import spades_pb2 as pb

if TYPE_CHECKING:
    from referee.seats.table import Table

# Unless a reply says that its earlier answers took longer, time beyond this is its last answer's.
_SHARED_SECONDS = 0.004


Answered = tuple["Question", object, str | Remarks]


class Question(Protocol):
    """A decision that waits for its answer."""

    @property
    def table_id(self) -> int: ...
    @property
    def bank(self) -> float: ...
    def set_bank(self, seconds: float) -> None: ...
    def facts(self) -> Facts: ...
    def encode(self, id: int) -> bytes: ...
    def answer(self, choice: object, note: str | Remarks, microseconds: int) -> None:
        """Anything but a legal choice forfeits. It is a `Fault` if the bot raised an error."""

    def forfeit(self, fault: Fault) -> None: ...


class Agent(ABC):
    hello: pb.Hello
    """What the bot wants to be sent. It is there once the agent is started."""

    def __init__(self, name: str, control: TimeControl | None, slots: Slots) -> None:
        self.name, self.control = name, control
        self.answered = 0
        self.waiting_since: float | None = None
        self._slots = slots
        self._queue: list[Question] = []
        self._has_work = asyncio.Event()
        self._tables = 0
        self._cpu_shared = 0.0, 0
        """The CPU seconds and the answers that have been shared out, or that do not count."""

    def new_table_id(self) -> int:
        self._tables += 1
        return self._tables

    def ask(self, question: Question) -> None:
        if not self._queue:
            self._has_work.set()
        self._queue.append(question)

    async def run(self) -> None:
        """Answer questions until cancelled."""
        while True:
            if not self._queue:
                self._has_work.clear()
                await self._has_work.wait()
            await self._slots.take(lambda: len(self._queue) + 1)
            try:
                await self._serve_batch()
            finally:
                self._slots.give_back()

    def share_of_cpu(self, answers: int) -> int | None:
        """Microseconds for this many answers, at the mean of those that are not yet shared out."""
        seconds, counted = self._cpu_shared
        if (now := self._cpu_seconds()) is None or self.answered == counted:
            return None
        mean = max(0.0, now - seconds) / (self.answered - counted)
        taken = min(answers, self.answered - counted)
        self._cpu_shared = seconds + mean * taken, counted + taken
        return round(1e6 * mean * answers)

    @abstractmethod
    def _cpu_seconds(self) -> float | None: ...

    async def start(self) -> object:
        """Get ready to be asked."""
        return None

    async def play_hand_alone(self, table: Table) -> bool:
        """Whether it has played the table's hand to its end, with no question queued."""
        return False

    def close(self) -> None:  # noqa: B027
        """End the bot's process, if it has one."""

    @abstractmethod
    def tell_hand(self, hand: Hand, seat: int, table: int) -> None:
        """This and the next two reach the bot before its next decisions."""

    @abstractmethod
    def tell_game(self, game: Game, seat: int, table: int) -> None: ...

    @abstractmethod
    def close_table(self, table: int) -> None: ...

    @abstractmethod
    async def finish(self) -> None:
        """Deliver the last results, and let the bot end by itself."""

    @abstractmethod
    async def _serve_batch(self) -> None: ...

    def _take(self, most: int) -> list[Question]:
        size = min(most or 1, wire.MAX_BATCH)
        questions = self._queue[:size]
        del self._queue[:size]
        return questions

    def _deliver(
        self,
        answers: list[Answered],
        seconds: float,
        earlier: float,
        timeout: Fault | None = None,
    ) -> None:
        """Pass on one reply's choices and notes, sharing out its time. The last pays for delay."""
        self.answered += len(answers)
        shared = min(seconds, max(earlier, _SHARED_SECONDS))
        share = int(1e6 * shared / len(answers))
        last, last_choice, last_note = answers.pop()
        for question, choice, note in answers:
            question.answer(choice, note, share)
        if timeout:
            last.forfeit(timeout)
        else:
            last.answer(last_choice, last_note, share + int(1e6 * (seconds - shared)))
