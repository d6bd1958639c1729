"""95% intervals for a team's score, its Elo and its points per hand.

A sample is one independent result: a duplicate pair, or a game where there are no pairs.
`counts` says how many samples had each of the evenly spaced scores from 0 to 1: five numbers
for pairs (0, 1/4, 1/2, 3/4, 1) and three for single games (lost, drawn, won). Scores that
are spaced otherwise, as those of hand pairs are, come as a mapping from score to count.

Games won and lost have Agresti and Coull's interval. With 1.92 lost and 1.92 won samples added, let
m, v and n be the samples' mean, variance and number. The standard error is e = sqrt(v / (n - 2)),
the interval is m +- 1.96 e, and the chance of being better is the normal distribution at
(m - 1/2) / e. The score that is shown has no added samples. Elo's bounds are the score's,
converted.

Swings of any size, which are points or the scores of hand pairs, have Student's interval around
their own mean, widened by `_margin`. Points per hand is the change in a team's lead in worth (score
less bags * bag_penalty / bag_limit), averaged over both tables.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

Z95 = 1.959963984540054

Counts = Sequence[float] | Mapping[float, float]

# Imaginary samples, half of them lost and half won, as in the Agresti-Coull interval. They
# stand for the upsets that a short or one-sided run has not shown yet.
_PADDING = Z95**2
# The swing to allow for before any has been seen: in points, and in a game's score.
_FIRST_POINTS, _FIRST_SCORE = 100.0, 0.5
# Up to the first count of either, a run is too short to show how large its swings get. From the
# second of both, they speak for themselves.
_DIFFERING_HANDS, _UNTIED_SAMPLES = (25, 30), (3, 7)
# A heavy tail is then allowed for as this many more swings, up to a limit on the margin's growth.
_TAIL_SWINGS, _MOST_WIDENING = 16, 1.18
MODEL_ERROR = 0.15
"""The share by which hand pairs may overstate a gap that comes of very large swings."""
_T95 = {1: 12.7062, 2: 4.3027, 3: 3.1824, 4: 2.7764}


class Interval(NamedTuple):
    """`None` stands for a number that does not exist."""

    value: float | None
    low: float | None
    high: float | None


UNKNOWN = Interval(None, None, None)


def elo_of(score: float | None) -> float | None:
    """The logistic Elo difference with this expected score. 0 and 1 have none."""
    if score is None or not 0 < score < 1:
        return None
    return 400 * math.log10(score / (1 - score))


def score_of(elo: float) -> float:
    return 1 / (1 + math.pow(10, -elo / 400))


def scores_in(counts: Counts) -> list[tuple[float, float]]:
    """Each score that has been seen, with its count."""
    if isinstance(counts, Mapping):
        return [(score, count) for score, count in counts.items() if count]
    return [(step / (len(counts) - 1), count) for step, count in enumerate(counts) if count]


def mean_and_variance(counts: Counts) -> tuple[float, float]:
    """The mean and the variance of one sample's score. There must be a sample."""
    return _moments(scores_in(counts))[1:]


def _moments(scores: Sequence[tuple[float, float]]) -> tuple[float, float, float]:
    """The number of samples, their mean and their variance."""
    total = sum(count for _, count in scores)
    mean = sum(count * score for score, count in scores) / total
    return total, mean, sum(count * (score - mean) ** 2 for score, count in scores) / total


def score_interval(counts: Counts, differing: float | None = None) -> Interval:
    """The share of the games won, with a draw as half. See `centre_and_error` for `differing`."""
    if not scores_in(counts):
        return UNKNOWN
    value, _ = mean_and_variance(counts)
    centre, error = centre_and_error(counts, differing)
    low, high = max(0.0, centre - Z95 * error), min(1.0, centre + Z95 * error)
    return Interval(value, min(low, value), max(high, value))


def elo_interval(win_rate: Interval) -> Interval:
    return Interval(*map(elo_of, win_rate))


def chance_better(counts: Counts, differing: float | None = None) -> float:
    """That the true score is over a half. It passes 97.5% just as the interval clears a half."""
    centre, error = centre_and_error(counts, differing)
    return math.erfc((0.5 - centre) / error / math.sqrt(2)) / 2


