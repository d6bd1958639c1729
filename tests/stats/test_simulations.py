"""The intervals and the SPRT against made-up bots whose true strength is known."""

import math
import random
from collections import Counter
from itertools import accumulate

import pytest

from referee.records.header import SprtSettings
from referee.stats.intervals import PointsPerHand, elo_of, mean_and_variance, score_interval
from referee.stats.sprt import Sprt

# The chances of a pair's score being 0, 1/4, 1/2, 3/4 and 1, or of a game's being 0, 1/2 and 1.
ORDINARY = {
    "level": (0.15, 0, 0.7, 0, 0.15),
    "ahead": (0.1, 0, 0.6, 0, 0.3),
    "with draws": (0.05, 0.2, 0.4, 0.25, 0.1),
    "single games": (0.42, 0.02, 0.56),
}
EXTREME = {
    "near twins": (0.01, 0, 0.98, 0, 0.01),
    "a twin with a rare bug": (0.03, 0, 0.97, 0, 0),
    "near sweep": (0, 0, 0.03, 0, 0.97),
    "near sweep with upsets": (0.01, 0, 0.01, 0, 0.98),
    "nearly swept": (0.8, 0, 0.19, 0, 0.01),
    "near sweep of single games": (0.02, 0, 0.98),
}
SPREADS = ORDINARY | EXTREME


def score_coverage(chances, samples, runs=2500):
    rng, (truth, _) = random.Random(1), mean_and_variance(chances)
    steps, covered = range(len(chances)), 0
    for _ in range(runs):
        drawn = Counter(rng.choices(steps, chances, k=samples))
        _, low, high = score_interval([drawn[step] for step in steps])
        covered += low <= truth <= high
    return covered / runs


@pytest.mark.parametrize("samples", [1, 3, 10, 50, 200])
@pytest.mark.parametrize("name", SPREADS)
def test_the_score_interval_covers(name, samples):
    assert score_coverage(SPREADS[name], samples) >= 0.93


@pytest.mark.parametrize("name", [*ORDINARY, "near twins", "nearly swept"])
def test_the_score_interval_is_tight_once_100_samples_are_untied(name):
    chances = SPREADS[name]
    samples = math.ceil(100 / (1 - chances[len(chances) // 2]))
    assert 0.93 <= score_coverage(chances, samples, runs=2000) <= 0.97


def points_coverage(untied, edge, pairs, runs=1500):
    """A share of the pairs swing by skewed amounts, and longer pairs swing further."""
    rng, covered = random.Random(2), 0
    for _ in range(runs):
        points = PointsPerHand()
        for _ in range(pairs):
            hands = rng.randint(5, 13)
            noise = rng.gauss(0, 30) + 20 * (rng.expovariate(1) - 1)
            points.add((edge * hands + noise * hands**0.5) * (rng.random() < untied), hands)
        _, low, high = points.interval()
        covered += low <= untied * edge <= high
    return covered / runs


@pytest.mark.parametrize("pairs", [2, 5, 30])
@pytest.mark.parametrize(("untied", "edge"), [(1, 0), (1, 60), (0.05, 0), (0.05, -12)])
def test_the_points_interval_covers(untied, edge, pairs):
    assert points_coverage(untied, edge, pairs) >= 0.93


@pytest.mark.parametrize(("untied", "edge"), [(1, 3), (0.3, -12)])
def test_the_points_interval_is_tight_once_100_pairs_are_untied(untied, edge):
    assert 0.93 <= points_coverage(untied, edge, round(100 / untied)) <= 0.97


def share_accepting_h1(chances, settings, runs=600):
    rng, cumulative, accepted = random.Random(3), list(accumulate(chances)), 0
    for _ in range(runs):
        sprt, counts = Sprt(settings), [0] * len(chances)
        while sprt.verdict is None:
            counts[rng.choices(range(len(chances)), cum_weights=cumulative)[0]] += 1
            sprt.update(counts)
        accepted += sprt.verdict == "H1"
    return accepted / runs


@pytest.mark.parametrize(
    ("h0", "h1", "alpha", "beta"),
    [
        ((0.15, 0, 0.7, 0, 0.15), (0.1, 0, 0.65, 0, 0.25), 0.05, 0.05),
        ((0.01, 0, 0.98, 0, 0.01), (0, 0, 0.92, 0, 0.08), 0.05, 0.05),
        ((0.1, 0.1, 0.4, 0.4, 0), (0, 0.1, 0.5, 0.3, 0.1), 0.02, 0.2),
        ((0.5, 0, 0.5), (0.35, 0, 0.65), 0.05, 0.05),
    ],
)
def test_the_sprt_keeps_its_error_rates(h0, h1, alpha, beta):
    elo0, elo1 = (elo_of(mean_and_variance(chances)[0]) for chances in (h0, h1))
    settings = SprtSettings(elo0, elo1, alpha, beta)

    def allowed(rate):
        return rate + 2 * math.sqrt(rate * (1 - rate) / 600)

    assert share_accepting_h1(h0, settings) <= allowed(alpha)
    assert 1 - share_accepting_h1(h1, settings) <= allowed(beta)
