"""Fit `spades_sdk/search/model.npz`: how players bid, and what their cards give away.

    python -m scripts.train_search bids RECORD...
    python -m scripts.train_search clues RECORD...

Run them in that order, on records of several bots, so that the model leans on no one's habits.
The shipped model has 130 games of ace against himself, 110 against charlie and 120 against mason,
all at low effort, with 200 of mason against the starter and 60 against random.
"""

from __future__ import annotations

import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import spades_sdk
from referee.records.reader import RecordReader
from spades_sdk import Card, Rules, View
from spades_sdk.deals import Deal
from spades_sdk.hand import Hand, dealer_of
from spades_sdk.moves import apply_move
from spades_sdk.pbn import parse_deal
from spades_sdk.scoring import Totals
from spades_sdk.spelling import SEATS

MODEL = Path(spades_sdk.__file__).with_name("search") / "model.npz"
# As in spades_sdk.search, which cannot be imported until there is a model.
_STEPS, _USUAL_BID, _NIL_AS_BID, _CLUES = 8, 3.1, 1.5, 11 * 540
_CARELESS = "random"
_VIEWS_A_STEP, _STEPS_OF_FIT, _DEALS_A_VIEW, _SHRINKAGE = 400, 700, 24, 6e-5

_HOLDS = np.arange(1 << 13)[:, None] >> np.arange(13) & 1
_LENGTH = _HOLDS.sum(axis=1)


def _hands(records: list[Path]) -> Iterator[tuple[Deal, int, list[Any], list[Any], str]]:
    """Each finished hand's deal, dealer, bids in turn, bots in that turn, and cards."""
    for record in records:
        with RecordReader(record) as reader:
            for game in reader:
                for number, hand in enumerate(game["hands"]):
                    order = [SEATS[(dealer_of(number) + step) % 4] for step in range(1, 5)]
                    if "score" in hand:
                        bids, bots = (
                            [each[s] for s in order] for each in (hand["bids"], game["seats"])
                        )
                        yield parse_deal(hand["deal"]), dealer_of(number), bids, bots, hand["plays"]


def _one_hot(index: Any, size: int) -> Any:
    return np.eye(size, dtype=np.float32)[index]


def _fit(tables: list[Any], holdings: Any, extra: Any, target: Any, is_logistic: bool) -> Any:
    """Ridge regression on the sum of the suits' features: the tables, other weights and the fit."""
    side, spades = tables
    features = np.hstack([side[holdings[:, :3]].sum(axis=1), spades[holdings[:, 3]], extra])
    weights, ridge = (
        np.zeros(features.shape[1]),
        np.eye(features.shape[1]) * (0.3 if is_logistic else 3),
    )
    for _ in range(12 if is_logistic else 1):
        guess, slope = features @ weights, np.ones(len(target))
        if is_logistic:
            guess = 1 / (1 + np.exp(-guess))
            slope = guess * (1 - guess)
        curvature = (features.T * slope.astype(np.float32)) @ features + ridge
        weights += np.linalg.solve(curvature, features.T @ (target - guess) - ridge @ weights)
    first, second, rest = np.split(weights, np.cumsum([side.shape[1], spades.shape[1]]))
    return np.stack([side @ first, spades @ second]), rest, features @ weights


