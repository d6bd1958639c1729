"""One game that people play or watch as it happens. It knows of no terminal and no browser.

Everything here runs on one event loop. Invariants:
- `version` grows with every change that anybody may see.
- A person's decision has a `Turn`, whose number is never used again. It takes one action.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from time import monotonic
from typing import Literal, NamedTuple

from referee.analysis.review.coach import Values
from referee.bots.spec import BotSpec, SpecKind
from referee.errors import InputError, RefereeError
from referee.matches.scheduled_game import ScheduledGame
from referee.playing.hints import Coach, Look
from referee.playing.refusals import why_not_bid, why_not_card
from referee.processes.loop import run_together
from referee.records.header import Header
from referee.records.lines import GameLine, Place
from referee.seats.faults import Fault, FaultError, FaultKind
from referee.seats.launch import Launcher
from referee.seats.listener import Listener
from referee.seats.person import PersonAgent
from referee.seats.rewinding import Mark, remind
from referee.seats.room import Room
from spades_sdk import Card
from spades_sdk.hand import Choice, Hand
from spades_sdk.spelling import SEATS

PERSON = "you"
"""In a record, the name of whoever started the game."""

_ALONE = "only for one person alone with bots."
_LEFT = Fault(FaultKind.CRASH, "left the table")


class RefusedError(InputError):
    """A person may not do this now. The message is a sentence for them."""


class Pace(NamedTuple):
    """The seconds that a table with no person waits after each of these."""

    move: float = 0.8
    trick: float = 1.8
    hand: float = 7.0


class ReviewOffer(NamedTuple):
    status: Literal["none", "working", "ready"] = "none"
    why: str = ""
    """Why there is none, or why it lacks a coach's values."""
    page: Callable[[int | None], str] | None = None
    """For a seat, or an onlooker. It may block."""


@dataclass
class Turn:
    """A decision that waits for a person."""

    number: int
    seat: int
    action: asyncio.Future[Choice | Literal["take back", "leave"]]
    since: float = field(default_factory=monotonic)
    wants_hint: bool = False
    hint: Values | None = None


