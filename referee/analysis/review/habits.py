"""A bot's losses summed by habit, and the habits that neither chance nor taste explains."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean, stdev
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
_FEWEST_SAMPLES = 4

_Sample = tuple[int, int]
"""A run of deals and a side. A tournament gives a bot the same cards in each of its matches."""


@dataclass
class _Cases:
    losses: defaultdict[_Sample, float] = field(default_factory=lambda: defaultdict(float))
    times: int = 0
    worst: tuple[bool, float, int, int, int] | None = None
    """Whether it is a sure mistake, its loss, and its game, hand and decision."""

    def add(self, sample: _Sample, game: int, judged: Judgement) -> None:
        self.losses[sample] += judged.loss
        self.times += 1
        case = judged.is_mistake, judged.loss, game, judged.hand, judged.decision
        self.worst = max(case, self.worst or case)

    def interval(self, hands: Counter[_Sample]) -> Interval:
        points = PointsPerHand()
        for sample in sorted(hands):
            points.add(self.losses.get(sample, 0.0), hands[sample])
        return points.interval()

    def evidence(self, hands: Counter[_Sample]) -> float:
        """That the loss recurs from game to game, in standard normal deviations.

        It is Student's t of each game's root. In the plain sums, one ruinous game would widen the
        spread so much that it hid the bot's worst habit. The coach's noise is as likely to be
        above 0 as below, so its roots still average 0.
        """
        losses = [self.losses.get(sample, 0.0) for sample in sorted(+hands)]
        roots, freedom = [math.copysign(abs(x) ** 0.5, x) for x in losses], len(losses) - 1
        if len(roots) < _FEWEST_SAMPLES or fmean(roots) <= 0:
            return 0.0
        t = fmean(roots) * math.sqrt(len(roots)) / (stdev(roots) or 1e-9)
        # Wallace's approximation, since Student's tails are far from normal this far out.
        return math.sqrt(freedom * math.log1p(t * t / freedom)) * (1 - 2 / (8 * freedom + 3))


class Habits:
    def __init__(self, header: Header) -> None:
        self._header = header
        self._hands: defaultdict[str, Counter[_Sample]] = defaultdict(Counter)
        self._cases: defaultdict[str, dict[str, _Cases]] = defaultdict(dict)

    def add_game(self, line: GameLine, judgements: Iterable[Judgement]) -> None:
        sequence, bots = deal_sequence(line, self._header), [line["seats"][s] for s in SEATS]
        finished = sum("score" in hand for hand in line["hands"])
        for bot, side in {(bot, seat % 2) for seat, bot in enumerate(bots)}:
            self._hands[bot][sequence, side] += finished
        disputed = defaultdict(list)
        for judged in judgements:
            if judged.choice != judged.best:
                disputed[judged.hand, judged.decision].append(judged)
        rerun = Rerun(line, self._header)
        for step in rerun:
            for judged in disputed.get((step.hand, step.decision), ()):
                if key := habit_of(rerun.game, judged):
                    cases = self._cases[bots[step.seat]].setdefault(key, _Cases())
                    cases.add((sequence, step.seat % 2), line["game"], judged)

    def of(self, bot: str) -> list[dict[str, Any]]:
        """The bot's clear habits as JSON, largest loss first."""
        seen, hands, found = self._cases[bot], self._hands[bot], list[dict[str, Any]]()
        for key, cases in seen.items():
            loss, total = cases.interval(hands), sum(cases.losses.values())
            least = max(_LEAST_A_HAND * hands.total(), _LEAST_A_TIME * cases.times)
            is_clear = direction(loss) and cases.evidence(hands) > Z95 * widening_for(len(seen))
            if cases.worst and total >= least and is_clear:
                words, advice = HABITS[key]
                found.append(
                    {
                        "key": key,
                        "habit": words,
                        "advice": advice,
                        "loss_per_hand": loss._asdict(),
                        "times": cases.times,
                        "hands": hands.total(),
                        "example": dict(
                            zip(("game", "hand", "decision"), cases.worst[2:], strict=True)
                        ),
                    }
                )
        return sorted(found, key=lambda habit: (-habit["loss_per_hand"]["value"], habit["key"]))


def habit_of(game: Game, judged: Judgement) -> str | None:
    """The key of the one habit that a choice counts under, if the coach would choose otherwise."""
    if game.kind != "play":
        return bidding_habit(bids_at(game, cast(Bid, judged.choice), cast(Bid, judged.best)))
    chosen, better = Card.parse(str(judged.choice)), Card.parse(str(judged.best))
    return playing_habit(plays_at(game, chosen, better))
