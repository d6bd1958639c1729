"""A bot's losses summed by habit, and the habits that neither chance nor taste explains."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from referee.analysis.diff.verdicts import direction, widening_for
from referee.analysis.review.habits_named import HABITS, bidding_habit, playing_habit
from referee.analysis.review.judgements import Judgement
from referee.analysis.review.situations import bids_at, plays_at
from referee.records.header import Header
from referee.records.lines import GameLine
from referee.records.rerun import Rerun, deal_sequence
from referee.stats.intervals import Z95, Interval, PointsPerHand
from spades_sdk import Card, Game
from spades_sdk.moves import Bid
from spades_sdk.spelling import SEATS

# Less than this, a hand or each time, may be only the coach's taste.
_LEAST_A_HAND, _LEAST_A_TIME = 1.0, 2.0
# Imaginary samples without the habit, so that a few that happen to be alike prove nothing.
_CLEAN_SAMPLES = 2
# The hands of a game share a score, and so any error that the coach makes about it. They count
# as one sample, unless half of a habit's games have a sure mistake, and at least this many.
_GAMES_WITH_MISTAKES = 4

_Sample = tuple[int, int]
"""A run of deals and a side. A tournament gives a bot the same cards in each of its matches."""


@dataclass
class _Cases:
    by_game: defaultdict[_Sample, float] = field(default_factory=lambda: defaultdict(float))
    by_hand: defaultdict[tuple[_Sample, int], float] = field(
        default_factory=lambda: defaultdict(float)
    )
    games_with_mistakes: set[_Sample] = field(default_factory=set)
    times: int = 0
    worst: tuple[bool, float, int, int, int] = False, -math.inf, 0, 0, 0
    """Whether it is a sure mistake, its loss, and its game, hand and decision."""

    def add(self, sample: _Sample, game: int, judged: Judgement) -> None:
        self.by_game[sample] += judged.loss
        self.by_hand[sample, judged.hand] += judged.loss
        if judged.is_mistake:
            self.games_with_mistakes.add(sample)
        self.times += 1
        case = judged.is_mistake, judged.loss, game, judged.hand, judged.decision
        self.worst = max(case, self.worst)


class BotHabits:
    def __init__(self) -> None:
        self.hands: Counter[_Sample] = Counter()
        self.cases: defaultdict[str, _Cases] = defaultdict(_Cases)

    def named(self) -> list[dict[str, Any]]:
        """Luck has a chance only with a habit that would be named if it never gained (Tarone)."""
        chances = sum(self._recurs(cases, 1, abs) for cases in self.cases.values())
        found = [
            self._json(key)
            for key, cases in self.cases.items()
            if self._recurs(cases, chances, float) and direction(self._interval(cases))
        ]
        return sorted(found, key=lambda habit: (-habit["loss_per_hand"]["value"], habit["key"]))

    def _recurs(self, cases: _Cases, chances: int, read: Callable[[float], float]) -> bool:
        hands, losses = self.hands.total(), [*map(read, cases.by_game.values())]
        evidence = _evidence(losses, len(+self.hands))
        if len(cases.games_with_mistakes) >= max(_GAMES_WITH_MISTAKES, len(losses) / 2):
            evidence = max(evidence, _evidence([*map(read, cases.by_hand.values())], hands))
        least = max(_LEAST_A_HAND * hands, _LEAST_A_TIME * cases.times)
        return sum(losses) >= least and evidence > Z95 * widening_for(chances)

    def _interval(self, cases: _Cases) -> Interval:
        points = PointsPerHand()
        for sample, hands in self.hands.items():
            points.add(cases.by_game.get(sample, 0.0), hands)
        return points.interval()

    def _json(self, key: str) -> dict[str, Any]:
        cases, (words, advice) = self.cases[key], HABITS[key]
        *_, game, hand, decision = cases.worst
        return {
            "key": key,
            "habit": words,
            "advice": advice,
            "loss_per_hand": self._interval(cases)._asdict(),
            "times": cases.times,
            "hands": self.hands.total(),
            "example": {"game": game, "hand": hand, "decision": decision},
        }


def _evidence(losses: Sequence[float], samples: int) -> float:
    """That a loss recurs, in standard normal deviations. Samples without a loss count as 0.

    It is Student's t of each sample's root. In the plain sums, one ruinous game would widen the
    spread so much that it hid the bot's worst habit. The coach's noise is as likely to be above 0
    as below, so its roots still average 0.
    """
    samples += _CLEAN_SAMPLES
    roots = sum(math.copysign(abs(loss) ** 0.5, loss) for loss in losses)
    if roots <= 0:
        return 0.0
    # Wallace's approximation, since Student's tails are far from normal this far out.
    explained, freedom = roots**2 / samples / sum(map(abs, losses)), samples - 1
    return math.sqrt(-freedom * math.log1p(-explained)) * (1 - 2 / (8 * freedom + 3))


class Habits:
    def __init__(self, header: Header) -> None:
        self._header = header
        self._bots: defaultdict[str, BotHabits] = defaultdict(BotHabits)

    def add_game(self, line: GameLine, judgements: Iterable[Judgement]) -> None:
        sequence, names = deal_sequence(line, self._header), [line["seats"][s] for s in SEATS]
        finished = sum("score" in hand for hand in line["hands"])
        for name, side in dict.fromkeys((name, seat % 2) for seat, name in enumerate(names)):
            self._bots[name].hands[sequence, side] += finished
        disputed = defaultdict(list)
        for judged in judgements:
            if judged.choice != judged.best:
                disputed[judged.hand, judged.decision].append(judged)
        rerun = Rerun(line, self._header)
        for step in rerun:
            for judged in disputed.get((step.hand, step.decision), ()):
                if key := habit_of(rerun.game, judged):
                    cases = self._bots[names[step.seat]].cases[key]
                    cases.add((sequence, step.seat % 2), line["game"], judged)

    def of(self, bot: str) -> list[dict[str, Any]]:
        """The bot's clear habits as JSON, largest loss first."""
        return self._bots[bot].named()


def habit_of(game: Game, judged: Judgement) -> str | None:
    """The key of the one habit that a choice counts under, if the coach would choose otherwise."""
    if game.kind != "play":
        return bidding_habit(bids_at(game, cast(Bid, judged.choice), cast(Bid, judged.best)))
    chosen, better = Card.parse(str(judged.choice)), Card.parse(str(judged.best))
    return playing_habit(plays_at(game, chosen, better))
