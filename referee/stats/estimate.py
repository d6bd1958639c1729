"""A match's estimate of the first team's win rate: which scores it rests on, and in what units.

With hand pairs, a game scores 1/2 plus its evidence, and the SPRT works as for whole games.
If both of its bounds are on one side of 0, the nearer moves out to allow for the model's error. If
it passes the other, the real games decide.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal

from referee.stats import intervals
from referee.stats.intervals import MODEL_ERROR, Counts, Interval, score_of
from referee.stats.sprt import Sprt
from referee.stats.totals import MatchTotals

LARGE_GAP = 100
"""The Elo beyond which hand pairs overstate a difference."""
LOPSIDED = 0.05
"""An opponent that wins or loses less than this share of its games tells little."""
# The real games overrule hand pairs from this many standard errors away: the 99.9% point.
_CONTRADICTION = 3.29

Overruled = Literal["large_gap", "contradicted"]


@dataclass(frozen=True)
class Estimate:
    counts: Counts
    par: float | None = None
    """The two bots' mean win rate against a third. A score is then 1/2 plus half their gap."""
    differing: int | None = None
    """Where the scores are those of hand pairs, how many hands ended differently."""
    overruled: Overruled | None = None
    """Why the real games were taken in place of hand pairs."""

    def win_rate(self) -> Interval:
        value, low, high = intervals.score_interval(self.counts, self.differing)
        if value is None or low is None or high is None:
            return intervals.UNKNOWN
        return Interval(*map(self._win_rate_of, (value, low, high)))

    def test(self, sprt: Sprt) -> None:
        """Bring an SPRT up to date with these scores."""
        elo0, elo1 = sprt.settings.elo0, sprt.settings.elo1
        if self.differing is not None:
            elo0, elo1 = _modelled_bounds(elo0, elo1)
        sprt.update(self.counts, (self.score_of(elo0), self.score_of(elo1)))

    def _win_rate_of(self, score: float) -> float:
        if self.par is None:
            return min(1.0, max(0.0, score))
        half_gap = score - 0.5
        if abs(half_gap) >= min(self.par, 1 - self.par):
            return float(half_gap > 0)
        # The win rate of Elo(par + half_gap) - Elo(par - half_gap).
        return 0.5 + half_gap / (self.par * (1 - self.par) + half_gap**2) / 2

    def score_of(self, elo: float) -> float:
        """The mean score that this lead stands for."""
        if self.par is None:
            return score_of(elo)
        # Nearer a sweep every lead would stand for the same score, and no test could end.
        par = min(1 - LOPSIDED, max(LOPSIDED, self.par))
        spread, edge = par * (1 - par), 2 * score_of(elo) - 1
        return 0.5 + 2 * edge * spread / (1 + math.sqrt(1 - 4 * edge**2 * spread))


def whole_games(totals: MatchTotals, overruled: Overruled | None = None) -> Estimate:
    return Estimate(totals.counts, totals.par, overruled=overruled)


def best_estimate(totals: MatchTotals) -> Estimate:
    """By hand pairs if there are any, unless the real games must speak."""
    if not totals.evidence:
        return whole_games(totals)
    paired = Estimate(totals.evidence, totals.par, totals.differing_hands)
    value, error = intervals.centre_and_error(paired.counts, paired.differing)
    real, real_error = intervals.centre_and_error(totals.counts)
    # Given deals may favour one team at the real table, so its games can only temper a gap.
    if totals.given_deals and not min(0.5, value) < real < max(0.5, value):
        return paired
    is_large = abs(value - 0.5) > paired.score_of(LARGE_GAP) - 0.5
    if is_large and abs(real - 0.5) > intervals.Z95 * real_error:
        return whole_games(totals, "large_gap")
    if abs(real - value) > _CONTRADICTION * math.hypot(error, real_error):
        return whole_games(totals, "contradicted")
    return paired


def update_sprt(sprt: Sprt, totals: MatchTotals) -> None:
    """Call after each sample. Bounds that hand pairs cannot tell apart go by the real games."""
    elo0, elo1 = _modelled_bounds(sprt.settings.elo0, sprt.settings.elo1)
    suits_hand_pairs = totals.given_deals or -LARGE_GAP <= elo0 < elo1 <= LARGE_GAP
    (best_estimate(totals) if suits_hand_pairs else whole_games(totals)).test(sprt)


def _modelled_bounds(elo0: float, elo1: float) -> tuple[float, float]:
    """An SPRT's bounds, such that overstating a gap does not favour the one further from 0."""
    return max(elo0, elo0 * (1 + MODEL_ERROR)), min(elo1, elo1 * (1 + MODEL_ERROR))
