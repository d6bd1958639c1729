"""Deals that fit what a seat has seen, each as likely as the bids and the play make it.

A Markov chain swaps hidden cards between hands. Most of its steps keep a deal that is already
likely, where dealing afresh and weighing would throw nearly all away.
"""

from __future__ import annotations

from operator import index
from typing import Any

import numba
import numpy as np

from spades_sdk.rules import Rules
from spades_sdk.scoring import contract_tricks
from spades_sdk.search import bidding
from spades_sdk.search.bits import SPADES, count, lowest, number_of
from spades_sdk.search.clues import clues_in
from spades_sdk.search.compiling import entry_point, inlined
from spades_sdk.search.seen import SEEN, TERMS, Ints, Seen, cards_held, seen_in, table_of
from spades_sdk.search.table import Terms, voids_of
from spades_sdk.view import View

MAX_DEALS = 1_000_000

# Swaps that are tried for each hidden card, before the first deal and between two deals.
_FIRST_TRIES, _TRIES = 40, 1.25
_MOST_REPAIRS = 1_000_000
_ESTIMATES = 14 * bidding.STEPS
# However a hand looks, a stranger may bid nil with it, or not. A forced choice says less still.
_ODD_NIL, _FORCED_NIL = 0.002, 0.25
_MULTIPLIER, _INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)


def sample(view: View, deals: int) -> Ints:
    """That many deals, as an array of shape (deals, 4): by seat, a mask of the cards still held.

    Each fits the view for certain, and the likelier ones come more often. They follow from
    `view.seed`, so a longer sample starts with the shorter one.
    """
    if not 0 <= index(deals) <= MAX_DEALS:
        raise ValueError(f"a sample has 0 to {MAX_DEALS:,} deals, not {deals:,}")
    found: Ints = draw(seen_in(view), terms_of(view.rules), bidding.CLUE_ODDS, view.seed, deals)
    return found


def terms_of(rules: Rules, ns_bag_cost: int = 0, ew_bag_cost: int = 0, searcher: int = 0) -> Terms:
    nil_tricks_count = contract_tricks(rules, 0, (0, 0, 0, 0), (1, 0, 0, 0)) > 0
    return Terms(
        rules.forced_lead_breaks_spades, nil_tricks_count, ns_bag_cost, ew_bag_cost, searcher
    )


@inlined
def _next(state: Any) -> tuple[Any, int]:
    """A generator's next state, and 48 random bits."""
    state = state * _MULTIPLIER + _INCREMENT
    return state, np.int64((state ^ state >> np.uint64(29)) >> np.uint64(16))  # type: ignore[return-value]


@inlined
def _play_odds(clues: Ints, clue_odds: Any, hidden: int) -> Any:
    """By seat, suit and holding. Only the holdings that are made of hidden cards are filled."""
    odds = np.empty((4, 4, 1 << 13), np.float32)
    has_clue = np.zeros((4, 4), np.bool_)
    for row in range(len(clues)):
        seat, suit = clues[row, 0], number_of(lowest(clues[row, 1])) >> 4
        cards, every = clues[row, 1] >> 16 * suit + 2, hidden >> 16 * suit + 2 & 0x1FFF
        factor, is_first, holding = clue_odds[clues[row, 2]], not has_clue[seat, suit], every
        has_clue[seat, suit], odds[seat, suit, 0] = True, 1
        while holding:
            so_far = np.float32(1) if is_first else odds[seat, suit, holding]
            odds[seat, suit, holding] = so_far * (factor if holding & cards else np.float32(1))
            holding = (holding - 1) & every
    for seat in range(4):
        for suit in range(4):
            if not has_clue[seat, suit]:
                odds[seat, suit, : (hidden >> 16 * suit + 2 & 0x1FFF) + 1] = 1
    return odds


@inlined
def _bid_odds(seen: Seen) -> tuple[Any, Any, Ints]:
    """By seat: the chance of its bid for each estimate, its nil's figures, and its spade counts.

    The figures are a factor on the hand's odds, and the chances of its bid at odds of 0 and of
    infinity. The counts are a mask.
    """
    chances, nils = np.ones((4, _ESTIMATES), np.float32), np.ones((4, 3), np.float32)
    counts, room = np.full(4, -1), 0.0
    for place in range(4):
        seat = (seen.dealer + 1 + place) & 3
        bid, partner_bid = seen.bids[seat], seen.bids[seat ^ 2] if place >= 2 else -1
        if bid >= 0 and seat != seen.seat and not seen.blind_nils[seat]:
            counts[seat], spades = 0, 0
            for each in range(14):
                if seen.nearest_bids[partner_bid, each, bid] == bid:
                    counts[seat], spades = counts[seat] | 1 << each, each
            nearest = seen.nearest_bids[partner_bid, spades]
            if nearest[0] != nearest[1] and nearest[0] == 0:
                odd = _ODD_NIL if nearest[1] == 1 and nearest[2] <= 2 < nearest[13] else _FORCED_NIL
                nils[seat, 0] = bidding.nil_odds(1.0, partner_bid)
                nils[seat, 1], nils[seat, 2] = (1.0, 0.1) if bid else (odd, 1.0)
            for estimate in range(_ESTIMATES if bid else 0):
                moved, chance = min(estimate + int(room * bidding.STEPS), 13 * bidding.STEPS), 0.0
                for wanted in range(1, 14):
                    if nearest[wanted] == bid:
                        chance += bidding.chance_of_wanting(wanted, moved)
                chances[seat, estimate] = chance
        room += bidding.room_left_by(max(0, bid))
    return chances, nils, counts


