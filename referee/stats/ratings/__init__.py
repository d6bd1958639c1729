"""Bradley-Terry ratings on the Elo scale, with 95% intervals.

Results are counts of pairs: how often the first player scored 0, 1/4, 1/2, 3/4 and 1.
Nothing depends on the order of players or results, or on who is named first in a pairing.

Firth's correction gives each pairing up to half a pair won and half a pair lost, by its leverage.
An interval uses the variance of one Newton step under resampling, stretched on the side where a
near sweep leaves the likelihood flat. With an anchor, it is that of the difference from the anchor.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from referee.stats.ratings.fit import (
    IMAGINARY_PAIRS,
    SCORES,
    Floats,
    Graph,
    Indices,
    add_expected_pairs,
    connected_groups,
    expected_score,
    skewed_margins,
)

ELO_PER_LOG_ODDS = 400 / math.log(10)
UNKNOWN_MARGIN = 1000.0
"""Added to each side of an interval when no games tie a player to the scale."""

Player = TypeVar("Player", bound=str | int)


class Rating(NamedTuple):
    value: float
    low: float
    high: float
    connected: bool = True
    """Whether games tie it to the anchor or, without one, to the largest group of players."""


class Group(NamedTuple):
    """Players that games connect, as places in the sorted players, and their pairings."""

    members: Indices
    graph: Graph
    counts: Floats


def fit_ratings(
    players: Iterable[Player],
    results: Mapping[tuple[Player, Player], Sequence[int]],
    anchor: tuple[Player, float] | None = None,
) -> dict[Player, Rating]:
    """Rate the players, and any others that the results name, from independent pairs.

    The anchor's rating is given, so it alone has an interval of no width. Without an anchor
    the mean is 0. Results for `(a, b)` and `(b, a)` add up; those for `(a, a)` say nothing.
    """
    named = {*players, *(player for pairing in results for player in pairing)}
    if anchor:
        named.add(anchor[0])
    everyone = sorted(named)
    fixed, base = (everyone.index(anchor[0]), anchor[1]) if anchor else (-1, 0.0)
    ratings = {}
    for number, (members, graph, counts) in enumerate(split_into_groups(everyone, results)):
        origin = members.tolist().index(fixed) if fixed in members else None
        connected = origin is not None if anchor else number == 0 and graph.size > 1
        strengths, margins = np.zeros(1), np.zeros((2, 1))
        if graph.size > 1:
            strengths, imaginary = graph.fit(counts)
            margins = graph.margins(counts + imaginary, strengths, origin)
        zero = 0 if origin is None else strengths[origin]
        values = base + ELO_PER_LOG_ODDS * (strengths - zero)
        below, above = ELO_PER_LOG_ODDS * margins + (0 if connected else UNKNOWN_MARGIN)
        rows = np.column_stack([values, values - below, values + above]).tolist()
        for member, (value, low, high) in zip(members, rows, strict=True):
            ratings[everyone[member]] = Rating(value, low, high, connected)
    return ratings


def rate_against(results: Iterable[tuple[float, Sequence[int]]], unrated: float = 0.0) -> Rating:
    """Rate one player from `(opponent's rating, counts)`, taking those ratings as exact.

    Without any games the rating is `unrated`, with a wide interval.
    """
    played = sorted((rating, tuple(counts)) for rating, counts in results if any(counts))
    if not played:
        return Rating(unrated, unrated - UNKNOWN_MARGIN, unrated + UNKNOWN_MARGIN, False)
    opponents = np.array([rating for rating, _ in played]) / ELO_PER_LOG_ODDS
    real = np.array([counts for _, counts in played], dtype=float)
    low, high = opponents[0] - 30, opponents[-1] + 30
    while high - low > 1e-9:
        strength = (low + high) / 2
        expected = expected_score(strength - opponents)
        weights = real.sum(axis=1) * expected * (1 - expected) + 1e-300
        counts = real + add_expected_pairs(
            np.outer(weights / weights.sum(), IMAGINARY_PAIRS), expected
        )
        residuals = SCORES - expected[:, None]
        low, high = (strength, high) if (counts * residuals).sum() > 0 else (low, strength)
    weights = counts.sum(axis=1) * expected * (1 - expected) + 1e-10
    variance = (counts * residuals**2).sum() / weights.sum() ** 2
    skew = weights @ (2 * expected - 1) / weights.sum()
    below, above = (ELO_PER_LOG_ODDS * skewed_margins(variance, skew)).tolist()
    value = ELO_PER_LOG_ODDS * float(strength)
    return Rating(value, value - below, value + above)


def split_into_groups(
    players: Sequence[Player], results: Mapping[tuple[Player, Player], Sequence[int]]
) -> Iterator[Group]:
    """The connected groups, largest first. Pairings are sorted, each once, earlier player first."""
    size, place = len(players), {player: index for index, player in enumerate(players)}
    first = np.array([place[player] for player, _ in results], dtype=np.intp)
    second = np.array([place[player] for _, player in results], dtype=np.intp)
    given = np.array(list(results.values()), dtype=float).reshape(len(results), len(SCORES))
    given = np.where((first < second)[:, None], given, given[:, ::-1])
    telling = (first != second) & given.any(axis=1)
    codes = np.minimum(first, second) * size + np.maximum(first, second)
    codes, rows = np.unique(codes[telling], return_inverse=True)
    counts = np.zeros((len(codes), len(SCORES)))
    np.add.at(counts, rows, given[telling])
    first, second = np.divmod(codes, max(size, 1))
    groups = connected_groups(size, first, second)
    group_of = np.zeros(size, dtype=np.intp)
    for number, members in enumerate(groups):
        group_of[members] = number
    pairing_group = group_of[first]
    for number, members in enumerate(groups):
        inside = np.flatnonzero(pairing_group == number)
        ends = np.searchsorted(members, first[inside]), np.searchsorted(members, second[inside])
        yield Group(members, Graph(len(members), *ends), counts[inside])
