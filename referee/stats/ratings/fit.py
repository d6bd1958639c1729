"""The arithmetic of Bradley-Terry: strengths in log odds, for players that games connect."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

SCORES = np.linspace(0, 1, 5)
IMAGINARY_PAIRS = np.array([0.5, 0, 0, 0, 0.5])
"""By score, what a pairing of leverage 1 is given: Firth's correction."""

Z95 = 1.959964
_LEVERAGE_ROUNDS = 3
_MAX_STEPS = 200
_TOLERANCE = 1e-6
_LEAST_WEIGHT = 1e-10


def expected_score(lead: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(lead / 2)


def add_expected_pairs(imaginary: Floats, expected: Floats) -> Floats:
    """The imaginary pairs, and as many again that are won or lost just as the fit expects.

    Those move no rating. They keep near twins, whose pairs are nearly all tied, from seeming
    better known than they are.
    """
    extra = np.zeros_like(imaginary)
    extra[:, 0], extra[:, -1] = 1 - expected, expected
    return np.asarray(imaginary + extra * imaginary.sum(axis=1, keepdims=True))


def skewed_margins(variance: Floats, skew: Floats) -> Floats:
    """The 95% margins below and above. Near a sweep the likelihood is flat on the far side."""
    margin = Z95 * np.sqrt(variance)
    stretch = np.array([-skew, skew]) * margin / 3
    return np.asarray(margin * np.exp(stretch.clip(0, 1)))


@dataclass(frozen=True)
class Graph:
    """Who met whom. Strengths and counts may have a leading axis, for many fits at once."""

    size: int
    first: Indices
    second: Indices
    prior: Floats | None = None
    """The precision of a normal prior on the strengths. With one, games need not connect all."""

    def fit(self, counts: Floats) -> tuple[Floats, Floats]:
        """Strengths of mean 0, and the imaginary pairs to add when resampling."""
        strengths = np.zeros(self.size)
        for _ in range(_LEVERAGE_ROUNDS):
            weights, inverse = (
                self._information(strengths, counts),
                self.response(counts, strengths),
            )
            own = inverse.diagonal()
            spread = own[self.first] + own[self.second] - 2 * inverse[self.first, self.second]
            imaginary = np.outer(weights * spread, IMAGINARY_PAIRS)
            strengths = self.maximise(counts + imaginary, strengths)
        return strengths, add_expected_pairs(imaginary, expected_score(self.leads(strengths)))

    def maximise(self, counts: Floats, strengths: Floats) -> Floats:
        """Newton's method from the given strengths, damped so that every step is a gain."""
        pairs, points = counts.sum(axis=-1), counts @ SCORES
        for _ in range(_MAX_STEPS):
            expected = expected_score(self.leads(strengths))
            surplus = self._antisymmetric(points - pairs * expected).sum(axis=-1, keepdims=True)
            if self.prior is not None:
                surplus -= self.prior @ strengths[..., None]
            hessian = self._hessian(pairs * expected * (1 - expected) + _LEAST_WEIGHT)
            step = np.linalg.solve(hessian, surplus)[..., 0]
            longest = np.abs(self.leads(step)).max(axis=-1, keepdims=True) + 1e-12
            strengths = strengths + step * np.log1p(longest) / longest
            # A few resamples of a sweep run far out, where no interval reads them.
            if np.mean(longest < _TOLERANCE) > 0.995:
                break
        return np.asarray(strengths - strengths.mean(axis=-1, keepdims=True))

    def margins(self, counts: Floats, strengths: Floats, origin: int | None) -> Floats:
        """Below and above each strength less the origin's (or the mean), were pairs resampled.

        One Newton step is linear in the resampled counts, so its variance needs no draws.
        """
        expected = expected_score(self.leads(strengths))
        weights = self._information(strengths, counts)
        response = self.response(counts, strengths)
        response = response - (response.mean(axis=0) if origin is None else response[origin])

        def spread(pairing_weights: Floats) -> Floats:
            return np.asarray((response @ self._laplacian(pairing_weights) * response).sum(axis=1))

        variance = spread((counts * (SCORES - expected[:, None]) ** 2).sum(axis=1))
        # The likelihood's third derivative, along the line on which each rating is least sure.
        tilt = self._antisymmetric(weights * (2 * expected - 1))
        third = response**3 @ tilt.sum(axis=1) + 3 * (response**2 * (response @ tilt)).sum(axis=1)
        return skewed_margins(variance.clip(min=0), third / (spread(weights) ** 2 + 1e-100))

    def response(self, counts: Floats, strengths: Floats) -> Floats:
        """How far each strength moves for a point more of each player's."""
        return np.asarray(np.linalg.inv(self._hessian(self._information(strengths, counts))))

    def leads(self, strengths: Floats) -> Floats:
        return strengths[..., self.first] - strengths[..., self.second]

    def _information(self, strengths: Floats, counts: Floats) -> Floats:
        expected = expected_score(self.leads(strengths))
        return np.asarray(counts.sum(axis=-1) * expected * (1 - expected) + _LEAST_WEIGHT)

    def _hessian(self, weights: Floats) -> Floats:
        # Only differences matter. The constant pins the mean, and makes this invertible.
        return self._laplacian(weights) + (1 / self.size if self.prior is None else self.prior)

    def _laplacian(self, weights: Floats) -> Floats:
        matrix = -np.abs(self._antisymmetric(weights))
        players = np.arange(self.size)
        matrix[..., players, players] = -matrix.sum(axis=-1)
        return matrix

    def _antisymmetric(self, values: Floats) -> Floats:
        matrix = np.zeros((*values.shape[:-1], self.size, self.size))
        matrix[..., self.first, self.second] = values
        matrix[..., self.second, self.first] = -values
        return matrix


def connected_groups(size: int, first: Indices, second: Indices) -> list[Indices]:
    """The sets of players that games connect, largest first."""
    labels = np.arange(size)
    while np.any(labels[first] != labels[second]):
        np.minimum.at(labels, first, labels[second])
        np.minimum.at(labels, second, labels[first])
        labels = labels[labels]
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    return sorted(groups, key=len, reverse=True)
