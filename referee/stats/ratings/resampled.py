"""A tournament's ranking: the ratings of `fit_ratings`, with intervals from whole refits.

Pairings on common deals are not independent, and a sweep's error is lopsided. Counts of pairs
and a linearised error show neither, so here the deals are resampled and each draw is fitted.

There are two Bayesian bootstraps of 2,000 draws, with a fixed seed. One weights every pair by
itself, and the other weights a pair's deals alike in all pairings. The interval spans both.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from referee.stats.ratings import (
    ELO_PER_LOG_ODDS,
    UNKNOWN_MARGIN,
    Group,
    Rating,
    split_into_groups,
)
from referee.stats.ratings.fit import SCORES, Floats

RESAMPLES = 2000
# More runs of deals than this are resampled in blocks, which bounds time and memory.
_MOST_BLOCKS = 512


class Placing(NamedTuple):
    name: str
    rating: Rating
    lead: Rating | None
    """Over the next in the ranking, if games connect the two."""


def rank_on_common_deals(
    players: Iterable[str], scores: Mapping[tuple[str, str], bytes], resamples: int = RESAMPLES
) -> list[Placing]:
    """The bots' placings, best first, with a mean rating of 0. Each pairing is given once.

    Byte `p` of its scores is what its first player made of pair `p`, in quarters. Any
    greater byte is a pair without a result.
    """
    names = sorted(players)
    quarters = {}
    for (first, second), given in scores.items():
        row = np.frombuffer(given, dtype=np.uint8)
        flipped = np.where(row <= 4, 4 - row, row)
        quarters[min(first, second), max(first, second)] = row if first < second else flipped
    counts = {key: np.bincount(row, minlength=5)[:5].tolist() for key, row in quarters.items()}
    ranking: list[Placing] = []
    for number, group in enumerate(split_into_groups(names, counts)):
        members = [names[member] for member in group.members]
        if len(members) == 1:
            unknown = Rating(0.0, -UNKNOWN_MARGIN, UNKNOWN_MARGIN, False)
            ranking.append(Placing(members[0], unknown, None))
            continue
        ends = zip(group.graph.first, group.graph.second, strict=True)
        rows = [quarters[members[first], members[second]].tobytes() for first, second in ends]
        values, draws = _resample(group, rows, resamples)
        order = np.argsort(-values.round(3), kind="stable").tolist()
        for this, below in zip(order, [*order[1:], None], strict=True):
            lead = None
            if below is not None:
                lead = _rating(values[this] - values[below], draws[..., this] - draws[..., below])
            rating = _rating(values[this], draws[..., this], connected=number == 0)
            ranking.append(Placing(members[this], rating, lead))
    return ranking


def counts_by_block(rows: Sequence[bytes]) -> Floats:
    """Counts of pairs by run of deals, pairing and score."""
    blocks = min(max(map(len, rows)), _MOST_BLOCKS)
    by_block = np.zeros((blocks, len(rows), len(SCORES)))
    for pairing, row in enumerate(rows):
        scores = np.frombuffer(row, dtype=np.uint8)
        cells = (np.arange(len(row)) % blocks * len(SCORES) + scores)[scores <= 4]
        by_block[:, pairing] = np.bincount(cells, minlength=blocks * 5).reshape(blocks, 5)
    return by_block


def _resample(group: Group, rows: Sequence[bytes], resamples: int) -> tuple[Floats, Floats]:
    """The ratings, and two Bayesian bootstraps of them: by pair, and by deal across pairings."""
    random = np.random.default_rng(0)
    strengths, imaginary = group.graph.fit(group.counts)
    shape = (resamples, *group.counts.shape)
    by_block = counts_by_block(rows)
    drawn_imaginary = random.standard_gamma(imaginary, shape)
    by_pair = random.standard_gamma(group.counts, shape)
    by_deal = np.tensordot(random.standard_exponential((resamples, len(by_block))), by_block, 1)
    start = np.tile(strengths, (resamples, 1))
    draws = [group.graph.maximise(real + drawn_imaginary, start) for real in (by_pair, by_deal)]
    return ELO_PER_LOG_ODDS * strengths, ELO_PER_LOG_ODDS * np.array(draws)


def _rating(value: float, draws: Floats, *, connected: bool = True) -> Rating:
    """Spans both bootstraps: the one by deal has too little to go on when deals are few."""
    lows, highs = np.quantile(draws, [0.025, 0.975], axis=-1)
    margin = 0 if connected else UNKNOWN_MARGIN
    low, high = min(value, lows.min()) - margin, max(value, highs.max()) + margin
    return Rating(float(value), float(low), float(high), connected)
