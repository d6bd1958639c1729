"""Taking a table back to an earlier decision of its hand."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from referee.seats.faults import FaultError
from referee.seats.person import PersonAgent
from referee.seats.table import Table
from spades_sdk import Game


class Mark(NamedTuple):
    """A table just before a step."""

    game: Game
    counts: list[tuple[int, int]]
    """By seat: its moves, and the offers that it has declined."""

    @classmethod
    def of(cls, table: Table) -> Mark:
        counts = [(len(seat.times), seat.declined_offers) for seat in table.seats.values()]
        return cls(table.game.copy(), counts)


def rewind(table: Table, mark: Mark) -> None:
    """Nothing is kept of the later moves. Then `remind` the bots."""
    hand = table.game.hand = table.game.hands[-1] = mark.game.hand.copy()
    place = hand.number, hand.decision
    table.notes = {at: note for at, note in table.notes.items() if at < place}
    table.estimates = {at: values for at, values in table.estimates.items() if at < place}
    for seat, (moves, declined) in zip(table.seats.values(), mark.counts, strict=True):
        del seat.times[moves:]
        seat.declined_offers = declined


async def remind(table: Table, earlier: Sequence[Mark]) -> None:
    """Give each bot a new table, where it never saw the cards that were taken back.

    It hears the earlier hands' results, and is asked this hand's `earlier` steps again, since a bot
    may rely on what it worked out when it bid. Those answers are thrown away.
    """
    rehearsal = Table(table.game, {number: seat.agent for number, seat in table.seats.items()})
    for number, seat in table.seats.items():
        seat.agent.close_table(seat.table_id)
        seat.table_id = rehearsal.seats[number].table_id
        seat.set_bank(seat.bank)  # It has the old id encoded.
    for hand in table.game.hands[:-1]:
        rehearsal.tell_hand_result(hand)
    for mark in earlier:
        if not isinstance(table.seats[mark.game.turn].agent, PersonAgent):
            rehearsal.game = mark.game.copy()
            with suppress(FaultError):
                await rehearsal.play_step()
