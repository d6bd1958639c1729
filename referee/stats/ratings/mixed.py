"""A mixed tournament's ratings: each bot's alone, and what each partnership gains on its members'.

The teams are the players of an ordinary Bradley-Terry fit, so nothing is assumed of how partners
add up. Every figure is then a fixed weighting of the teams' strengths. The ratings are those whose
means best fit the teams of two different bots, and a team's gain is its strength less that mean.
A bot's team with itself has no weight in any rating, so a private convention cannot raise one.

Refitting hundreds of teams for every draw of a bootstrap would take minutes, so the error is
linearised. An interval is the wider of two: with every pair independent, and with each run of
deals as one piece of evidence across the lineups.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations_with_replacement, pairwise
from statistics import NormalDist
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from referee.game.schedule import Lineup
from referee.stats.ratings import ELO_PER_LOG_ODDS, UNKNOWN_MARGIN, Rating
from referee.stats.ratings.fit import SCORES, Z95, Floats, Graph, expected_score, skewed_margins
from referee.stats.ratings.resampled import Placing, counts_by_block

FEWEST_FOR_GAINS = 4
"""Of three bots, two that suit each other look just like a third that suits itself."""

FALSE_FINDINGS = 0.025
"""The chance of naming any team by luck: among those of one bot, and among those of two."""

# In Elo, what is likely before any game: of a rating, a gain beside itself, and one beside another.
# These hold a team in place that has not played or was swept, and count towards the intervals.
_RATING_SPREAD, _OWN_SPREAD, _SHARED_SPREAD = 1000, 400, 150

Team = tuple[str, str]
"""In alphabetical order."""
Flags = NDArray[np.bool_]
Verdict = Literal["better", "worse"]


class Partnership(NamedTuple):
    bots: Team
    gain: Rating | None
    """Its Elo less the mean of its members' ratings, if the games can tell."""
    verdict: Verdict | None


def teams_in(lineup: Lineup) -> tuple[Team, Team]:
    north, east, south, west = lineup
    return (min(north, south), max(north, south)), (min(east, west), max(east, west))


def rank_mixed(
    bots: Iterable[str], scores: Mapping[Lineup, bytes]
) -> tuple[list[Placing], list[Partnership]]:
    """The bots' placings, best first with a mean of 0, and every partnership.

    `scores` are as for `rank_on_common_deals`. No two teams meet twice.
    """
    names = sorted(bots)
    teams: list[Team] = list(combinations_with_replacement(names, 2))
    shares = np.array([[team.count(name) / 2 for name in names] for team in teams])
    played = {teams_in(lineup): row for lineup, row in sorted(scores.items()) if row}
    fit = _Fit(teams, shares, played) if played else None
    if fit is None or not fit.rates_everyone:
        unknown = Rating(0.0, -UNKNOWN_MARGIN, UNKNOWN_MARGIN, False)
        placings = [Placing(name, unknown, None) for name in names]
        return placings, [Partnership(team, None, None) for team in teams]
    weights = _rating_weights(shares)
    ratings = fit.estimates(weights - weights.mean(axis=0))
    order = sorted(range(len(names)), key=lambda bot: -round(ratings[bot].value, 3))
    leads = fit.estimates(np.array([weights[a] - weights[b] for a, b in pairwise(order)]))
    placings = [
        Placing(names[bot], ratings[bot], lead)
        for bot, lead in zip(order, [*leads, None], strict=True)
    ]
    known = {team for meeting in played for team in meeting if len(names) >= FEWEST_FOR_GAINS}
    gains = fit.estimates(_gain_weights(shares))
    verdicts = _verdicts(fit, shares) if known else {}
    return placings, [
        Partnership(team, gains[at], verdicts.get(at))
        if team in known
        else Partnership(team, None, None)
        for at, team in enumerate(teams)
    ]


def _is_own(shares: Floats) -> Flags:
    """For each team, whether it is a bot beside itself."""
    return np.asarray(shares.max(axis=1) == 1)


def _rating_weights(shares: Floats, aside: Sequence[int] = ()) -> Floats:
    """For each bot, the weight of each team's strength in its rating."""
    fitted = np.where(_is_own(shares)[:, None], 0, shares)
    fitted[list(aside)] = 0
    return np.linalg.pinv(fitted)


def _gain_weights(
    shares: Floats, aside: Sequence[int] = (), of: Flags | slice = slice(None)
) -> Floats:
    """The same for each team's gain."""
    return np.asarray(np.eye(len(shares))[of] - shares[of] @ _rating_weights(shares, aside))


