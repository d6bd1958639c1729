"""Teach ace's network to play the cards, by self-play on one core.

    python -m scripts.train_ace STEPS [--resume]

At each decision of a hand, every choice is played out on the true deal, and the network moves
towards the choices that scored best. A step is about 5,000 decisions, and takes a tenth of a
second. The shipped network had runs of 2,500, 6,000 and 9,000 steps, the last two with --resume.
"""

from __future__ import annotations

import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from numba import njit

from spades_bots import _ace_network as network
from spades_bots._ace_network import ROWS, SIGNS, WIDTH, best_card, card_rows, distinct, turn_rows
from spades_sdk import Game, Rules
from spades_sdk.scoring import points_by_source, settle_contract
from spades_sdk.search import default_policy, lowest
from spades_sdk.search.bidding import likely_bid, room_left_by
from spades_sdk.search.seen import plain, seen_in
from spades_sdk.search.table import Table, Terms, after, byte_of, dealt, new_table, turn_at

WEIGHTS = Path(network.__file__).with_name("ace.npz")
_SCALE = 256
"""Whole numbers to one unit of a logit."""
_HANDS_A_STEP = 160
_BAG_COSTS = np.array([0, 0, 5, 5, 10, 10, 10, 10, 10, 10, 13, 25])
_RULES = plain(Rules(bag_penalty=0))
# Mostly free bidding, with enough of the rest that a table of nils is no surprise.
_BIDDINGS = [Rules()] * 22 + [Rules(bidding=name) for name in ("suicide", "whiz", "mirror")]
_CARELESS_CARDS, _CARELESS_BIDS = 0.03, 0.25


@njit
def _new_hand(nearest_bids: Any) -> tuple[Table, Terms]:
    deal = np.zeros(4, np.int64)
    for place, card in enumerate(np.random.permutation(52)):
        deal[place & 3] |= 4 << card // 13 * 16 + card % 13
    nearest, bids, room = nearest_bids[np.random.randint(len(nearest_bids))], 0, 0.0
    for seat in range(4):
        noise = np.random.normal(0, 1.0 if np.random.random() < _CARELESS_BIDS else 0.2)
        partner_bid = byte_of(bids, seat ^ 2) if seat >= 2 else -1
        bid = likely_bid(deal[seat], room + noise, partner_bid, nearest)
        # A search also tries the nils that it then rejects.
        bid *= np.random.random() > (0.1 if bid <= 2 else 0.004)
        bids, room = bids | bid << 8 * seat, room + room_left_by(bid)
    costs = np.random.choice(_BAG_COSTS), np.random.choice(_BAG_COSTS)
    return dealt(new_table(0), deal, bids), Terms(False, False, costs[0], costs[1], 0)


@njit
def _points(table: Table, terms: Terms, rules: Any) -> float:
    """North and South's gain in a finished hand."""
    b, t = table.bids, table.tricks
    bids = byte_of(b, 0), byte_of(b, 1), byte_of(b, 2), byte_of(b, 3)
    tricks = byte_of(t, 0), byte_of(t, 1), byte_of(t, 2), byte_of(t, 3)
    gain = 0
    for team, cost in enumerate((terms.ns_bag_cost, terms.ew_bag_cost)):
        points, _ = points_by_source(rules, team, bids, tricks, (False, False, False, False), 0)
        gain += (sum(points) - cost * settle_contract(rules, team, bids, tricks)[2]) * (
            1 - 2 * team
        )
    return gain


@njit
def _finish(table: Table, terms: Terms, weights: Any, by_default: int) -> Table:
    """The team numbered `by_default`, if any, plays by the default policy."""
    while table.live:
        turn = turn_at(table, terms)
        card = default_policy(turn) if table.seat & 1 == by_default else best_card(turn, weights)
        table = after(table, card, terms)
    return table


