"""The intervals and the SPRT against made-up bots whose true strength is known."""

import math
import random
from bisect import bisect
from collections import Counter
from functools import cache
from itertools import accumulate

import numpy as np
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
    truth, _ = mean_and_variance(chances)
    drawn, covered = np.random.default_rng(1).multinomial(samples, chances, runs), 0
    for counts, times in Counter(map(tuple, drawn.tolist())).items():
        _, low, high = score_interval(counts)
        covered += times * (low <= truth <= high)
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
    rng, shape, covered = np.random.default_rng(2), (runs, pairs), 0
    hands = rng.integers(5, 14, shape)
    noise = rng.normal(0, 30, shape) + 20 * (rng.exponential(1, shape) - 1)
    swings = (edge * hands + noise * hands**0.5) * (rng.random(shape) < untied)
    for run in zip(swings.tolist(), hands.tolist(), strict=True):
        points = PointsPerHand()
        for swing, length in zip(*run, strict=True):
            points.add(swing, length)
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


@pytest.mark.parametrize("size", [1, 30, 300])
@pytest.mark.parametrize(("ties", "most"), [(0, 1.12), (500, 1.07)])
def test_30_untied_pairs_speak_for_themselves_whatever_their_size(size, ties, most):
    swings, points = [*np.random.default_rng(0).normal(0, size, 30), *[0] * ties], PointsPerHand()
    for swing in swings:
        points.add(swing, 1)
    value, _, high = points.interval()
    assert 1 <= (high - value) / (1.96 * np.std(swings) / len(swings) ** 0.5) <= most


@cache
def verdict_at(settings, counts):
    """An undecided test goes by the counts alone, and many runs pass through the same ones."""
    sprt = Sprt(settings)
    sprt.update(counts)
    return sprt.verdict


def share_accepting_h1(chances, settings, runs=600):
    rng, cumulative, accepted = random.Random(3), list(accumulate(chances)), 0
    for _ in range(runs):
        verdict, counts = None, [0] * len(chances)
        while verdict is None:
            counts[bisect(cumulative, rng.random() * cumulative[-1])] += 1
            verdict = verdict_at(settings, tuple(counts))
        accepted += verdict == "H1"
    return accepted / runs


@pytest.mark.slow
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
