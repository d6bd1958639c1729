"""The rate of exchange between points and the chance of winning, at one score."""

from __future__ import annotations

from referee.seats.estimates import Estimate
from referee.stats.chances import Chances
from spades_sdk.hand import Hand
from spades_sdk.scoring import Totals

# What a team scores in a usual hand, and the swings over which the rate is taken.
_USUAL_POINTS, _SWINGS = 40, (60, 180)
# A point's own worth, a tenth of its rate at the start of a game. Where the game is decided and
# the rate is next to nothing, this takes over, and a loss is in plain points.
_POINT = 1e-4


class Exchange:
    def __init__(self, hand: Hand) -> None:
        chances, ((ns, ew), bags) = Chances(hand.rules), hand.before

        def after(swing: int) -> float:
            score = ns + _USUAL_POINTS + swing // 2, ew + _USUAL_POINTS - swing // 2
            return chances.of(Totals(score, bags), hand.number + 1)

        gained = sum(after(swing) - after(-swing) for swing in _SWINGS)
        self.rate = max(0.0, gained) / (2 * sum(_SWINGS))
        """The chance that one point of lead buys in this hand."""

    def gap(self, better: Estimate, worse: Estimate) -> float:
        """In points, from whichever figures the coach gave for both."""
        points, win = _less(better.points, worse.points), _less(better.win, worse.win)
        if win is None:
            return points or 0.0
        return (win + _POINT * (points or 0.0)) / (self.rate + _POINT)

    def chance_gap(self, better: Estimate, worse: Estimate) -> float:
        win = _less(better.win, worse.win)
        return self.rate * self.gap(better, worse) if win is None else win


def _less(first: float | None, second: float | None) -> float | None:
    return None if first is None or second is None else first - second
