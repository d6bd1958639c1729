"""What each card that was played suggests about the hand that it came from.

A clue is a set of cards in one suit, such as those that would have won more cheaply. Holding any
of them makes the play more likely or less, by odds that `scripts/train_search.py` fits for each
kind of set in each situation.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from spades_sdk.search.bits import CLUBS, SPADES, above, count, highest, lowest, suit_of
from spades_sdk.search.compiling import inlined
from spades_sdk.search.seen import Ints, Seen
from spades_sdk.search.table import Table, Terms, after, dealt, new_table, turn_at

SETS = 11
SITUATIONS = 5 * 4 * 3 * 3 * 3
_MOST = 52 * (SETS + 2)
_NO_HANDS = (0, 0, 0, 0)


@inlined
def clues_in(seen: Seen, terms: Terms) -> tuple[Ints, Ints]:
    """The cards that each seat has played, and rows of a seat, a set and the index of its odds."""
    played, rows, size = np.zeros(4, np.int64), np.empty((_MOST, 3), np.int64), 0
    bids = 0
    for seat in range(4):
        bids |= max(0, seen.bids[seat]) << 8 * seat
    table = start = dealt(new_table((seen.dealer + 1) & 3), _NO_HANDS, bids)
    for card in seen.plays:
        played[table.seat] |= card
        table = after(table, card, terms)
    hidden, table = table.live & ~seen.hand, start
    for card in seen.plays:
        seat = table.seat
        if seat != seen.seat:
            first, later = SETS * _situation(table, terms, card), played[seat] & table.live
            sets = _sets(table, terms, card)
            for kind in range(len(sets)):
                # A set that the seat is known to have held tells no deal from another.
                if sets[kind] & hidden and not sets[kind] & later:
                    rows[size, 0], rows[size, 1] = seat, sets[kind] & hidden
                    rows[size, 2] = first + min(kind, SETS - 1)
                    size += 1
        table = after(table, card, terms)
    return played, rows[:size]


@inlined
def _situation(table: Table, terms: Terms, card: int) -> int:
    turn = turn_at(table, terms)
    if turn.bids[0] | turn.tricks[0] == 0:
        role = 0
    elif turn.bids[2] | turn.tricks[2] == 0:
        role = 1
    elif turn.bids[1] | turn.tricks[1] == 0 or turn.bids[3] | turn.tricks[3] == 0:
        role = 2
    else:
        role = 3 + (turn.needs[0] <= 0)
    is_discard = turn.place > 0 and not card & (turn.led | SPADES)
    manner = 2 if card & SPADES & ~turn.led else 1 if is_discard else 0
    result = 2 if card & turn.beating else 1 if turn.winner == 2 else 0
    higher = count(table.live & suit_of(card) & above(card))
    height = 0 if higher == 0 else 1 if higher <= 3 else 2
    return (((role * 4 + turn.place) * 3 + manner) * 3 + result) * 3 + height


@inlined
def _sets(table: Table, terms: Any, card: int) -> tuple[int, ...]:
    """The last three are of one kind: the top card of another side suit."""
    suit, beating = suit_of(card), turn_at(table, terms).beating
    lower, higher = table.live & suit & (card - 1), table.live & suit & above(card)
    top, bottom = highest(higher), lowest(lower)
    others = table.live & ~suit & ~table.led * ((table.place == 0) | (card & table.led == 0))
    return (
        lower & ~beating,
        lower & beating,
        higher & ~beating,
        higher & beating,
        top,
        highest(higher ^ top),
        highest(lower),
        lowest(higher),
        bottom | lowest(lower ^ bottom),
        others & SPADES & (beating | -(table.place == 0)),
        highest(others & CLUBS),
        highest(others & CLUBS << 16),
        highest(others & CLUBS << 32),
    )