def samples_to_decide(counts: Counts, differing: float | None = None) -> int | None:
    """How many more samples like these would take the interval clear of a half, if any would."""
    scores = scores_in(counts)
    total = sum(count for _, count in scores)
    if not total or mean_and_variance(counts)[0] == 0.5:
        return None

    def is_clear(more: int) -> bool:
        growth = 1 + more / total
        grown = {score: count * growth for score, count in scores}
        centre, error = centre_and_error(grown, differing and differing * growth)
        return abs(centre - 0.5) > Z95 * error

    too_few, enough = -1, 0
    while not is_clear(enough):
        too_few, enough = enough, 2 * enough + 1
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        too_few, enough = (too_few, middle) if is_clear(middle) else (middle, enough)
    return enough


def centre_and_error(counts: Counts, differing: float | None = None) -> tuple[float, float]:
    """The middle of the interval, and the standard error that its width stands for.

    For the scores of hand pairs, give the number of hands whose two tables ended `differing`.
    """
    scores = scores_in(counts)
    if differing is None:
        total, mean, variance = _moments([(0, _PADDING / 2), *scores, (1, _PADDING / 2)])
        # Two fewer keeps the coverage up over a handful of samples, and soon stops mattering.
        return mean, math.sqrt(variance / (total - 2))
    total, mean, variance = _moments(scores)
    untied = sum(count for score, count in scores if score != 0.5)
    bias = MODEL_ERROR * (mean - 0.5) * total
    margin = _margin(total * variance, total, untied, differing, _FIRST_SCORE, bias)
    return mean, margin / total / Z95


def _margin(
    scatter: float, samples: float, untied: float, differing: float, first: float, bias: float = 0
) -> float:
    """The 95% margin of a sum of samples, most of which may be ties and a few of them large.

    `scatter` is the sum of their squared distances from the mean. A short run may have missed the
    swings that matter, so it is raised by 3.84 more, whose size is that of those seen and a `first`
    one. As the run shows its own swings, that gives way to a share of `scatter` itself.
    `differing` is 0 unless single hands were compared, whose swings have the heavier tail. A
    `bias` that the sum may have is allowed for within the same limit.
    """
    t = _student_95(max(1, round(samples) - 1))
    early = t * math.sqrt(scatter + _PADDING * (scatter + first**2) / (untied + 1))
    if scatter < 1e-12:
        return early
    tail = _TAIL_SWINGS if differing else _PADDING
    widened = math.hypot(t * math.sqrt(1 + tail / (untied or 1)), bias / math.sqrt(scatter))
    widened = min(widened, _MOST_WIDENING * Z95)
    # In a handful of samples, Student's own margin is beyond the limit.
    late = max(widened, t * math.sqrt(samples / max(1, samples - 1))) * math.sqrt(scatter)
    hands = max(differing, untied)
    shown = min(_progress(hands, *_DIFFERING_HANDS), _progress(untied, *_UNTIED_SAMPLES))
    return early + shown * (late - early)


def _progress(count: float, start: int, end: int) -> float:
    return min(1.0, max(0.0, (count - start) / (end - start)))


@dataclass
class PointsPerHand:
    """Running sums for points over hands, with errors clustered by sample."""

    samples: int = 0
    untied: int = 0
    hands: int = 0
    points: float = 0.0
    _hands_squared: int = 0
    _points_squared: float = 0.0
    _products: float = 0.0

    def add(self, points: float, hands: int) -> None:
        if hands:
            self.samples += 1
            self.untied += points != 0
            self.hands += hands
            self.points += points
            self._hands_squared += hands * hands
            self._points_squared += points * points
            self._products += points * hands

    @property
    def scatter(self) -> float:
        """The sum of the samples' squared distances from the average for their hands."""
        rate = self.points / (self.hands or 1)
        scatter = self._points_squared - 2 * rate * self._products + rate**2 * self._hands_squared
        return max(0.0, scatter)

    def interval(self, differing: int = 0) -> Interval:
        """Where single hands were compared, give the number that ended `differing`."""
        if not self.samples:
            return UNKNOWN
        value = self.points / self.hands
        if self.samples == 1:
            return Interval(value, None, None)
        margin = _margin(self.scatter, self.samples, self.untied, differing, _FIRST_POINTS)
        margin /= self.hands
        return Interval(value, value - margin, value + margin)


def _student_95(freedom: int) -> float:
    """The 97.5% point of Student's t: a series in 1/freedom, within 0.01 past the table."""
    z = Z95
    first, second = (z**3 + z) / 4, (5 * z**5 + 16 * z**3 + 3 * z) / 96
    third = (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384
    return _T95.get(freedom, z + first / freedom + second / freedom**2 + third / freedom**3)
