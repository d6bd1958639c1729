"""The chance of winning a game from a score, for the bots of one match.

How fast the teams score, how wildly, and how safe a lead proves all start at mason's figures, and
follow the games that are shown to it.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from spades_sdk import Rules
from spades_sdk.chances import NORMAL_SLOPE, Pace, chance_of, final_lead
from spades_sdk.outcome import game_outcome
from spades_sdk.scoring import Totals

# A hand of mason against itself. It counts as this many hands seen.
_FIRST_HANDS = 50
_FIRST_POINTS, _FIRST_BAGS, _FIRST_SWING = 32.0, 1.0, 120.0
# The first slope weighs about as much as 150 games.
_FIRST_WEIGHT = 60.0
_SLOPES = (0.8, 3.4)


class Chances:
    """The chance that team 0 wins. The teams are taken as equals, unless they are `uneven`."""

    def __init__(self, rules: Rules, *, uneven: bool = False) -> None:
        self._rules, self._uneven = rules, uneven
        self._hands = _FIRST_HANDS
        self._points = [_FIRST_POINTS * _FIRST_HANDS] * 2
        self._bags = [_FIRST_BAGS * _FIRST_HANDS] * 2
        self._squared_swings = _FIRST_SWING**2 * _FIRST_HANDS
        self._slope, self._weight = NORMAL_SLOPE, _FIRST_WEIGHT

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
            chance, vote = chance_of(lead, self._slope), math.tanh(NORMAL_SLOPE * lead)
            gradient += vote * (result - chance)
            self._weight += vote * lead * chance * (1 - chance)
        self._slope = min(_SLOPES[1], max(_SLOPES[0], self._slope + gradient / self._weight))

    def of(self, totals: Totals, hands_played: int) -> float:
        """Exactly 0, 1/2 or 1 once the game is over."""
        if outcome := game_outcome(self._rules, totals.score, hands_played):
            return 0.5 if outcome.winner is None else 1.0 - outcome.winner
        return chance_of(self._lead(totals, hands_played), self._slope)

    def _lead(self, totals: Totals, hands_played: int) -> float:
        (ns, ew), (ns_bags, ew_bags), n = self._points, self._bags, self._hands
        pace = Pace((ns / n, ew / n), (ns_bags / n, ew_bags / n), self._squared_swings / n)
        return final_lead(self._rules, pace, totals, hands_played)
