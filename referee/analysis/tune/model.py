"""A Gaussian process for the Elo of a bot's options, and the choices that rest on it.

Elo is a smooth curve for each option plus a term for each pair of options. The trials of a round
share their deals and so their luck, which the model is told as a covariance.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from referee.bots.ranges import Range

Array = NDArray[np.float64]
Options = dict[str, float]

# What a fit chooses from: an option's effect in Elo, the weight of pairs, and the curves' length.
_EFFECTS = (1.0, 10.0, 30.0, 80.0, 200.0, 500.0, 1500.0, 6000.0)
_PAIRINGS = (0.01, 0.05, 0.25)
_LENGTHS = (0.15, 0.3, 0.5, 0.8)
# Far below the best, a smooth curve need only fit to within this share of the drop.
_ALLOWED_ERROR = 0.06
_CANDIDATES = 400
_STEPS = np.linspace(0, 1, 41)
_LIKELY, _CLEAR = 0.75, 2.5
"""Standard errors."""
# Twice the log of the likelihood ratio. An option without effect passes it in 1 to 3% of tunings.
_EVIDENCE = 4.0


@dataclass(frozen=True)
class Round:
    """Trials on common deals, each with its gain in Elo over the starting options."""

    options: list[Options]
    gains: list[float]
    covariance: list[list[float]]


def fewest_trials(options: int) -> int:
    """How many must have a score before one option's effect can be told from another's."""
    return 2 * options + 5


class Model:
    def __init__(
        self,
        ranges: Mapping[str, Range],
        start: Options,
        rounds: Sequence[Round],
        failed: Sequence[Options] = (),
    ) -> None:
        self._ranges, self._start = ranges, start
        self._origin = self._points([start])
        self._tried = self._points([each for one in rounds for each in one.options])
        self._failed = self._points(failed)
        self._gains = np.array([gain for one in rounds for gain in one.gains])
        self._noise = np.diag(
            1 + (_ALLOWED_ERROR * (self._gains.max(initial=0) - self._gains)) ** 2
        )
        at = 0
        for one in rounds:
            block = slice(at, at := at + len(one.gains))
            self._noise[block, block] += one.covariance
        self._shape = [80.0] * len(ranges) + [0.05, 0.5]
        self._fit()

    @property
    def has_enough_trials(self) -> bool:
        return len(self._gains) >= fewest_trials(len(self._ranges))

    def propose(self, count: int, random: np.random.Generator) -> list[Options]:
        """Evenly spread at first; then each the best of one draw from the model."""
        size = len(self._ranges)
        if len(self._gains) + len(self._failed) < 2 * size + 2:
            cells = np.array([random.permutation(count) for _ in range(size)]).T
            return list(map(self._options, (cells + random.random(cells.shape)) / count))
        shape = (_CANDIDATES, size)
        near = self._peak(range(size)) + random.normal(size=shape) * random.uniform(
            0.03, 0.3, (shape[0], 1)
        )
        points = np.where(random.random(shape) < 0.2, random.random(shape), near.clip(0, 1))
        points = np.unique(self._points(list(map(self._options, points))), axis=0)
        if (is_safe := self._is_safe(points)).any():
            points = points[is_safe]
        mean, covariance = self._predict(points)
        spread = np.linalg.cholesky(covariance + 0.01 * np.eye(len(points)))
        chosen: list[int] = []
        for _ in range(min(count, len(points))):
            # Widened, since a peak is placed by its slopes and not by its top.
            draw = mean + 2 * spread @ random.normal(size=len(points))
            draw[chosen] = -np.inf
            chosen.append(int(draw.argmax()))
        return [self._options(points[each]) for each in chosen]

    def conclude(self) -> tuple[Options, list[str]]:
        """The best options, and those that clearly mattered, most first.

        An option keeps its start unless the trials show that it has an effect, and moving it is
        likely to gain.
        """
        if not self.has_enough_trials:
            return self._start, []
        keys = list(self._ranges)
        effective = [axis for axis in range(len(keys)) if self._evidence_for(axis) > _EVIDENCE]
        peak, drops, moved = self._peak(effective), {}, []
        for axis in effective:
            unmoved = peak.copy()
            unmoved[axis] = self._origin[0, axis]
            mean, covariance = self._predict(np.vstack([peak, unmoved, self._line(peak, axis)]))
            error = np.sqrt(1 + covariance[0, 0] + covariance.diagonal() - 2 * covariance[0])
            if (drop := (mean[0] - mean - _CLEAR * error).max()) > 0:
                drops[keys[axis]] = drop
            if drop > 0 or mean[0] - mean[1] > _LIKELY * error[1]:
                moved.append(axis)
        peak = self._peak(moved)
        found = self._options(peak)
        best = {
            key: self._start[key] if peak[axis] == self._origin[0, axis] else found[key]
            for axis, key in enumerate(keys)
        }
        return best, sorted(drops, key=drops.__getitem__, reverse=True)

    def _fit(self) -> None:
        """Choose the likeliest shape, one number at a time."""
        grids = [*[_EFFECTS] * len(self._ranges), _PAIRINGS, _LENGTHS]
        for index in [*range(len(grids))] * 2:
            costs = {}
            for value in grids[index]:
                self._shape[index] = value
                # An option is presumed to matter until the trials say otherwise.
                prior = sum(math.log(each / 80) ** 2 for each in self._shape[:-2]) / 8
                costs[value] = self._deviance(self._shape) + prior
            self._shape[index] = min(costs, key=costs.__getitem__)
        self._inverse = np.linalg.inv(self._kernel(self._tried, self._tried) + self._noise)
        self._weights = self._inverse @ self._gains

    def _deviance(self, shape: Sequence[float]) -> float:
        """Minus twice the log likelihood of the trials, less a constant."""
        total = self._kernel(self._tried, self._tried, shape) + self._noise
        return float(
            self._gains @ np.linalg.solve(total, self._gains) + np.linalg.slogdet(total)[1]
        )

    def _evidence_for(self, axis: int) -> float:
        """How much worse the trials fit if this option does nothing."""
        *effects, pairing, _ = self._shape
        effects[axis] = 0
        without = min(self._deviance([*effects, pairing, length]) for length in _LENGTHS)
        return without - self._deviance(self._shape)

    def _kernel(self, left: Array, right: Array, shape: Sequence[float] = ()) -> Array:
        """The prior covariance of gains, which are 0 at the start."""
        *effects, pairing, length = shape or self._shape
        left, right = np.vstack([left, self._origin]), np.vstack([right, self._origin])
        plain, squares = np.zeros((2, len(left), len(right)))
        singles = np.zeros_like(plain)
        for axis, effect in enumerate(effects):
            curve = effect * np.exp(-0.5 * ((left[:, axis, None] - right[:, axis]) / length) ** 2)
            singles += effect * curve
            plain += curve
            squares += curve**2
        whole = singles + pairing * (plain**2 - squares) / 2
        return np.asarray(whole[:-1, :-1] - whole[:-1, -1:] - whole[-1:, :-1] + whole[-1, -1])

    def _predict(self, points: Array) -> tuple[Array, Array]:
        cross = self._kernel(points, self._tried)
        return cross @ self._weights, self._kernel(points, points) - cross @ self._inverse @ cross.T

    def _peak(self, axes: Sequence[int]) -> Array:
        """Climb from the best trial, one option at a time. The other axes keep their start."""

        def best_of(points: Array) -> Array:
            worth = self._kernel(points, self._tried) @ self._weights
            return np.asarray(points[np.where(self._is_safe(points), worth, -np.inf).argmax()])

        is_free = np.isin(range(len(self._ranges)), axes)
        peak = best_of(np.vstack([self._origin, np.where(is_free, self._tried, self._origin)]))
        for axis in [*axes] * 3:
            peak = best_of(np.vstack([peak, self._line(peak, axis)]))
        return peak

    def _line(self, through: Array, axis: int) -> Array:
        span = list(self._ranges.values())[axis]
        shares = sorted({span.share_of(span.value_at(step)) for step in _STEPS})
        points = np.tile(through, (len(shares), 1))
        points[:, axis] = shares
        return points

    def _is_safe(self, points: Array) -> NDArray[np.bool_]:
        """Whether each is nearer to a trial that worked than to any that failed.

        Once one has failed, it must also keep within the values that have worked.
        """
        worked = np.vstack([self._origin, self._tried])

        def distance(others: Array) -> Array:
            return np.asarray(((points[:, None] - others) ** 2).sum(2).min(1, initial=np.inf))

        is_safe = distance(worked) < distance(self._failed)
        low, high = worked.min(0), worked.max(0)
        is_outside = ((points < low) & (self._failed < low).any(0)) | (
            (points > high) & (self._failed > high).any(0)
        )
        return np.asarray(is_safe & ~is_outside.any(1))

    def _points(self, options: Sequence[Options]) -> Array:
        shares = [[span.share_of(one[k]) for k, span in self._ranges.items()] for one in options]
        return np.array(shares, dtype=float).reshape(len(options), len(self._ranges))

    def _options(self, point: Array) -> Options:
        return {
            k: span.value_at(x) for (k, span), x in zip(self._ranges.items(), point, strict=True)
        }
