"""A network that picks a card in about a tenth of a microsecond, from what one seat knows.

Each feature of the turn and of a card picks one row of the weights. The rows are added up and cut
off at 0, and the card's score is the first half of the result less the second. All are whole
numbers, so every machine gets the same. `scripts/train_ace.py` learns them by self-play.
"""

from collections.abc import Callable
from itertools import accumulate
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

from spades_sdk.search import SUITS, Turn, count, highest, lowest

WIDTH = 64
SPADES = SUITS[3]
BELOW_ACES = sum(suit & suit >> 1 for suit in SUITS)

TURN_SIZES = (160, 324, 234, 234, 320, 168, 192, 98, 392, 64)
CARD_SIZES = (6 * 64, 6 * 128, 6 * 96, 6 * 108, 6 * 80, 6 * 120)
*_STARTS, ROWS = accumulate((*TURN_SIZES, *CARD_SIZES), initial=0)
T, C = tuple(_STARTS[: len(TURN_SIZES)]), tuple(_STARTS[len(TURN_SIZES) :])
SIGNS = np.repeat(np.array([1, -1], np.int16), WIDTH // 2)

inlined = njit(forceinline=True, error_model="numpy")
as_intrinsic: Callable[[Any], Callable[..., int]] = intrinsic


@inlined
def within(number: int, low: int, high: int) -> int:
    """Counted from `low`."""
    return min(max(number, low), high) - low


@inlined
def up_to(cards: int, most: int) -> int:
    return min(count(cards), most)


@inlined
def above(card: int) -> int:
    return -card & ~card


@inlined
def distinct(turn: Turn) -> int:
    """The legal cards, with each run of equals cut to its lowest."""
    gone = BELOW_ACES & ~(turn.hand | turn.unseen | turn.best)
    # The carry runs up through the cards that are gone, to the next that is not.
    return turn.legal & ~(((turn.legal & BELOW_ACES) << 1) + gone)


@inlined
def nil_state(turn: Turn, seat: int) -> int:
    return (turn.bids[seat] == 0) * (1 + (turn.tricks[seat] > 0))


@inlined
def rest_of_bid(turn: Turn, seat: int) -> int:
    return within(turn.bids[seat] - turn.tricks[seat], -2, 4)


@inlined
def cost_class(cost: int) -> int:
    return (cost > 2) + (cost > 7) + (cost > 16)


@inlined
def turn_rows(turn: Turn) -> tuple[int, ...]:
    hand, unseen, place, left = turn.hand, turn.unseen, turn.place, count(turn.hand)
    follows, ours, theirs = int(place > 0), within(turn.needs[0], 0, 8), within(turn.needs[1], 0, 8)
    is_ruffed = turn.best & ~turn.led != 0
    threats = up_to(unseen & turn.beating & (SPADES if is_ruffed else turn.led), 4)
    nils = nil_state(turn, 0) + 3 * nil_state(turn, 1) + 9 * nil_state(turn, 2)
    nils += 27 * nil_state(turn, 3)
    spare = within(left - ours - theirs, -3, 6) * 4 + 2 * (ours > 0) + (theirs > 0)
    masters = 0
    for suit in SUITS[:3]:
        masters += count(hand & suit & above(highest(unseen & suit) | 1))
    top_spades = up_to(hand & SPADES & above(highest(unseen)), 3)
    no_spades = (turn.voids[1] >> 62) + 2 * (turn.voids[2] >> 62) + 4 * (turn.voids[3] >> 62)
    rivals = rest_of_bid(turn, 1) * 7 + rest_of_bid(turn, 3)
    return (
        T[0] + ((place * 4 + turn.winner) * 5 + threats) * 2 + is_ruffed,
        T[1] + nils * 4 + place,
        T[2] + (ours * 13 + left - 1) * 2 + follows,
        T[3] + (theirs * 13 + left - 1) * 2 + follows,
        T[4] + (spare * 4 + cost_class(turn.bag_costs[0])) * 2 + follows,
        T[5] + (up_to(hand & SPADES, 6) * 12 + up_to(unseen & SPADES, 11)) * 2 + follows,
        T[6] + ((top_spades * 6 + min(ours, 5)) * 4 + min(masters, 3)) * 2 + follows,
        T[7] + (rest_of_bid(turn, 0) * 7 + rest_of_bid(turn, 2)) * 2 + follows,
        T[8] + (rivals * 4 + cost_class(turn.bag_costs[1])) * 2 + follows,
        T[9] + up_to(unseen & turn.led & (turn.best - 1), 7) * 8 + no_spades,
    )


@inlined
def shortage(turn: Turn, seat: int, suit: int) -> int:
    """0 if the seat may hold the suit, 1 if it may ruff it, and 2 if it can do neither."""
    return (turn.voids[seat] & suit != 0) * (1 + (turn.voids[seat] >> 62))


@inlined
def card_rows(turn: Turn, card: int) -> tuple[int, ...]:
    suit = SUITS[0] << (count(card - 1) & 48)
    own, out, place = turn.hand & suit, turn.unseen & suit, turn.place
    # Leading, following or neither, each with a side suit or a spade.
    manner = 2 * (place > 0) + 2 * ((place > 0) & (suit != turn.led)) + (suit == SPADES)
    top, bottom = highest(own), lowest(own)
    second, next_lowest = highest(own ^ top), lowest(own ^ bottom)
    end = (own & above(card) & (lowest(out & above(card)) - 1) | card) >= top
    position = 2 * end + (card == bottom)
    over_second = up_to(out & above(second), 3) if second else 4
    under_next = up_to(out & (next_lowest - 1), 4) if next_lowest else 5
    shortages = shortage(turn, 1, suit) + 3 * shortage(turn, 2, suit) + 9 * shortage(turn, 3, suit)
    wins, under = card & turn.beating != 0, up_to(out & (card - 1), 7)
    beside = up_to(own & above(card), 3) * 4 + up_to(own & (card - 1), 3)
    return (
        C[0] + ((manner * 8 + up_to(out & above(card), 7)) * 2 + wins) * 4 + place,
        C[1] + (manner * 8 + under) * 16 + beside,
        C[2] + (manner * 8 + up_to(own, 7)) * 12 + up_to(out, 11),
        C[3] + (manner * 27 + shortages) * 4 + place,
        C[4] + ((manner * 4 + up_to(out & above(top), 3)) * 5 + over_second) * 4 + position,
        C[5] + ((manner * 5 + up_to(out & (bottom - 1), 4)) * 6 + under_next) * 4 + position,
    )


@as_intrinsic
def score(_: Any, weights: Any, rows: Any) -> Any:
    """`maximum(weights[rows].sum(axis=0), 0) @ SIGNS`, with a whole row in each instruction."""

    def generate(context: Any, builder: Any, _: Any, given: Any) -> Any:
        row, wide = ir.VectorType(ir.IntType(16), WIDTH), ir.VectorType(ir.IntType(32), WIDTH)
        data = context.make_array(weights)(context, builder, given[0]).data
        levels = zeros = ir.Constant(row, None)
        for index in cgutils.unpack_tuple(builder, given[1]):
            place = builder.gep(data, [builder.mul(index, index.type(WIDTH))])
            levels = builder.add(
                levels, builder.load(builder.bitcast(place, row.as_pointer()), align=2)
            )
        levels = builder.select(builder.icmp_signed(">", levels, zeros), levels, zeros)
        signed = builder.mul(builder.sext(levels, wide), ir.Constant(wide, SIGNS.tolist()))
        kind = ir.FunctionType(wide.element, [wide])
        add_up = cgutils.get_or_insert_function(
            builder.module, kind, f"llvm.vector.reduce.add.v{WIDTH}i32"
        )
        return builder.call(add_up, [signed])

    return types.int32(weights, rows), generate


@inlined
def best_card(turn: Turn, weights: Any) -> int:
    cards = distinct(turn)
    if cards & (cards - 1) == 0:
        return cards
    of_turn, best, best_score = turn_rows(turn), 0, -(1 << 40)
    while cards:
        card = lowest(cards)
        value = score(weights, of_turn + card_rows(turn, card))
        best, best_score = card if value > best_score else best, max(value, best_score)
        cards ^= card
    return best
