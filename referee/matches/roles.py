"""Which of a bot's processes sits where, so that none sees two hands of one deal."""

from __future__ import annotations

from referee.game.schedule import Fixture
from referee.records.header import Header
from spades_sdk.spelling import SEATS


def roles_at(fixture: Fixture, header: Header) -> list[list[tuple[str, str]]]:
    """For each of the game's tables, the bot and the role at each seat. A role is a process."""
    schedule = header.schedule
    assert schedule
    tables = [(fixture.seats, fixture.side, fixture.swapped)]
    if fixture.second_seats:
        tables.append((fixture.second_seats, *schedule.opposite(fixture.side, fixture.swapped)))
    swap_repeats_deals = fixture.pair is not None or (header.hand_pairs and not header.against)

    def role(seat: int, side: int, swapped: bool) -> str:
        """Every seat and table of this place in the lineup that has deals of its own."""
        place = schedule.places(swapped, fixture.turned)[seat]
        return " ".join(
            f"{SEATS[schedule.places(swap, turned).index(place)]}{1 + 2 * side + swap}"
            for turned in ((False, True) if schedule.takes_turns else (False,))
            for swap in ((swapped,) if swap_repeats_deals else (False, True))
        )

    return [
        [
            (name, name if header.shared_process else role(seat, side, swapped))
            for seat, name in enumerate(seats)
        ]
        for seats, side, swapped in tables
    ]