class LiveGame:
    """The first game of a header's schedule, on its clock. `play` it, once.

    `bots` are ready, by name, and `people` are the seats that have none. `keep` is given the
    record's line, also of a game that is stopped. `notes_of` names the bots whose notes may be
    read, and `None` means all. In place of a `coach`, say in a sentence why there is none.
    """

    def __init__(
        self,
        header: Header,
        bots: Mapping[str, BotSpec],
        people: Collection[int],
        launcher: Launcher,
        listener: Listener,
        keep: Callable[[GameLine], None],
        *,
        notes_of: Collection[str] | None = (),
        coach: Coach | str = "This table has no coach.",
    ) -> None:
        assert header.schedule
        self.header, self.people, self.notes_of = header, frozenset(people), notes_of
        self._fixture = header.schedule.fixture(0)
        self.names = self._fixture.seats
        self._bots, self._keep, self._coach = bots, keep, coach
        self._room = Room(launcher, header.rules, header.clock, listener)
        self.pace = Pace()
        self.stop_detail = "was on turn when the game was stopped"
        self.version = 0
        self.is_closed = False
        self.phase: Literal["starting", "playing", "scored", "over", "stopped"] = "starting"
        self.game = header.new_game(self._fixture.sequence)
        self.turn: Turn | None = None
        self.reading: set[int] = set()
        """The people who have not yet gone on from a hand's score."""
        self.notes: Mapping[tuple[int, int], str] = {}
        """Up to the last finished hand."""
        self.line: GameLine | None = None
        self.review = ReviewOffer()
        self._change, self._watched = asyncio.Event(), asyncio.Event()
        self._marks: list[Mark] = []
        self._hints: list[Place] = []
        self._taken_back: list[Place] = []

    async def play(self) -> None:
        """Cancel it to stop the game. However it ends, no bot is left."""
        try:
            async with self._room as room:
                agents = [
                    room.seat(self._spec(seat), f"{SEATS[seat]}1") for seat in range(len(SEATS))
                ]
                self._scheduled = ScheduledGame(self.header, self._fixture, agents)
                self.game = self._scheduled.game
                try:
                    work = [self._play(), self._give_hints()]
                    await room.run(run_together(work, asyncio.FIRST_COMPLETED))
                finally:
                    for job in work:
                        job.close()  # It never began if a bot did not start.
                    self._end()
                await room.dismiss()
        finally:
            if self.phase != "over":
                self._enter("stopped")

    def close(self) -> None:
        """Once it has been played: tell the pages that nothing more will come."""
        self.is_closed = True
        self._publish()

    async def changed(self, version: int) -> None:
        """Wait until there is a later version."""
        while self.version <= version:
            await self._change.wait()

    def watch(self) -> None:
        """Four bots do not begin until somebody is there to see it."""
        self._watched.set()

    def choose(self, seat: int, turn: int, choice: Choice) -> None:
        """This and the other actions raise `RefusedError`, and then change nothing."""
        action, view = self._open_turn(seat, turn).action, self.game.view()
        if type(choice) is not {"blind_nil": bool, "bid": int, "play": Card}[self.game.kind]:
            raise RefusedError("That is not what you are asked for.")
        if isinstance(choice, Card):
            _refuse(why_not_card(choice, view))
        elif not isinstance(choice, bool) and choice not in view.legal_bids:
            _refuse(why_not_bid(choice, view) or "That is not a bid.")
        action.set_result(choice)

    def leave(self, seat: int, turn: int) -> None:
        self._open_turn(seat, turn).action.set_result("leave")

    def take_back(self, seat: int, turn: int) -> None:
        action = self._open_turn(seat, turn).action
        _refuse(self.why_no_take_back(seat))
        action.set_result("take back")

    def ask_hint(self, seat: int, turn: int) -> None:
        open_turn = self._open_turn(seat, turn)
        _refuse(self.why_no_hint(seat))
        open_turn.wants_hint = True
        self._publish()

    def go_on(self, seat: int, hand: int) -> None:
        """From the score of this hand. Saying so again does nothing."""
        if seat in self.reading and hand == self.shown_hands[-1].number:
            self.reading.remove(seat)
            self._publish()

    def offer_review(self, review: ReviewOffer) -> None:
        self.review = review
        self._publish()

    @property
    def shown_hands(self) -> list[Hand]:
        """A hand is dealt as soon as the last is scored, but nobody sees it until all go on."""
        return self.game.hands[:-1] if self.phase == "scored" else self.game.hands

    def why_no_hint(self, seat: int | None) -> str:
        if self.people != {seat}:
            return f"Hints are {_ALONE}"
        if isinstance(self._coach, str):
            return self._coach
        return "" if self.turn else "Wait for your turn."

    def why_no_take_back(self, seat: int | None) -> str:
        if self.people != {seat}:
            return f"Taking back is {_ALONE}"
        if not self.turn:
            return "Wait for your turn."
        if (place := self._last_own_mark()) is None:
            return "You have made no move in this hand."
        if self._marks[place].game.kind == "blind_nil":
            return "You have seen your cards, so the choice about blind nil stands."
        return ""

    def _spec(self, seat: int) -> BotSpec:
        name = self.names[seat]
        return BotSpec(name=name, kind=SpecKind.PERSON) if seat in self.people else self._bots[name]

    async def _play(self) -> None:
        if not self.people:
            await self._watched.wait()
        game, table = self.game, self._scheduled.table
        while not game.outcome:
            hand = game.hand
            table.pass_unwanted_offer()
            self.phase = "playing"
            if isinstance(agent := table.seats[game.turn].agent, PersonAgent):
                if not await self._await_person(agent):
                    return self._scheduled.forfeit(_LEFT)
                hand = game.hand
            self._marks.append(Mark.of(table))
            if not isinstance(agent, PersonAgent):
                self._publish()
            await self._scheduled.play_step()
            if hand.totals:
                self._marks, self.notes = [], dict(table.notes)
                if not game.outcome:
                    await self._show_score()
            elif not (self.people or game.outcome):
                await self._pause_after_step(hand)
        return None

    async def _pause_after_step(self, hand: Hand) -> None:
        if hand.decision > self._marks[-1].game.hand.decision:
            self._publish()
            ends_trick = hand.decision > 4 and hand.decision % 4 == 0
            await asyncio.sleep(self.pace.trick if ends_trick else self.pace.move)

    async def _show_score(self) -> None:
        self.reading = set(self.people)
        self._enter("scored")
        if not self.people:
            await asyncio.sleep(self.pace.hand)
        while self.reading:
            await self.changed(self.version)

    async def _await_person(self, person: PersonAgent) -> bool:
        """Whether they have chosen, perhaps after taking moves back, and not left."""
        action: object = None
        while action in (None, "take back"):
            turn = self.turn = Turn(self.version + 1, self.game.turn, asyncio.Future())
            self._publish()
            if action:
                await remind(self._scheduled.table, self._marks)
            action = choice = await turn.action
            self.turn = None
            if not isinstance(choice, str):
                person.chosen = choice, int(1e6 * (monotonic() - turn.since))
            elif choice == "take back":
                place = self._last_own_mark()
                assert place is not None
                self._scheduled.rewind(self._marks[place])
                del self._marks[place:]
                self._taken_back.append(self._place())
        return action != "leave"

    async def _give_hints(self) -> None:
        """Never ends. The coach is started for the first hint."""
        await self._hint_wanted()
        assert isinstance(self._coach, Coach)
        try:
            await self._coach.run(self.header.rules, self._ask_coach)
        except (RefereeError, FaultError):
            self._coach = "The coach has failed, so there are no more hints."
            self._publish()
        await asyncio.Event().wait()

    async def _ask_coach(self, look: Look) -> None:
        while True:
            turn = await self._hint_wanted()
            turn.hint = await look(self.game)
            if turn is self.turn and not turn.action.done():
                self._hints.append(self._place())
                self._publish()

    async def _hint_wanted(self) -> Turn:
        while not ((turn := self.turn) and turn.wants_hint and turn.hint is None):
            await self.changed(self.version)
        return turn

    def _end(self) -> None:
        is_finished, game = bool(self.game.outcome), self.game
        if not is_finished:
            self.game = game.copy()  # As it was last seen.
            self.game.hands = self.shown_hands[:]
            if game.hands[0].bids_made < 4:
                return
            self._scheduled.forfeit(Fault(FaultKind.CRASH, self.stop_detail))
        line = self._scheduled.line()
        if self._hints:
            line["hints"] = self._hints
        if self._taken_back:
            line["taken_back"] = self._taken_back
        self._keep(line)
        if is_finished:
            self.line = line
            self._enter("over")

    def _open_turn(self, seat: int, number: int) -> Turn:
        turn = self.turn
        if not turn or (turn.seat, turn.number) != (seat, number) or turn.action.done():
            raise RefusedError("That turn has passed.")
        return turn

    def _last_own_mark(self) -> int | None:
        own = (n for n, mark in enumerate(self._marks) if mark.game.turn == self.game.turn)
        return max(own, default=None)

    def _place(self) -> Place:
        return {"hand": self.game.hand.number, "decision": self.game.hand.decision}

    def _enter(self, phase: Literal["scored", "over", "stopped"]) -> None:
        self.phase, self.turn = phase, None
        if phase != "scored":
            self.reading = set()
        self._publish()

    def _publish(self) -> None:
        self.version += 1
        self._change.set()
        self._change = asyncio.Event()


def _refuse(why: str) -> None:
    if why:
        raise RefusedError(why)