@inlined
def _weight(seat: int, hand: int, played: int, play_odds: Any, chances: Any, nils: Any) -> float:
    tricks, odds = bidding.worth(hand | played)
    odds *= nils[seat, 0]
    weight = (nils[seat, 1] + odds * nils[seat, 2]) / (np.float32(1) + odds)
    weight *= chances[seat, min(max(0, int(tricks * bidding.STEPS + 0.5)), _ESTIMATES - 1)]
    sides = play_odds[seat, 0, hand >> 2 & 0x1FFF] * play_odds[seat, 1, hand >> 18 & 0x1FFF]
    rest = play_odds[seat, 2, hand >> 34 & 0x1FFF] * play_odds[seat, 3, hand >> 50 & 0x1FFF]
    return np.float64(weight) * sides * rest  # type: ignore[no-any-return]


@inlined
def _misfit(hand: int, voids: int, counts: int) -> int:
    """How many cards it is from a hand that the seat can have been dealt."""
    spades, off = count(hand & SPADES), 0
    while off < 14 and not (counts >> spades + off | counts << off >> spades) & 1:
        off += 1
    return count(hand & voids) + off


def _draw(seen: Seen, terms: Terms, clue_odds: Any, seed: int, size: int) -> Ints:
    table = table_of(seen, terms)
    hidden = table.live & ~seen.hand
    played, clues = clues_in(seen, terms)
    play_odds = _play_odds(clues, clue_odds, hidden)
    chances, nils, counts = _bid_odds(seen)
    slots = count(hidden)
    cards, owners = np.empty(slots, np.int64), np.empty(slots, np.int64)
    hands, voids, weights = np.zeros(4, np.int64), np.zeros(4, np.int64), np.ones(4)
    hands[seen.seat], rest, slot = seen.hand, hidden, 0
    for seat in range(4):
        voids[seat] = voids_of(table, seat) & hidden
        for _ in range(cards_held(table, seat) - count(hands[seat])):
            cards[slot], owners[slot] = lowest(rest), seat
            hands[seat], rest, slot = hands[seat] | lowest(rest), rest & rest - 1, slot + 1
    voids[seen.seat] = 0
    deals, state = np.empty((size, 4), np.int64), np.uint64(seed)

    # Swap at random until the deal is possible, and now and then even if that makes it worse.
    misfit = 0
    for seat in range(4):
        misfit += _misfit(hands[seat] | played[seat], voids[seat], counts[seat])
    for repair in range(_MOST_REPAIRS + 1):
        if slots == 0 or (misfit == 0 and repair >= 4 * slots):
            break
        if repair == _MOST_REPAIRS:
            raise ValueError("no deal fits this view")
        state, bits = _next(state)
        one, two = (bits & 0xFFFF) * slots >> 16, (bits >> 16 & 0xFFFF) * slots >> 16
        both, change = cards[one] | cards[two], 0
        if owners[one] != owners[two]:
            for seat in (owners[one], owners[two]):
                hand = hands[seat] | played[seat]
                change += _misfit(hand ^ both, voids[seat], counts[seat])
                change -= _misfit(hand, voids[seat], counts[seat])
            if change <= 0 or (misfit > 0 and bits >> 32 < 600):
                hands[owners[one]] ^= both
                hands[owners[two]] ^= both
                cards[one], cards[two], misfit = cards[two], cards[one], misfit + change
    for seat in range(4):
        if hands[seat] & hidden:
            weights[seat] = _weight(seat, hands[seat], played[seat], play_odds, chances, nils)

    # With voids or counted spades, swaps of two cards alone cannot reach every deal.
    is_knotted = (voids != 0).sum() + (counts & 0x3FFF != 0x3FFF).sum() >= 2
    for number in range(size):
        for step in range(int(slots * (_TRIES if number else _FIRST_TRIES))):
            state, bits = _next(state)
            one, two = (bits & 0xFFFF) * slots >> 16, (bits >> 16 & 0xFFFF) * slots >> 16
            a, b, chance = owners[one], owners[two], ((bits >> 32) + 0.5) / 65536
            if a == b:
                continue
            three, c, hand_c = two, b, 0
            if is_knotted and step & 3 == 0:
                state, bits = _next(state)
                three = (bits & 0xFFFF) * slots >> 16
                three = three if a != owners[three] != b else two
                c = owners[three]
            # The first card goes to b, the second to c and the third to a.
            hand_a, hand_b = (
                hands[a] ^ cards[one] ^ cards[three],
                hands[b] ^ cards[two] ^ cards[one],
            )
            fits = counts[a] >> count((hand_a | played[a]) & SPADES)
            fits &= counts[b] >> count((hand_b | played[b]) & SPADES)
            barred, old, weight_c = (
                hand_a & voids[a] | hand_b & voids[b],
                weights[a] * weights[b],
                1.0,
            )
            if c != b:
                hand_c = hands[c] ^ cards[three] ^ cards[two]
                fits &= counts[c] >> count((hand_c | played[c]) & SPADES)
                barred, old = barred | hand_c & voids[c], old * weights[c]
                weight_c = _weight(c, hand_c, played[c], play_odds, chances, nils)
            if barred or not fits & 1:
                continue
            weight_a = _weight(a, hand_a, played[a], play_odds, chances, nils)
            weight_b = _weight(b, hand_b, played[b], play_odds, chances, nils)
            if chance * old < weight_a * weight_b * weight_c:
                if c != b:
                    hands[c], weights[c] = hand_c, weight_c
                hands[a], hands[b], weights[a], weights[b] = hand_a, hand_b, weight_a, weight_b
                card_one, card_two, card_three = cards[one], cards[two], cards[three]
                cards[three] = card_two
                cards[one], cards[two] = card_three, card_one
        for seat in range(4):
            deals[number, seat] = hands[seat]
    return deals


draw = entry_point(_draw, SEEN, TERMS, numba.float32[::1], numba.int64, numba.int64)
