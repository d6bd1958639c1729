"""The evidence in a game whose every hand was also played at a second table."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeVar, cast

from referee.records.lines import (
    GameLine,
    HandLine,
    TableLine,
    bids_and_tricks,
    totals_after,
)
from referee.stats.chances import Chances
from spades_sdk import Rules
from spades_sdk.outcome import game_outcome
from spades_sdk.scoring import Totals, gains, lead_in_worth

Ending = Totals | int
"""The totals after a hand, or the team that forfeited in it."""
E = TypeVar("E", bound=Ending)


class HandPair(NamedTuple):
    """How one hand ended at each table, from the same score and bags."""

    real: Ending
    second: Ending
    gained: Totals | None = None
    """The real hand's `gains`, if it was finished."""


class Evidence(NamedTuple):
    """Half of how much better a side did at the real table than the same seats at the second."""

    wins: float
    """In the chance of winning. With swapped teams, its mean is the side's win rate less 1/2."""
    points: float
    """In the lead in worth, over the `hands` that both tables finished."""
    hands: int


class HandPairScorer:
    """Scores a match's games in turn, each by what only the earlier ones have taught it."""

    def __init__(self, rules: Rules, *, same_opponent: bool = False) -> None:
        """With `same_opponent`, the side meets one bot at both tables, of whatever strength."""
        self._chances = Chances(rules, uneven=same_opponent)
        self._rules = rules

    def score(self, game: Sequence[HandPair], side: int) -> Evidence:
        """The evidence for a side: 0 is North and South. It must not be the `same_opponent`."""
        if side:
            game = [HandPair(turned(a), turned(b), gain and turned(gain)) for a, b, gain in game]
        wins, points, hands = 0.0, 0.0, 0
        for played, (real, second, _) in enumerate(game, 1):
            wins += self.credit(real, second, played)
            if isinstance(real, Totals) and isinstance(second, Totals):
                points += lead_in_worth(self._rules, real) - lead_in_worth(self._rules, second)
                hands += 1
        self._learn(game)
        return Evidence(wins / 2, points / 2, hands)

    def credit(self, real: Ending, second: Ending, played: int) -> float:
        """How much likelier North and South are to win after one ending than after the other."""
        return 0.0 if real == second else self._chance(real, played) - self._chance(second, played)

    def _learn(self, game: Sequence[HandPair]) -> None:
        last = game[-1].real if game else None
        if isinstance(last, Totals) and game_outcome(self._rules, last.score, len(game)):
            scores = [pair.real for pair in game[:-1] if isinstance(pair.real, Totals)]
            self._chances.learn_result(scores, self._chances.of(last, len(game)))
        for pair in game:
            if pair.gained:
                self._chances.learn_hand(pair.gained)

    def _chance(self, ending: Ending, played: int) -> float:
        return self._chances.of(ending, played) if isinstance(ending, Totals) else float(ending)


def hand_pairs_of(line: GameLine, rules: Rules) -> tuple[HandPair, ...]:
    """A recorded game's hands at both tables."""
    gained = [gains_of(hand, rules) if "score" in hand else None for hand in line["hands"]]
    return tuple(map(HandPair, _endings(line), _endings(line["second_table"]), gained))


def gains_of(hand: HandLine, rules: Rules) -> Totals:
    """The `gains` of a finished hand."""
    return gains(rules, *bids_and_tricks(hand))


def _endings(table: TableLine) -> list[Ending]:
    forfeiters = {fault["hand"]: int(fault["seat"] in "EW") for fault in table["faults"]}
    return [
        totals_after(hand) if "score" in hand else forfeiters[number]
        for number, hand in enumerate(table["hands"])
    ]


def turned(ending: E) -> E:
    """The ending with the teams' numbers exchanged."""
    if isinstance(ending, Totals):
        return cast(E, Totals(ending.score[::-1], ending.bags[::-1]))
    return cast(E, 1 - ending)
