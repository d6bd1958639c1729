"""A view and its rules as plain numbers, for compiled code."""

from __future__ import annotations

from dataclasses import asdict
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from spades_sdk.game import Game
from spades_sdk.rules import COUNTS, DEFAULTS, Rules, bid_table, nearest
from spades_sdk.search.bits import count
from spades_sdk.search.compiling import inlined
from spades_sdk.search.table import Table, Terms, after, new_table
from spades_sdk.view import View

Ints = NDArray[np.int64]

# A number that no score reaches stands for a limit that is unset.
_UNSET = -(2**40)
_BITS = [1 << number for number in range(64)]

if TYPE_CHECKING:
    PlainRules = Rules
else:
    PlainRules = NamedTuple("PlainRules", [(key, Any) for key in DEFAULTS])


class Seen(NamedTuple):
    seat: int
    dealer: int
    hand: int
    """0 while blind nil is on offer."""
    bids: tuple[int, ...]
    """-1 until a bid is made."""
    blind_nils: tuple[bool, ...]
    plays: Ints
    """Each card's mask."""
    nearest_bids: NDArray[np.int8]
    """The legal bid, by partner's bid or -1, the spades held, and the bid that is wanted."""


def seen_in(view: View) -> Seen:
    if not isinstance(view, View):
        raise TypeError(f"a search starts from a View, not {type(view).__name__}")
    facts, bit = view._decision, _BITS.__getitem__
    return Seen(
        facts.seat,
        facts.dealer,
        sum(map(bit, facts.hand[:])),
        tuple(facts.bids[:]),
        tuple(facts.blind_nils[:]),
        np.fromiter(map(bit, facts.plays[:]), np.int64),
        _nearest_bids(view.rules),
    )


@lru_cache(maxsize=64)
def plain(rules: Rules) -> PlainRules:
    values: dict[str, Any] = {k: _UNSET if v is None else v for k, v in asdict(rules).items()}
    return PlainRules(**values)


@lru_cache(maxsize=64)
def _nearest_bids(rules: Rules) -> NDArray[np.int8]:
    rows = {legal: [nearest(legal or [0], bid) for bid in COUNTS] for legal in _all_legal(rules)}
    return np.array([[rows[legal] for legal in row] for row in bid_table(rules).legal], np.int8)


def _all_legal(rules: Rules) -> set[tuple[int, ...]]:
    return {legal for row in bid_table(rules).legal for legal in row}


@inlined
def table_of(seen: Seen, terms: Terms) -> Table:
    """The play so far, with no hands or bids."""
    table = new_table((seen.dealer + 1) & 3)
    for card in seen.plays:
        table = after(table, card, terms)
    return table


@inlined
def cards_held(table: Table, seat: int) -> int:
    has_played = 0 < (table.seat - seat) & 3 <= table.place
    return (count(table.live) + table.place) // 4 - has_played


SEEN = numba.typeof(seen_in(Game(seed=0).view()))
RULES = numba.typeof(plain(Rules()))
TERMS = numba.typeof(Terms(False, False, 0, 0, 0))
DEALS = numba.types.int64[:, ::1]
NUMBERS = numba.types.int64[::1]
