"""The rate of exchange between points and the chance of winning, at one score.

Each coach has its own idea of how safe a lead is, so the rate is the coach's: it is asked to bid
one average hand from a larger lead and from a smaller one.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Self

from referee.seats.estimates import Estimate
from referee.stats.chances import Chances
from spades_sdk import DECK, Game
from spades_sdk.game import game_from
from spades_sdk.hand import Hand
from spades_sdk.moves import pass_offer
from spades_sdk.scoring import Totals

# Each seat has one ace, one king, and so on.
_EVEN_DEAL = tuple(bytes(DECK[seat::4]) for seat in range(4))
_SHIFT = 80
# A point's own worth, about a twentieth of its rate at the start of a game. Where the game is
# decided and the rate is next to nothing, this takes over, and a loss is in plain points.
_POINT = 1e-4


def probes(hand: Hand) -> list[Game]:
    """North's first bid from this hand's score, with the other team set back, and then his own."""
    (ns, ew), bags = hand.before
    games = [
        game_from(Hand(hand.rules, hand.number, 3, _EVEN_DEAL, hand.seeds, Totals(score, bags)))
        for score in ((ns, ew - _SHIFT), (ns - _SHIFT, ew))
    ]
    for game in games:
        pass_offer(game)
    return games


class Exchange(NamedTuple):
    rate: float
    """The chance that one point of lead buys in this hand."""

    @classmethod
    def at(cls, hand: Hand, wins: Sequence[float | None]) -> Self:
        """From the coach's chance at each of the `probes`, or else from the referee's own."""
        ahead, behind = wins
        if ahead is None or behind is None:
            chances = Chances(hand.rules)
            ahead, behind = (chances.of(game.totals, hand.number) for game in probes(hand))
        return cls(max(0.0, ahead - behind) / (2 * _SHIFT))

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
