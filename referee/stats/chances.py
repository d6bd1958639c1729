"""The chance of winning a game from a score, in closed form.

The lead is taken as a random walk over the hands that are likely to be left. How fast the teams
score, and how wildly, starts at mason's pace and follows the games that are shown to it.
"""

from __future__ import annotations

import math

from spades_sdk import Rules
from spades_sdk.rules import game_outcome
from spades_sdk.scoring import Totals, bag_cost

# A hand of mason against itself. It counts as this many hands seen.
_FIRST_HANDS = 50
_FIRST_POINTS, _FIRST_BAGS, _FIRST_SWING = 32.0, 1.0, 120.0
# The logistic curve with this slope is the nearest to the normal distribution's.
_SLOPE = 1.7


def gains(rules: Rules, before: Totals, after: Totals) -> Totals:
    """Each team's points and new bags in one hand, before any bag penalty."""
    points, bags = [], []
    for team in (0, 1):
        penalties = after.bags[team] < before.bags[team]
        bags.append(after.bags[team] - before.bags[team] + penalties * rules.bag_limit)
        points.append(after.score[team] - before.score[team] + penalties * rules.bag_penalty)
    return Totals((points[0], points[1]), (bags[0], bags[1]))


class Chances:
    """The chance that team 0 wins. The teams are taken as equals, unless they are `uneven`."""

    def __init__(self, rules: Rules, *, uneven: bool = False) -> None:
        self._rules, self._uneven = rules, uneven
        self._hands = _FIRST_HANDS
        self._points = [_FIRST_POINTS * _FIRST_HANDS] * 2
        self._bags = [_FIRST_BAGS * _FIRST_HANDS] * 2
        self._squared_swings = _FIRST_SWING**2 * _FIRST_HANDS

    def learn(self, before: Totals, after: Totals) -> None:
        """Take in one hand. Bag penalties are left out of its points, as `of` foresees them."""
        points, bags = gains(self._rules, before, after)
        self._hands += 1
        self._squared_swings += (points[0] - points[1]) ** 2
        for team in (0, 1):
            self._points[team] += points[team] if self._uneven else sum(points) / 2
            self._bags[team] += bags[team] if self._uneven else sum(bags) / 2

    def of(self, totals: Totals, hands_played: int) -> float:
        """Exactly 0, 1/2 or 1 once the game is over."""
        if outcome := game_outcome(self._rules, totals.score, hands_played):
            return 0.5 if outcome.winner is None else 1.0 - outcome.winner
        left = self._hands_left(totals, hands_played)
        lead = self._final_score(totals, 0, left) - self._final_score(totals, 1, left)
        edge = (self._points[0] - self._points[1]) / self._hands
        variance = self._squared_swings / self._hands - edge**2
        return (1 + math.tanh(_SLOPE / 2 * lead / math.sqrt(variance * left))) / 2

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
