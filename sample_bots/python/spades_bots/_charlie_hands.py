"""What a hand is worth, for reading the bids of others.

A holding is one suit of a hand as 13 bits, from the two up. Tables are indexed by holding.
"""

from dataclasses import replace
from functools import cache

import numpy as np

from spades_bots._charlie_masks import Floats, Ints
from spades_sdk.rules import COUNTS, Rules, bid_table, nearest

_HOLDS = np.arange(1 << 13)[:, None] >> np.arange(13) & 1
_LENGTH: Ints = _HOLDS.sum(axis=1)
_JACK, _QUEEN, _KING, _ACE = _HOLDS[:, 9:].T
_SPREAD = (_HOLDS << 3 * np.arange(13)).sum(axis=1)


def _by_length(*values: float) -> Floats:
    return np.interp(_LENGTH, range(len(values)), values)


_SIDE_TRICKS = (
    _ACE * _by_length(0, 1, 1, 1, 0.95, 0.9, 0.85, 0.7)
    + _KING * (0.8 + 0.2 * _ACE) * _by_length(0, 0.1, 0.9, 0.9, 0.8, 0.6, 0.4, 0.15)
    + _QUEEN * (0.6 + 0.2 * (_ACE + _KING)) * _by_length(0, 0, 0.05, 0.5, 0.3, 0.1, 0)
)
_TRUMP_TRICKS = np.minimum(
    _LENGTH,
    _ACE
    + _KING * _by_length(0, 0.25, 0.95)
    + _QUEEN * (_by_length(0, 0.25, 0.25, 0.65) + 0.25 * (_ACE | _KING))
    + _JACK * (0.25 + 0.2 * (_ACE + _KING + _QUEEN))
    + 0.9 * np.maximum(0, _LENGTH - 3),
)
_RUFFS = _by_length(1.7, 1.15, 0.45, 0)


def _escapes(safe_ranks: tuple[int, ...], risk: float, power: float) -> Floats:
    """The chance that a holding can duck every round. Its lowest cards decide that."""
    limits = np.array([14, *safe_ranks, *[14] * 13])[_HOLDS.cumsum(axis=1) * _HOLDS]
    excess = np.maximum(0, np.arange(2, 15) - limits)
    chance: Floats = np.maximum(0, 1 - risk * excess**power).prod(axis=1)
    return chance


_SIDE_ESCAPES = _escapes((5, 8, 10), 0.03, 1.4)
_TRUMP_ESCAPES = (
    _escapes((6, 8, 9), 0.025, 1.6) * _by_length(1, 1, 0.92, 0.75, 0.2, 0) * (1 - _ACE)
) * (1 - 0.5 * _KING)


def expected_tricks(holdings: Ints) -> Floats:
    """The first axis of `holdings` is the suit, here and below."""
    sides, spades = holdings[:3], holdings[3]
    trumps = _TRUMP_TRICKS[spades]
    ruffs = np.minimum(_RUFFS[sides].sum(axis=0), 0.75 * (_LENGTH[spades] - trumps))
    tricks: Floats = _SIDE_TRICKS[sides].sum(axis=0) + trumps + ruffs
    return tricks


def nil_chance(holdings: Ints) -> Floats:
    chance: Floats = _SIDE_ESCAPES[holdings[:3]].prod(axis=0) * _TRUMP_ESCAPES[holdings[3]]
    return chance


def likely_bids(holdings: Ints) -> Ints:
    tricks = expected_tricks(holdings)
    nil = (nil_chance(holdings) > 0.58) & (tricks < 2.5)
    return np.clip(tricks + 0.4, 1, 13).astype(np.int64) * ~nil


@cache
def nearest_bids(rules: Rules) -> Ints:
    """The legal bid, by partner's bid, spades held and the bid wanted. She overlooks the cap."""
    legal = bid_table(replace(rules, cap_team_bid=False)).legal
    return np.array([[[nearest(x or [0], bid) for bid in COUNTS] for x in row] for row in legal])


def bid_likelihood(holdings: Ints, bid: int, earlier: list[int]) -> Floats:
    """How well each hand fits a bid. Never zero, since any bot may bid anything."""
    tricks = expected_tricks(holdings)
    nil: Floats = 1 / (1 + np.exp(14 * (0.55 - nil_chance(holdings))))
    nil /= 1 + np.exp(3 * (tricks - 2.8))
    if bid == 0:
        return nil + 1e-5
    miss = tricks + 0.2 * sum(3 - (other or 1.5) for other in earlier) - 0.1 - bid
    if bid == 1:
        miss = np.maximum(miss, 0)
    fit: Floats = (1 - 0.9 * nil) * (np.exp(-2 * miss**2) + 0.02 / (1 + miss**4))
    return fit


def as_masks(holdings: Ints) -> Ints:
    clubs, diamonds, hearts = _SPREAD[holdings[:3]]
    masks: Ints = clubs | diamonds << 1 | hearts << 2 | holdings[3] << 39
    return masks