def fit_bids(records: list[Path]) -> dict[str, Any]:
    rows = []
    for deal, dealer, bids, bots, _ in _hands(records):
        numbers = [bid if isinstance(bid, int) else 0 for bid in bids]
        for place, spelt in enumerate(bids):
            mask = sum(1 << card for card in deal[(dealer + 1 + place) % 4])
            spare = sum(_USUAL_BID - (each or _NIL_AS_BID) for each in numbers[:place])
            beside_nil = place >= 2 and numbers[place - 2] == 0
            if spelt != "blind_nil":
                suits = [mask >> 16 * suit + 2 & 0x1FFF for suit in range(4)]
                rows.append((*suits, numbers[place], spare, beside_nil, bots[place] != _CARELESS))
    table = np.array(rows)
    holdings, bid, room = table[:, :4].astype(int), table[:, 4], table[:, 5]
    is_careful = table[:, 7] > 0

    honours, length = _HOLDS[:, 9:] @ 2 ** np.arange(4), np.minimum(_LENGTH, 7)
    plain = np.hstack([10 * _HOLDS[:, 7:], 10 * _LENGTH[:, None], np.full((1 << 13, 1), 10)])
    by_kind = np.hstack([_one_hot(16 * length + honours, 128), plain], dtype=np.float32)
    shapes = 4 * length[holdings[:, 3:]] + np.minimum(_LENGTH[holdings[:, :3]], 3)
    extra = np.hstack([_one_hot(shapes, 32).sum(axis=1), room[:, None]], dtype=np.float32)
    kept = is_careful & (bid > 0)
    tricks, rest, fitted = _fit([by_kind] * 2, holdings[kept], extra[kept], bid[kept], False)
    ruffs = rest[:32].reshape(8, 4)[np.minimum(np.arange(14), 7)][:, np.minimum(np.arange(14), 3)]

    misses = np.rint(_STEPS * (bid[kept] + 13 - np.maximum(fitted, 1))).astype(int)
    seen = np.convolve(np.bincount(misses, minlength=26 * _STEPS), [1, 2, 3, 2, 1], "same")
    far = 1 / (1 + (np.arange(26 * _STEPS) / _STEPS - 13) ** 4 / 4)

    # The lowest cards of a suit decide a nil.
    nth = _HOLDS.cumsum(axis=1) * _HOLDS
    steps = [(nth == n).cumsum(axis=1)[:, :-1] < (_LENGTH[:, None] >= n) for n in range(1, 5)]
    by_low_cards = np.hstack([*steps, _HOLDS[:, 9:], _one_hot(length, 8)], dtype=np.float32)
    kept = is_careful & (table[:, 6] == 0)
    constant = np.full((kept.sum(), 1), 10, np.float32)
    logits, rest_of_nil, _ = _fit(
        [by_low_cards] * 2, holdings[kept], constant, bid[kept] == 0, True
    )
    logits[1] += 10 * rest_of_nil[0]
    return {
        "tricks": tricks.astype(np.float16),
        "ruffs": ruffs.astype(np.float16),
        "yielding": rest[-1].round(4),
        "misses": (seen / seen.max() + 0.02 * far).astype(np.float32),
        "nil_odds": np.exp(logits.clip(-16, 16).round(1)).astype(np.float32),
        "clue_odds": np.ones(_CLUES, np.float16),
    }


def fit_clues(records: list[Path]) -> dict[str, Any]:
    """Each clue's odds move until sampled deals show it as often as the true ones."""
    import numba

    from spades_sdk.search.clues import clues_in
    from spades_sdk.search.sampling import draw, terms_of
    from spades_sdk.search.seen import seen_in

    @numba.njit
    def add_gradient(seen: Any, terms: Any, truth: Any, deals: Any, gradient: Any) -> None:
        for seat, cards, index in clues_in(seen, terms)[1]:
            gradient[index] += (truth[seat] & cards != 0) - (deals[:, seat] & cards != 0).mean()

    hands, rng, rules = list(_hands(records)), random.Random(1), Rules()
    logs, squares, terms = np.zeros(_CLUES), np.full(_CLUES, 0.5), terms_of(rules)
    for _ in range(_STEPS_OF_FIT):
        gradient, odds = np.zeros(_CLUES), np.exp(logs).astype(np.float32)
        for deal, dealer, bids, _, plays in rng.sample(hands, _VIEWS_A_STEP // 4):
            hand = Hand(rules, 0, dealer, deal, [0] * 60, Totals())
            for bid in bids:
                apply_move(hand, bid)
            stops = rng.sample(range(4, 44), 4)
            for number, card in enumerate(plays.split()[: max(stops) + 1]):
                if number in stops:
                    seen = seen_in(View(hand.facts(), rules, {}))
                    truth = np.array([sum(1 << c for c in held) for held in hand.position.holdings])
                    deals = draw(seen, terms, odds, rng.getrandbits(32), _DEALS_A_VIEW)
                    add_gradient(seen, terms, truth, deals, gradient)
                hand.apply(Card.parse(card))
        gradient -= _SHRINKAGE * _VIEWS_A_STEP * logs
        squares += gradient**2
        logs = (logs + 0.35 * gradient / np.sqrt(squares)).clip(-3.5, 3.5)
    return dict(np.load(MODEL)) | {"clue_odds": np.exp(logs).astype(np.float16)}


if __name__ == "__main__":
    stage, *paths = sys.argv[1:]
    np.savez_compressed(MODEL, **{"bids": fit_bids, "clues": fit_clues}[stage]([*map(Path, paths)]))
