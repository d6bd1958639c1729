"""The generalised sequential probability ratio test, over counts of scores as in `intervals`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Literal

from referee.records.header import SprtSettings
from referee.stats.intervals import score_of

Verdict = Literal["H0", "H1"]


class Sprt:
    """Keeps the first verdict that it reaches."""

    def __init__(self, settings: SprtSettings) -> None:
        self.settings = settings
        self.lower = math.log(settings.beta / (1 - settings.alpha))
        self.upper = math.log((1 - settings.beta) / settings.alpha)
        self.llr = 0.0
        self.verdict: Verdict | None = None

    def update(self, counts: Sequence[int]) -> None:
        """Call after each sample, with all of them so far."""
        if self.verdict is None:
            self.llr = log_likelihood_ratio(counts, self.settings.elo0, self.settings.elo1)
            if not self.lower < self.llr < self.upper:
                self.verdict = "H1" if self.llr > 0 else "H0"


def log_likelihood_ratio(counts: Sequence[int], elo0: float, elo1: float) -> float:
    """The log of how much likelier the scores are at a lead of `elo1` than at one of `elo0`."""
    return _misfit(counts, score_of(elo0)) - _misfit(counts, score_of(elo1))


def _misfit(counts: Sequence[int], mean: float) -> float:
    """The log likelihood that is lost by requiring this mean.

    That is the greatest sum of log(1 + tilt * (score - mean)) over the samples, for tilts that
    keep the term of every possible score from going negative. A tilt at either limit gives
    weight to a score that has not been seen, so sweeps and twins need no special case.
    """
    top = len(counts) - 1
    gaps = [(count, step / top - mean) for step, count in enumerate(counts) if count]
    low, high, tilt = -1 / (1 - mean), 1 / mean, 0.0
    # Newton's method on a concave function, halving the bracket whenever a step leaves it.
    for _ in range(100):
        slope = bend = 0.0
        for count, gap in gaps:
            ratio = gap / (1 + tilt * gap)
            slope += count * ratio
            bend += count * ratio * ratio
        low, high = (tilt, high) if slope > 0 else (low, tilt)
        if slope * slope <= 1e-14 * bend or high - low < 1e-10:
            break
        tilt += slope / bend
        if not low < tilt < high:
            tilt = (low + high) / 2
    return sum(count * math.log1p(tilt * gap) for count, gap in gaps)
