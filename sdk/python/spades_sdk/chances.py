"""The chance of winning a game from a score, in closed form.

The lead is taken as a random walk over the hands that are likely to be left. These functions are
plain enough for Numba, so a search and a match's statistics share them.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from spades_sdk.rules import Rules
from spades_sdk.scoring import Totals, bag_cost

# The logistic curve with this slope is the nearest to the normal distribution's.
NORMAL_SLOPE = 1.7
# The swing that wipes out a lead also puts off the end, so a lead has more hands to survive than
# the pace suggests.
_HANDS_PUT_OFF = 2


class Pace(NamedTuple):
    """An average hand, before any bag penalty. The first two are by team."""

    points: tuple[float, float]
    bags: tuple[float, float]
    squared_swing: float
    """The square of one team's points less the other's."""


def chance_of(lead: float, slope: float) -> float:
    return (1 + math.tanh(slope * lead / 2)) / 2


def final_lead(rules: Rules, pace: Pace, totals: Totals, hands_played: int) -> float:
    """The lead that North and South can expect at the end, in standard deviations."""
    left = hands_left(rules, pace, totals, hands_played)
    edge = pace.points[0] - pace.points[1]
    ns = penalties(rules, totals.bags[0], left * pace.bags[0])
    ew = penalties(rules, totals.bags[1], left * pace.bags[1])
    lead = totals.score[0] - totals.score[1] + left * edge - (ns - ew) * rules.bag_penalty
    at_risk = min(left + _HANDS_PUT_OFF, max(1, rules.max_hands - hands_played))
    return lead / math.sqrt((pace.squared_swing - edge**2) * at_risk)


def hands_left(rules: Rules, pace: Pace, totals: Totals, hands_played: int) -> float:
    """Until the first of the target, the floor and the last hand."""
    # The squared distance that one team's score wanders in a hand.
    wander = pace.squared_swing / 2
    left = float(rules.max_hands - hands_played)
    for team in range(2):
        score, speed = totals.score[team], pace.points[team] - pace.bags[team] * bag_cost(rules)
        left = min(left, hands_to_cover(rules.target - score, speed, wander))
        if rules.floor is not None:
            left = min(left, hands_to_cover(score - rules.floor, -speed, wander))
    return max(1.0, left)


def penalties(rules: Rules, bags: float, new_bags: float) -> float:
    """How many to expect, for a team that has these bags and will take about so many more."""
    rounds = (bags + new_bags + 0.5) / rules.bag_limit
    # Penalties climb a staircase: a line and a wave, which fades as the bags grow uncertain.
    fade = math.exp(-2 * (math.pi / rules.bag_limit) ** 2 * 1.5 * new_bags)
    return max(0.0, rounds - 0.5 + fade * math.sin(2 * math.pi * rounds) / math.pi)


def hands_to_cover(distance: float, speed: float, wander: float) -> float:
    """The hands after which the speed, and a little luck, have moved a score this far."""
    if distance <= 0:
        return 0.0
    luck = 0.5 * math.sqrt(wander)
    reach = luck**2 + 4 * speed * distance
    return (2 * distance / (luck + math.sqrt(reach))) ** 2 + 0.5 if reach > 0 else math.inf