def _verdicts(fit: _Fit, shares: Floats) -> dict[int, Verdict]:
    """The teams whose gains neither luck nor another team's gain explains.

    Two bots that suit each other raise both their ratings, which all their other teams then fall
    short of. So the clearest team is set aside from the ratings, and the rest are judged again.
    A bot's gain beside itself must also stay clear without any one team, clear or not.
    """
    own = _is_own(shares)
    chances = FALSE_FINDINGS / np.where(own, own.sum(), (~own).sum())
    z = np.array([NormalDist().inv_cdf(1 - chance / 2) for chance in chances])
    first = fit.clearness(_gain_weights(shares), z)
    clearness = abs(first)
    for team in np.flatnonzero(~own).tolist():
        without = fit.clearness(_gain_weights(shares, [team], own), z[own])
        clearness[own] = np.minimum(clearness[own], without * np.sign(first[own]))
    aside: list[int] = []
    named = np.zeros(len(shares), dtype=bool)
    while len(aside) < own.sum() and (most := clearness[~own & ~named].max(initial=0)) > 1:
        # Of four bots, two teams with no bot in common always have the same gain.
        tied = np.flatnonzero(~own & ~named & np.isclose(clearness, most)).tolist()
        named[tied] = True
        again = [fit.clearness(_gain_weights(shares, [*aside, team]), z) for team in tied]
        clearness = np.min([clearness, *(each * np.sign(first) for each in again)], axis=0)
        aside.append(tied[0])
    found = np.flatnonzero(named | (own & (clearness > 1))).tolist()
    return {team: "better" if first[team] > 0 else "worse" for team in found}


class _Fit:
    """The teams' strengths, and the error of any weighting of them."""

    def __init__(
        self, teams: Sequence[Team], shares: Floats, played: Mapping[tuple[Team, Team], bytes]
    ) -> None:
        place = {team: at for at, team in enumerate(teams)}
        first, second = np.array([[place[team] for team in meeting] for meeting in played]).T
        own = _is_own(shares)
        spreads = np.where(own, _OWN_SPREAD, _SHARED_SPREAD)
        covariance = _RATING_SPREAD**2 * shares @ shares.T + np.diag(spreads**2)
        self._prior = np.linalg.inv(covariance) * ELO_PER_LOG_ODDS**2
        self._graph = Graph(len(teams), first, second, self._prior)

        by_block = counts_by_block(list(played.values()))
        counts = by_block.sum(axis=0)
        self._strengths, imaginary = self._graph.fit(counts)
        counts += imaginary
        expected = expected_score(self._graph.leads(self._strengths))
        residuals = SCORES - expected[:, None]
        self._response = self._graph.response(counts, self._strengths)
        self._scatter = (counts * residuals**2).sum(axis=1)
        self._information = counts.sum(axis=1) * expected * (1 - expected)
        self._tilt = self._information * (2 * expected - 1)
        self._pairs = by_block.sum(axis=2)
        surplus = (by_block * residuals).sum(axis=2)
        self._surplus = surplus - self._pairs * surplus.sum(axis=0) / self._pairs.sum(axis=0)

        # The games must fix every difference in rating, whatever each bot gains from itself.
        effects = np.column_stack([shares, np.eye(len(teams))[:, own]])
        design, bots = effects[first] - effects[second], shares.shape[1]
        rank = np.linalg.matrix_rank(design) - np.linalg.matrix_rank(design[:, bots:])
        self.rates_everyone = rank == bots - 1 and len(by_block) > 1

    def estimates(self, weights: Floats) -> list[Rating]:
        values = weights @ self._strengths
        below, above = self._margins(weights, np.array(Z95))
        rows = ELO_PER_LOG_ODDS * np.column_stack([values, values - below, values + above])
        return [Rating(value, low, high) for value, low, high in rows.tolist()]

    def clearness(self, weights: Floats, z: Floats) -> Floats:
        """Each value over its margin towards 0, at `z` standard errors."""
        values = weights @ self._strengths
        below, above = self._margins(weights, z)
        return np.asarray(values / (np.where(values > 0, below, above) + 1e-9))

    def _margins(self, weights: Floats, z: Floats) -> Floats:
        response = weights @ self._response
        influence = self._graph.leads(response)
        squared = influence**2
        unseen = (response @ self._prior * response).sum(axis=1)
        by_pair = z**2 * (squared @ self._scatter + unseen)
        # Fewer runs of deals bear on a figure whose lineups are behind the others.
        bearing = squared @ self._pairs.T + 1e-100
        freedom = (bearing.sum(axis=1) ** 2 / (bearing**2).sum(axis=1) - 1).clip(min=1)
        scatter = ((influence @ self._surplus.T) ** 2).sum(axis=1) * (freedom + 1) / freedom
        by_deal = _student(z, freedom) ** 2 * scatter + z**2 * unseen
        skew = influence**3 @ self._tilt / ((squared @ self._information + unseen) ** 2 + 1e-100)
        return skewed_margins(np.maximum(by_pair, by_deal).clip(min=0) / Z95**2, skew)


def _student(z: Floats, freedom: Floats) -> Floats:
    """The point of Student's t with the same tail as `z`, by Wallace's approximation."""
    stretched = z * (8 * freedom + 3) / (8 * freedom + 1)
    return np.asarray(np.sqrt(freedom * np.expm1(stretched**2 / freedom)))
