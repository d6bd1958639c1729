"""One game that people play or watch as it happens. It knows of no terminal and no browser.

Everything here runs on one event loop. Invariants:
- What anybody may see changes only when `version` grows.
- `game` is a copy, as it was last shown. The game itself is at the table.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Collection, Mapping
from time import monotonic
from typing import Literal, NamedTuple

from referee.bots.spec import BotSpec, SpecKind
from referee.matches.scheduled_game import ScheduledGame
from referee.playing.hints import Coach, Hints
from referee.playing.refusals import RefusedError
from referee.playing.turn import Turn
from referee.processes.loop import run_together
from referee.records.header import Header
from referee.records.lines import GameLine, Place
from referee.seats.faults import Fault, FaultKind
from referee.seats.launch import Launcher
from referee.seats.listener import Listener
from referee.seats.person import PersonAgent
from referee.seats.rewinding import Mark, remind
from referee.seats.room import Room
from spades_sdk.hand import Choice, Hand
from spades_sdk.spelling import SEATS

Phase = Literal["starting", "playing", "scored", "over", "stopped"]

PERSON = "you"
"""In a record, the name of whoever started the game."""

_ALONE = "only for one person alone with bots."
_NO_AIDS = "This table has no hints, and no move can be taken back."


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


class LiveGame:
    """The first game of a header's schedule, on its clock. `play` it once, and later `close` it.

    `bots` are ready, by name, and `people` are the seats that have none. `keep` is given the
    record's line, also of a game that is stopped after its first bids. `notes_of` names the bots
    whose notes may be read, and `None` means all. In place of a `coach`, say why there is none.
    Without `has_aids`, nobody is offered a hint or may take a move back.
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
        has_aids: bool = True,
    ) -> None:
        assert header.schedule
        self.header, self.people, self.notes_of = header, frozenset(people), notes_of
        self._fixture = header.schedule.fixture(0)
        self.names = self._fixture.seats
        self.pace = Pace()
        self.stop_detail = "was on turn when the game was stopped"
        self.has_aids = has_aids
        self.version, self.is_closed, self.notice = 0, False, ""
        self.phase: Phase = "starting"
        self.game = header.new_game(self._fixture.sequence)
        self.turn: Turn | None = None
        self.reading: set[int] = set()
        """The people who have not yet gone on from a hand's score."""
        self.notes: Mapping[tuple[int, int], str] = {}
        """Up to the last finished hand."""
        self.line: GameLine | None = None
        self.review = ReviewOffer()
        self._bots, self._keep = bots, keep
        self._room = Room(launcher, header.rules, header.clock, listener)
        self._hints = Hints(coach, header.rules, self._publish)
        self._change, self._watched = asyncio.Event(), asyncio.Event()
        self._marks: list[Mark] = []
        """Before each step of this hand."""
        self._taken_back: list[Place] = []

    async def play(self) -> None:
        """Cancel it to stop the game. However it ends, no bot is left."""
        try:
            async with self._room as room:
                agents = [room.seat(self._spec(n), f"{seat}1") for n, seat in enumerate(SEATS)]
                self._scheduled = ScheduledGame(self.header, self._fixture, agents)
                try:
                    await room.run(self._play_with_hints())
                finally:
                    self._end()
                await room.dismiss()
        finally:
            if self.phase != "over":
                self.phase, self.turn, self.reading = "stopped", None, set()
                self._publish()

    def offer_review(self, review: ReviewOffer) -> None:
        self.review = review
        self._publish()

    def announce(self, notice: str) -> None:
        """Show a sentence on the pages, in place of the last one."""
        if notice != self.notice and not self.is_closed:
            self.notice = notice
            self._publish()

    def close(self, notice: str = "") -> None:
        """Tell the pages that nothing more will come."""
        self.is_closed, self.notice = True, notice
        self._publish()

    async def changed(self, version: int) -> None:
        """Wait until there is a later version."""
        while self.version <= version:
            await self._change.wait()

    def watch(self) -> None:
        """Four bots do not begin until somebody is there to see it."""
        self._watched.set()

    def choose(self, seat: int, turn: int, choice: Choice) -> None:
        """This and the next three raise `RefusedError`, and then change nothing."""
        self._open_turn(seat, turn).choose(choice)

    def leave(self, seat: int, turn: int) -> None:
        self._open_turn(seat, turn).action.set_result("leave")

    def take_back(self, seat: int, turn: int) -> None:
        self._open_turn(seat, turn, self.why_no_take_back(seat)).action.set_result("take back")

    def ask_hint(self, seat: int, turn: int) -> None:
        self._hints.ask(self._open_turn(seat, turn, self.why_no_hint(seat)))

    def go_on(self, seat: int, hand: int) -> None:
        """From the score of this hand. Saying so again does nothing."""
        if seat in self.reading and hand == self.game.hand.number:
            self.reading.remove(seat)
            self._publish()

    def why_no_hint(self, seat: int | None) -> str:
        if not self.has_aids:
            return _NO_AIDS
        return self._hints.why_not(self.turn) if self.people == {seat} else f"Hints are {_ALONE}"

    def why_no_take_back(self, seat: int | None) -> str:
        if not self.has_aids:
            return _NO_AIDS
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

    async def _play_with_hints(self) -> None:
        if not self.people:
            await self._watched.wait()
        await run_together([self._play(), self._hints.run()], asyncio.FIRST_COMPLETED)

    async def _play(self) -> None:
        game, table = self._scheduled.game, self._scheduled.table
        while not game.outcome:
            table.pass_unwanted_offer()
            if not isinstance(agent := table.seats[game.turn].agent, PersonAgent):
                self._show("playing")
                if not self.people:
                    await asyncio.sleep(self._pause(game.hand))
            elif not await self._await_person(agent):
                self._scheduled.forfeit(Fault(FaultKind.CRASH, "left the table"))
                break
            hand = game.hand
            self._marks.append(Mark.of(table))
            await self._scheduled.play_step()
            if hand.totals:
                self._marks, self.notes = [], dict(table.notes)
                if not game.outcome:
                    await self._show_score()

    def _pause(self, hand: Hand) -> float:
        """Before a bot's step. An offer takes none, as its bid may follow."""
        if hand.kind == "blind_nil":
            return 0
        return self.pace.trick if hand.decision and hand.decision % 4 == 0 else self.pace.move

    async def _show_score(self) -> None:
        self.reading = set(self.people)
        self._show("scored")
        if not self.people:
            await asyncio.sleep(self.pace.hand)
        while self.reading:
            await self.changed(self.version)

    async def _await_person(self, person: PersonAgent) -> bool:
        """Whether they have chosen, perhaps after taking moves back, and not left."""
        action: object = None
        while action in (None, "take back"):
            turn = self.turn = Turn(self.version + 1, self._scheduled.game.copy())
            self._show("playing")
            if action:
                self._taken_back.append(turn.place)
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
        return action != "leave"

    def _end(self) -> None:
        game = self._scheduled.game
        is_finished = bool(game.outcome)
        if not is_finished:
            if game.hands[0].bids_made < 4 and not self._taken_back:
                return
            self._scheduled.forfeit(Fault(FaultKind.CRASH, self.stop_detail))
        line = self._scheduled.line()
        if self._hints.shown:
            line["hints"] = self._hints.shown
        if self._taken_back:
            line["taken_back"] = self._taken_back
        self._keep(line)
        if is_finished:
            self.line = line
            self._show("over")

    def _open_turn(self, seat: int, number: int, why_not: str = "") -> Turn:
        turn = self.turn
        if not turn or (turn.seat, turn.number) != (seat, number) or turn.action.done():
            raise RefusedError("That turn has passed.")
        if why_not:
            raise RefusedError(why_not)
        return turn

    def _last_own_mark(self) -> int | None:
        own = (n for n, mark in enumerate(self._marks) if mark.game.turn in self.people)
        return max(own, default=None)

    def _show(self, phase: Phase) -> None:
        self.phase, self.game = phase, self._scheduled.game.copy()
        if phase == "scored":  # The next hand is dealt already, but waits until all go on.
            self.game.hands.pop()
            self.game.hand = self.game.hands[-1]
        self._publish()

    def _publish(self) -> None:
        self.version += 1
        self._change.set()
        self._change = asyncio.Event()