@njit(fastmath=True)
def _learn(
    exact: Any, weights: Any, gradient: Any, nearest_bids: Any, rules: Any, softness: float
) -> None:
    """Add one hand's policy gradient. `softness`, in points, keeps near ties open."""
    table, terms = _new_hand(nearest_bids)
    levels, shared = np.empty((13, WIDTH), np.float32), np.empty(WIDTH, np.float32)
    cards, logits, values = np.empty(13, np.int64), np.empty(13), np.empty(13)
    while table.live:
        turn = turn_at(table, terms)
        rest, size = distinct(turn), 0
        if rest & (rest - 1) == 0:
            table = after(table, rest, terms)
            continue
        shared[:] = 0
        for row in turn_rows(turn):
            for unit in range(WIDTH):
                shared[unit] += exact[row, unit]
        while rest:
            card = cards[size] = lowest(rest)
            levels[size], logit = shared, np.float32(0)
            for row in card_rows(turn, card):
                for unit in range(WIDTH):
                    levels[size, unit] += exact[row, unit]
            for unit in range(WIDTH):
                logit += max(levels[size, unit], np.float32(0)) * SIGNS[unit]
            end = _finish(after(table, card, terms), terms, weights, -1)
            logits[size], values[size] = (
                logit,
                _points(end, terms, rules) * (1 - 2 * (table.seat & 1)),
            )
            rest, size = rest ^ card, size + 1
        chances = np.exp(logits[:size] - logits[:size].max())
        chances /= chances.sum()
        worth = values[:size] - softness * logits[:size]
        pushes = chances * (worth - (chances * worth).sum())
        shared[:] = 0
        for each in range(size):
            push = np.float32(pushes[each])
            for unit in range(WIDTH):
                levels[each, unit] = push * SIGNS[unit] * (levels[each, unit] > 0)
                shared[unit] += levels[each, unit]
            for row in card_rows(turn, cards[each]):
                for unit in range(WIDTH):
                    gradient[row, unit] += levels[each, unit]
        for row in turn_rows(turn):
            for unit in range(WIDTH):
                gradient[row, unit] += shared[unit]
        pick = min(int(np.searchsorted(chances.cumsum(), np.random.random())), size - 1)
        pick = np.random.randint(size) if np.random.random() < _CARELESS_CARDS else pick
        table = after(table, cards[pick], terms)


@njit(fastmath=True)
def _step(
    state: Any, weights: Any, nearest_bids: Any, rules: Any, rate: float, soft: float
) -> None:
    """One step of Adam. `state` holds the exact weights, the gradient and its two averages."""
    exact, gradient, mean, square = state[0], state[1], state[2], state[3]
    for _ in range(_HANDS_A_STEP):
        _learn(exact, weights, gradient, nearest_bids, rules, soft)
    for row in range(ROWS):
        for unit in range(WIDTH):
            mean[row, unit] += np.float32(0.1) * (gradient[row, unit] - mean[row, unit])
            square[row, unit] += np.float32(0.002) * (gradient[row, unit] ** 2 - square[row, unit])
            # The constant keeps rare features from moving as fast as common ones, on mere noise.
            move = mean[row, unit] / (np.sqrt(square[row, unit]) + np.float32(15))
            exact[row, unit] += np.float32(rate) * (move - np.float32(0.02) * exact[row, unit])
            weights[row, unit], gradient[row, unit] = np.rint(exact[row, unit] * _SCALE), 0


@njit
def _lead_over_default(weights: Any, nearest_bids: Any, rules: Any, hands: int, seed: int) -> float:
    """Points a hand, with each played from both sides."""
    np.random.seed(seed)
    total = 0.0
    for _ in range(hands):
        table, terms = _new_hand(nearest_bids)
        total += _points(_finish(table, terms, weights, 1), terms, rules)
        total -= _points(_finish(table, terms, weights, 0), terms, rules)
    return total / (2 * hands)


def train(steps: int, resume: bool) -> None:
    state = np.zeros((4, ROWS, WIDTH), np.float32)
    state[0] = np.random.default_rng(0).normal(0, 0.04, (ROWS, WIDTH))
    if resume:
        state[0] = np.load(WEIGHTS)["weights"] / _SCALE
    weights = np.rint(state[0] * _SCALE).astype(np.int16)
    nearest = np.stack([seen_in(Game(rules).view()).nearest_bids for rules in _BIDDINGS])
    for step in range(steps + 1):
        left = 1 - step / steps
        if step % (steps // 10) == 0:
            lead = _lead_over_default(weights, nearest[:1], _RULES, 20_000, steps + step)
            print(
                f"step {step:,}: {lead:+.1f} points a hand, {time.process_time():.0f} s", flush=True
            )
        rate = 0.006 * left * min(1, step / 50)
        _step(state, weights, nearest, _RULES, rate, 0.35 + 1.2 * left**2)
    np.savez_compressed(WEIGHTS, weights=weights)


if __name__ == "__main__":
    train(int(sys.argv[1]), "--resume" in sys.argv)
