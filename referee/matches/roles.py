"""Which of a bot's processes sits where, so that none sees two hands of one deal."""

from __future__ import annotations

from referee.game.schedule import Fixture
from referee.records.header import Header
from spades_sdk.spelling import SEATS


def roles_at(fixture: Fixture, header: Header) -> list[list[tuple[str, str]]]:
    """For each of the game's tables, the bot and the role at each seat. A role is a process."""
    assert header.schedule
    tables = [(fixture.seats, fixture.side, fixture.swapped)]
    if fixture.second_seats:
        opposite = header.schedule.opposite(fixture.side, fixture.swapped)
        tables.append((fixture.second_seats, *opposite))
    swap_repeats_deals = fixture.pair is not None or (header.hand_pairs and not header.against)

    def role(seat: int, side: int, swapped: bool) -> str:
        table = 1 + 2 * side
        if swap_repeats_deals:
            return f"{SEATS[seat]}{table + swapped}"
        first_seat = (seat - swapped) % 4
        return f"{SEATS[first_seat]}{table} {SEATS[(first_seat + 1) % 4]}{table + 1}"

    return [
        [
            (name, name if header.shared_process else role(seat, side, swapped))
            for seat, name in enumerate(seats)
        ]
        for seats, side, swapped in tables
    ]
