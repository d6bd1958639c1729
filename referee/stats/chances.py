"""The chance of winning a game from a score, in closed form.

The lead is taken as a random walk over the hands that are likely to be left. How fast the teams
score, how wildly, and how safe a lead proves all start at mason's figures, and follow the games
that are shown to it.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from spades_sdk import Rules
from spades_sdk.outcome import game_outcome
from spades_sdk.scoring import Totals, bag_cost, points_by_source, settle_contract

# A hand of mason against itself. It counts as this many hands seen.
_FIRST_HANDS = 50
_FIRST_POINTS, _FIRST_BAGS, _FIRST_SWING = 32.0, 1.0, 120.0
# The logistic curve with this slope is the nearest to the normal distribution's. It weighs about
# as much as 150 games.
_FIRST_SLOPE, _FIRST_WEIGHT = 1.7, 60.0
_SLOPES = (0.8, 3.4)
# The swing that wipes out a lead also puts off the end, so a lead has more hands to survive than
# the pace suggests.
_HANDS_PUT_OFF = 2


def gains(
    rules: Rules, bids: Sequence[int], tricks: Sequence[int], blind_nils: Sequence[bool]
) -> Totals:
    """Each team's points and new bags in one hand, before any bag penalty.

    The totals cannot tell these, since a hand may go round the bag limit any number of times.
    """
    points, bags = [], []
    for team in (0, 1):
        (made, lost, _, *nils), _ = points_by_source(rules, team, bids, tricks, blind_nils, 0)
        bags.append(settle_contract(rules, team, bids, tricks)[2])
        points.append(made + lost + bags[team] + sum(nils))
    return Totals((points[0], points[1]), (bags[0], bags[1]))


class Chances:
    """The chance that team 0 wins. The teams are taken as equals, unless they are `uneven`."""

    def __init__(self, rules: Rules, *, uneven: bool = False) -> None:
        self._rules, self._uneven = rules, uneven
        self._hands = _FIRST_HANDS
        self._points = [_FIRST_POINTS * _FIRST_HANDS] * 2
        self._bags = [_FIRST_BAGS * _FIRST_HANDS] * 2
        self._squared_swings = _FIRST_SWING**2 * _FIRST_HANDS
        self._slope, self._weight = _FIRST_SLOPE, _FIRST_WEIGHT

    def learn_hand(self, gained: Totals) -> None:
        """Take in one hand's `gains`. They leave out bag penalties, as `of` foresees those."""
        points, bags = gained
        self._hands += 1
        self._squared_swings += (points[0] - points[1]) ** 2
        for team in (0, 1):
            self._points[team] += points[team] if self._uneven else sum(points) / 2
            self._bags[team] += bags[team] if self._uneven else sum(bags) / 2

    def learn_result(self, scores: Sequence[Totals], result: float) -> None:
        """Take in the totals after each hand of a game but the last, and team 0's result.

        The slope takes one step of Newton's method towards where leads hold as often as foretold.
        A lead's vote is bounded, so that the rare upset of a huge one does not outweigh the rest.
        """
        gradient = 0.0
        for played, totals in enumerate(scores, 1):
            lead = self._lead(totals, played)
            chance, vote = self._chance(lead), math.tanh(_FIRST_SLOPE * lead)
            gradient += vote * (result - chance)
            self._weight += vote * lead * chance * (1 - chance)
        self._slope = min(_SLOPES[1], max(_SLOPES[0], self._slope + gradient / self._weight))

    def of(self, totals: Totals, hands_played: int) -> float:
        """Exactly 0, 1/2 or 1 once the game is over."""
        if outcome := game_outcome(self._rules, totals.score, hands_played):
            return 0.5 if outcome.winner is None else 1.0 - outcome.winner
        return self._chance(self._lead(totals, hands_played))

    def _chance(self, lead: float) -> float:
        return (1 + math.tanh(self._slope * lead / 2)) / 2

    def _lead(self, totals: Totals, hands_played: int) -> float:
        """The lead to expect at the end, in standard deviations."""
        left = self._hands_left(totals, hands_played)
        lead = self._final_score(totals, 0, left) - self._final_score(totals, 1, left)
        edge = (self._points[0] - self._points[1]) / self._hands
        variance = self._squared_swings / self._hands - edge**2
        at_risk = min(left + _HANDS_PUT_OFF, max(1, self._rules.max_hands - hands_played))
        return lead / math.sqrt(variance * at_risk)

    def _hands_left(self, totals: Totals, hands_played: int) -> float:
        """Until the first of the target, the floor and the last hand."""
        rules = self._rules
        # The squared distance that one team's score wanders in a hand.
        wander = self._squared_swings / self._hands / 2
        left = float(rules.max_hands - hands_played)
        for team, score in enumerate(totals.score):
            pace = (self._points[team] - self._bags[team] * bag_cost(rules)) / self._hands
            left = min(left, _hands_to_cover(rules.target - score, pace, wander))
            if rules.floor is not None:
                left = min(left, _hands_to_cover(score - rules.floor, -pace, wander))
        return max(1.0, left)

    def _final_score(self, totals: Totals, team: int, left: float) -> float:
        """The team's expected score after `left` more hands."""
        limit = self._rules.bag_limit
        new_bags = left * self._bags[team] / self._hands
        rounds = (totals.bags[team] + new_bags + 0.5) / limit
        # Penalties climb a staircase: a line and a wave, which fades as the bags grow uncertain.
        fade = math.exp(-2 * (math.pi / limit) ** 2 * 1.5 * new_bags)
        penalties = max(0.0, rounds - 0.5 + fade * math.sin(2 * math.pi * rounds) / math.pi)
        points = left * self._points[team] / self._hands
        return totals.score[team] + points - penalties * self._rules.bag_penalty


def _hands_to_cover(distance: float, pace: float, wander: float) -> float:
    """The hands after which the pace, and a little luck, have moved a score this far."""
    if distance <= 0:
        return 0.0
    luck = 0.5 * math.sqrt(wander)
    reach = luck**2 + 4 * pace * distance
    return (2 * distance / (luck + math.sqrt(reach))) ** 2 + 0.5 if reach > 0 else math.inf
