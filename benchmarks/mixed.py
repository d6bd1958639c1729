"""Whether a mixed tournament's intervals and findings keep their word, in simulated fields."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import combinations, pairwise
from pathlib import Path
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from referee.game.mixed import mixed_lineups
from referee.game.schedule import Lineup
from referee.stats.ratings import Rating
from referee.stats.ratings.mixed import Team, rank_mixed, teams_in

SEED = 2000
RUNS = {4: 400, 8: 200, 20: 40}


class Field(NamedTuple):
    """In Elo, except for the two shares."""

    spread: float = 100
    hopeless: float = 0
    """How far the last bot is behind."""
    private: float = 0
    """What the first bot gains beside itself."""
    shared: float = 0
    """What the second and the third gain together."""
    tied: float = 0.5
    """Of the pairs that can be tied."""
    suited: float = 0.3
    """Of a pair's luck, the share that is how its deals suit each bot, in every lineup alike."""


FIELDS = {
    "plain": Field(),
    "near twins": Field(spread=10, tied=0.9, suited=0.8),
    "one hopeless": Field(spread=150, hopeless=800),
    "private convention": Field(private=200),
    "shared convention": Field(shared=200),
}


@cache
def schedule_of(size: int) -> tuple[list[str], tuple[Lineup, ...]]:
    names = [f"bot{number:02}" for number in range(size)]
    return names, mixed_lineups(names)


def draw_strengths(random: Generator, names: list[str], field: Field) -> dict[Team, float]:
    alone = dict(zip(names, random.normal(0, field.spread, len(names)).tolist(), strict=True))
    alone[names[-1]] -= field.hopeless
    strengths = {(a, b): (alone[a] + alone[b]) / 2 for a in names for b in names if a <= b}
    strengths[names[0], names[0]] += field.private
    strengths[names[1], names[2]] += field.shared
    return strengths


def draw_scores(
    random: Generator,
    lineups: Iterable[Lineup],
    strengths: dict[Team, float],
    pairs: int,
    field: Field,
) -> dict[Lineup, bytes]:
    suits = {a: random.normal(size=pairs) for a, b in strengths if a == b}
    scores = {}
    for lineup in lineups:
        ours, theirs = teams_in(lineup)
        mean = 1 / (1 + 10 ** ((strengths[theirs] - strengths[ours]) / 400))
        level = field.tied * min(mean, 1 - mean)
        common = sum(map(suits.__getitem__, ours)) - sum(map(suits.__getitem__, theirs))
        common /= sum(count**2 for count in Counter(lineup).values()) ** 0.5
        luck = field.suited**0.5 * common + (1 - field.suited) ** 0.5 * random.normal(size=pairs)
        steps = [NormalDist().inv_cdf(1 - mean + side * level) for side in (-1, 1)]
        scores[lineup] = (2 * np.searchsorted(steps, luck)).astype(np.uint8).tobytes()
    return scores


def true_ratings(names: list[str], strengths: dict[Team, float]) -> dict[str, float]:
    """By least squares over the teams of two different bots, on the scale of `strengths`."""
    teams = list(combinations(names, 2))
    mean = sum(strengths[team] for team in teams) / len(teams)
    above = {name: sum(strengths[t] - mean for t in teams if name in t) for name in names}
    return {name: mean + 2 * above[name] / (len(names) - 2) for name in names}


def simulate(size: int, games: int, field: Field, runs: int, seed: int) -> dict[str, float]:
    """The share of each kind of interval that covers, and of the runs with each kind of finding."""
    names, lineups = schedule_of(size)
    random = np.random.default_rng([seed, size, games])
    seen: dict[str, list[bool]] = {}

    def note(kind: str, estimate: Rating | None, truth: float) -> None:
        assert estimate
        seen.setdefault(kind, []).append(estimate.low <= truth <= estimate.high)

    for _ in range(runs):
        strengths = draw_strengths(random, names, field)
        scores = draw_scores(random, lineups, strengths, games // 2, field)
        placings, partnerships = rank_mixed(names, scores)
        truth = true_ratings(names, strengths)
        for placing in placings:
            note("ratings", placing.rating, truth[placing.name] - sum(truth.values()) / size)
        for this, below in pairwise(placings):
            note("leads", this.lead, truth[this.name] - truth[below.name])
        for (a, b), gain, _ in partnerships:
            note("own" if a == b else "shared", gain, strengths[a, b] - (truth[a] + truth[b]) / 2)
        planted = [(names[0], names[0])] * bool(field.private)
        if field.shared:  # Of four bots, the other two are named with them.
            planted += [(names[1], names[2])] + [(names[0], names[3])] * (size == 4)
        named = {(each.bots, each.verdict) for each in partnerships if each.verdict}
        right = {(team, "better") for team in planted}
        seen.setdefault("false", []).append(bool(named - right))
        if right:
            seen.setdefault("found", []).append(right <= named)
    return {kind: float(np.mean(each)) for kind, each in seen.items()}


def report(_folder: Path, seed: int = SEED) -> None:
    for size, runs in RUNS.items():
        for games in (10, 40, 100, 1000):
            for name, field in FIELDS.items():
                shares = simulate(size, games, field, runs, seed)
                figures = "  ".join(f"{kind} {share:.1%}" for kind, share in shares.items())
                print(f"{size:2} bots {games:4} games  {name:18}  {figures}", flush=True)
