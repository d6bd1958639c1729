"""One game of a schedule, from its first deal to its line in the record."""

from __future__ import annotations

from collections.abc import Sequence

from referee.game.schedule import Fixture
from referee.records.header import Header
from referee.records.lines import FaultLine, GameLine, NoteLine, hand_line
from referee.seats.agent import Agent
from referee.seats.faults import Fault, FaultError
from referee.seats.table import Table
from spades_sdk.spelling import SEATS, TEAMS


class ScheduledGame:
    """`play` it, and then take its `line`."""

    def __init__(self, header: Header, fixture: Fixture, agents: Sequence[Agent]) -> None:
        self.game = header.new_game(fixture.sequence)
        self._fixture = fixture
        self._table = Table(self.game, dict(enumerate(agents)))
        self._seats = list(self._table.seats.values())
        self._faults: list[FaultLine] = []

    async def play(self) -> None:
        table = self._table
        try:
            while not self.game.outcome:
                table.tell_hand_result(await table.play_hand())
        except FaultError as error:
            self.forfeit(error.fault)
        table.tell_game_result()
        table.close()

    def forfeit(self, fault: Fault) -> None:
        """End the game against the seat on turn."""
        hand = self.game.hand
        line: FaultLine = {
            "seat": SEATS[hand.turn],
            "hand": hand.number,
            "decision": hand.decision,
            "kind": fault.kind.value,
            "detail": fault.detail,
        }
        if fault.trace:
            line["trace"] = fault.trace
        self._faults.append(line)
        self.game.forfeit()

    def line(self) -> GameLine:
        game, fixture, seats = self.game, self._fixture, self._seats
        assert game.outcome
        line: GameLine = {
            "game": fixture.game,
            "pair": fixture.pair,
            "seats": dict(zip(SEATS, fixture.seats, strict=True)),
            "hands": [hand_line(hand) for hand in game.hands],
            "faults": self._faults,
            "winner": None if game.outcome.winner is None else TEAMS[game.outcome.winner],
            "end": game.outcome.end.value,
            "decisions": sum(len(seat.times) + seat.declined_offers for seat in seats),
            "think_us": {SEATS[seat.number]: seat.times for seat in seats},
        }
        if notes := self._table.notes:
            line["notes"] = [
                NoteLine(hand=hand, decision=decision, text=text)
                for (hand, decision), text in notes.items()
            ]
        return line
