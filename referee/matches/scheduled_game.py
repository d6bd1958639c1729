"""One game of a schedule, from its first deal to its line in the record."""

from __future__ import annotations

from collections.abc import Sequence

from referee.game.schedule import Fixture, Lineup, Start
from referee.records.header import Header
from referee.records.lines import (
    FaultLine,
    GameLine,
    NoteLine,
    TableLine,
    estimates_line,
    hand_line,
)
from referee.seats.agent import Agent
from referee.seats.faults import Fault, FaultError
from referee.seats.rewinding import Mark, rewind
from referee.seats.table import Table
from spades_sdk import Game, GameEnd
from spades_sdk.game import game_at, game_from
from spades_sdk.hand import Hand
from spades_sdk.outcome import Outcome
from spades_sdk.spelling import SEATS, TEAMS


class ScheduledGame:
    """`play` it, and then take its `line`. With hand pairs, give it the second table's agents."""

    def __init__(
        self,
        header: Header,
        fixture: Fixture,
        agents: Sequence[Agent],
        second_agents: Sequence[Agent] = (),
        *,
        start: Start | None = None,
    ) -> None:
        """With a `start`, only that one hand is played."""
        self._is_one_hand = start is not None
        if start:
            self.game = game_at(header.rules, header.seed, fixture.sequence, *start)
        else:
            self.game = header.new_game(fixture.sequence)
        self._fixture, self._second_agents = fixture, second_agents
        self._real = _RecordedTable(self.game, fixture.seats, agents)
        self.table = self._real.table
        self._second: _RecordedTable | None = None

    async def play(self) -> None:
        while not self.game.outcome:
            await self._real.play_hand()
            if self._is_one_hand:
                break
        self._real.close()
        if self._second_agents:
            await self._play_second_table()

    async def play_step(self) -> None:
        """In place of `play`, for a caller that shows each decision."""
        await self._real.play_step()
        if self.game.outcome:
            self._real.close()

    def rewind(self, mark: Mark) -> None:
        rewind(self.table, mark)
        self._real.hands[-1] = self.game.hand

    async def _play_second_table(self) -> None:
        """One table for all the hands, so that a bot remembers as much as at the real one."""
        assert self._fixture.second_seats
        self._second = _RecordedTable(self.game, self._fixture.second_seats, self._second_agents)
        for hand in self._real.hands:
            self._second.table.game = game_from(hand.afresh())
            await self._second.play_hand()
        self._second.close()

    def forfeit(self, fault: Fault) -> None:
        """End the game against the seat on turn."""
        self._real.open_hand()
        self._real.forfeit(fault)

    def line(self) -> GameLine:
        assert self.game.outcome or self._is_one_hand
        outcome, fixture = self.game.outcome or Outcome(None, GameEnd.MAX_HANDS), self._fixture
        real = self._real.line()
        line: GameLine = {
            "game": fixture.game,
            "pair": fixture.pair,
            "seats": real["seats"],
            "hands": real["hands"],
            "faults": real["faults"],
            "winner": None if outcome.winner is None else TEAMS[outcome.winner],
            "end": outcome.end.value,
            "decisions": real["decisions"],
            "think_us": {SEATS[seat.number]: seat.times for seat in self._real.seats},
        }
        if "notes" in real:
            line["notes"] = real["notes"]
        if "estimates" in real:
            line["estimates"] = real["estimates"]
        if self._real.cpu_us:
            line["cpu_us"] = self._real.cpu_us
        if self._second:
            line["second_table"] = self._second.line()
        return line


class _RecordedTable:
    """A table that turns a fault into a forfeit, and keeps what the record needs."""

    def __init__(self, game: Game, names: Lineup, agents: Sequence[Agent]) -> None:
        self._names = names
        self.table = Table(game, dict(enumerate(agents)))
        self.hands: list[Hand] = []
        self.seats = list(self.table.seats.values())
        self.cpu_us: dict[str, int] = {}
        self._faults: list[FaultLine] = []

    async def play_hand(self) -> None:
        self.hands.append(self.table.game.hand)
        try:
            self.table.tell_hand_result(await self.table.play_hand())
        except FaultError as error:
            self.forfeit(error.fault)

    async def play_step(self) -> None:
        hand = self.open_hand()
        try:
            await self.table.play_step()
        except FaultError as error:
            self.forfeit(error.fault)
        if hand.totals:
            self.table.tell_hand_result(hand)

    def open_hand(self) -> Hand:
        """The hand in play, which the record then has."""
        if (hand := self.table.game.hand) not in self.hands[-1:]:
            self.hands.append(hand)
        return hand

    def close(self) -> None:
        if self.table.game.outcome:  # A second table's last hand need not end a game.
            self.table.tell_game_result()
        for seat in self.seats:
            share = seat.agent.share_of_cpu(len(seat.times) + seat.declined_offers)
            if share is not None:
                self.cpu_us[SEATS[seat.number]] = share
        self.table.close()

    def forfeit(self, fault: Fault) -> None:
        hand = self.table.game.hand
        line: FaultLine = {
            "seat": SEATS[hand.turn],
            "hand": hand.number,
            "decision": hand.decision,
            "kind": fault.kind.value,
            "detail": fault.detail,
        }
        if hand.kind != "play":
            line["asked"] = hand.kind
        if fault.trace:
            line["trace"] = fault.trace
        self._faults.append(line)
        self.table.game.forfeit()

    def line(self) -> TableLine:
        line: TableLine = {
            "seats": dict(zip(SEATS, self._names, strict=True)),
            "hands": [hand_line(hand) for hand in self.hands],
            "faults": self._faults,
            "decisions": sum(len(seat.times) + seat.declined_offers for seat in self.seats),
        }
        if notes := self.table.notes:
            line["notes"] = [
                NoteLine(hand=hand, decision=decision, text=text)
                for (hand, decision), text in notes.items()
            ]
        if estimates := self.table.estimates:
            line["estimates"] = [estimates_line(*each) for each in estimates.items()]
        return line
