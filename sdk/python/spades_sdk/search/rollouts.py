"""Playing each choice out on each deal."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numba
import numpy as np
from numba.core.errors import NumbaExperimentalFeatureWarning

from spades_sdk.search.bidding import completed_bids
from spades_sdk.search.bits import count
from spades_sdk.search.compiling import compiled, entry_point, inlined
from spades_sdk.search.default import default_policy
from spades_sdk.search.seen import DEALS, NUMBERS, SEEN, TERMS, Ints, Seen, cards_held, table_of
from spades_sdk.search.table import (
    Table,
    Terms,
    Turn,
    after,
    dealt,
    followed_with,
    led_with,
    new_table,
    turn_at,
)

Policy = Callable[[Turn], int]

BLIND = 1 << 62
"""In an outcome, marks the seat's own bid as blind."""
LOOK_FIRST = -1
"""The choice of declining blind nil. A bid is its number, and a card its mask."""

_SIGNATURE = numba.int64(numba.typeof(turn_at(new_table(0), Terms(False, False, 0, 0, 0))))


@lru_cache(maxsize=64)
def policy(function: Policy) -> Policy:
    """Compile a function from a `Turn` to the mask of one legal card, for `evaluate`.

    As a decorator, it compiles before the clock starts. The function may use what Numba's
    nopython mode allows, call other `numba.njit` functions, and read global arrays. Those are
    frozen as they are now. It is not asked for a forced card.
    """
    plain = getattr(function, "py_func", function)
    if not hasattr(plain, "__code__"):
        raise TypeError(f"a policy is a function of a search.Turn, not {function!r}")
    is_ready = _SIGNATURE in getattr(function, "nopython_signatures", ())
    return function if is_ready else compiled(plain, _SIGNATURE)


@inlined
def _play_by_default(table: Table, terms: Terms) -> int:
    """The tricks at the end. A whole trick is spelt out, so each place gets code of its own."""
    while table.place:
        table = followed_with(table, default_policy(turn_at(table, terms)), terms, table.place)
    for _ in range(count(table.live) // 4 - 1):
        table = led_with(table, default_policy(turn_at(table, terms)), terms)
        table = followed_with(table, default_policy(turn_at(table, terms)), terms, 1)
        table = followed_with(table, default_policy(turn_at(table, terms)), terms, 2)
        table = followed_with(table, default_policy(turn_at(table, terms)), terms, 3)
    while table.live:  # The last trick leaves no choice.
        table = after(table, turn_at(table, terms).hand, terms)
    return table.tricks


@inlined
def _play_by(table: Table, terms: Terms, choose: Policy) -> int:
    while table.live:
        turn = turn_at(table, terms)
        card = choose(turn) if turn.legal & (turn.legal - 1) else turn.legal
        if card & (card - 1) or not card & turn.legal:
            raise ValueError("a policy must return the mask of one card in turn.legal")
        table = after(table, card, terms)
    return table.tricks


@inlined
def _check(seen: Seen, table: Table, deal: Any) -> None:
    fits = deal[0] | deal[1] | deal[2] | deal[3] == table.live
    for seat in range(4):
        fits &= count(deal[seat]) == cards_held(table, seat)
    if not fits or (seen.hand != 0 and deal[seen.seat] != seen.hand):
        raise ValueError("a deal does not fit the view; take them from search.sample(view, n)")


def _outcomes(seen: Seen, terms: Terms, deals: Ints, choices: Ints, own: Any, is_own: bool) -> Ints:
    """By choice and deal: the tricks in the low four bytes, and the bids in those above."""
    start, is_card = table_of(seen, terms), seen.bids[seen.seat] >= 0
    outcomes = np.empty((len(choices), len(deals)), np.int64)
    for row in range(len(deals)):
        deal = deals[row, 0], deals[row, 1], deals[row, 2], deals[row, 3]
        _check(seen, start, deal)
        for column in range(len(choices)):
            choice = choices[column]
            table = dealt(start, deal, completed_bids(seen, deal, choice))
            if is_card:
                table = after(table, choice, terms)
            tricks = _play_by(table, terms, own) if is_own else _play_by_default(table, terms)
            is_blind = seen.hand == 0 and choice == 0
            outcomes[column, row] = tricks | table.bids << 32 | BLIND * is_blind
    return outcomes


def _turn(seen: Seen, terms: Terms) -> Turn:
    start = table_of(seen, terms)
    # The other cards may lie anywhere, since a turn shows only that they are unseen.
    deal = np.zeros(4, np.int64)
    deal[seen.seat], deal[seen.seat ^ 1] = seen.hand, start.live ^ seen.hand
    table = dealt(start, deal, completed_bids(seen, deal, 0))
    return turn_at(table, terms)


def _no_policy(turn: Turn) -> int:
    return 0


turn = entry_point(_turn, SEEN, TERMS)
NO_POLICY = policy(_no_policy)
with warnings.catch_warnings(action="ignore", category=NumbaExperimentalFeatureWarning):
    _POLICY = numba.types.FunctionType(_SIGNATURE)
    outcomes = entry_point(_outcomes, SEEN, TERMS, DEALS, NUMBERS, _POLICY, numba.boolean)
