"""The generalised sequential probability ratio test, over counts of scores as in `intervals`.

The log likelihood ratio (LLR) compares the likeliest distribution of scores whose mean is worth
ELO1 with the likeliest whose mean is worth ELO0. Its bounds are ln(beta / (1 - alpha)) and
ln((1 - beta) / alpha). For example, pair counts of 379, 10170, 21828, 10640 and 343 give an LLR
of 3.126 for `--sprt 0,2`.
"""

from __future__ import annotations

import math
from typing import Literal

from referee.records.header import SprtSettings
from referee.stats.intervals import Counts, score_of, scores_in

Verdict = Literal["H0", "H1"]


class Sprt:
    """Keeps the first verdict that it reaches."""

    def __init__(self, settings: SprtSettings) -> None:
        self.settings = settings
        self.lower = math.log(settings.beta / (1 - settings.alpha))
        self.upper = math.log((1 - settings.beta) / settings.alpha)
        self.llr = 0.0
        self.verdict: Verdict | None = None

    def update(self, counts: Counts, means: tuple[float, float] | None = None) -> None:
        """Call after each sample, with all of them so far.

        `means` are the mean scores under H0 and H1, where a score is not simply a win rate.
        """
        if self.verdict is None:
            mean0, mean1 = means or (score_of(self.settings.elo0), score_of(self.settings.elo1))
            self.llr = log_likelihood_ratio(counts, mean0, mean1)
            if not self.lower < self.llr < self.upper:
                self.verdict = "H1" if self.llr > 0 else "H0"


def log_likelihood_ratio(counts: Counts, mean0: float, mean1: float) -> float:
    """The log of how much likelier the scores are with a mean of `mean1` than of `mean0`."""
    return _log_likelihood(counts, mean1) - _log_likelihood(counts, mean0)


def _log_likelihood(counts: Counts, mean: float) -> float:
    """The log likelihood of this mean, less that of the samples' own.

    The loss is the greatest sum of log(1 + tilt * (score - mean)) over the samples, for tilts that
    keep the term of every possible score from going negative. A tilt at either limit gives
    weight to a score that has not been seen, so sweeps and twins need no special case.
    """
    gaps = [(count, score - mean) for score, count in scores_in(counts)]
    # A game of hand pairs can score below 0 or above 1.
    possible = [-mean, 1 - mean, *(gap for _, gap in gaps)]
    low, high, tilt = -1 / max(possible), -1 / min(possible), 0.0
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
    return -sum(count * math.log1p(tilt * gap) for count, gap in gaps)
