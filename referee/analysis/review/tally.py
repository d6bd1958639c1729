"""Adds up a review's games: each bot's loss, where it is lost, and the worst mistakes."""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from referee.analysis.positions import position_of
from referee.analysis.review.habits import Habits
from referee.analysis.review.judgements import DECLINED, Judgement
from referee.analysis.review.sample import Lesson
from referee.records.header import Header
from referee.records.rerun import Rerun
from referee.stats.intervals import PointsPerHand
from spades_sdk.hand import Hand
from spades_sdk.spelling import SEATS

Json = dict[str, Any]

KINDS = ("bidding", "leading", "following", "void")
"""`void` is a card of a seat that cannot follow suit."""
MOST_MISTAKES = 100


@dataclass
class _BotTotals:
    hands: Counter[int] = field(default_factory=Counter)
    """By run of deals: the games that share one are not independent."""
    losses: defaultdict[tuple[str, int], float] = field(default_factory=lambda: defaultdict(float))
    """By kind and run of deals."""
    decisions: Counter[str] = field(default_factory=Counter)
    mistakes: Counter[str] = field(default_factory=Counter)

    def figures(self, *kinds: str) -> Json:
        per_hand = PointsPerHand()
        for deals, hands in self.hands.items():
            per_hand.add(sum(self.losses.get((kind, deals), 0.0) for kind in kinds), hands)
        return {
            "decisions": sum(self.decisions[kind] for kind in kinds),
            "mistakes": sum(self.mistakes[kind] for kind in kinds),
            "loss_per_hand": per_hand.interval()._asdict(),
        }


class ReviewTally:
    """A bot's loss in a hand is that of all its seats in one partnership."""

    def __init__(self, header: Header) -> None:
        self.games = self.hands = 0
        self.mistakes: list[Json] = []
        """The worst, worst first."""
        self._header, self._habits = header, Habits(header)
        self._bots: defaultdict[str, _BotTotals] = defaultdict(_BotTotals)

    def add(self, lesson: Lesson, judgements: Sequence[Judgement]) -> None:
        line, found = lesson.line, list(self.mistakes)
        names = [line["seats"][seat] for seat in SEATS]
        self.games += 1
        self.hands += lesson.hands
        for name, _ in dict.fromkeys((names[seat], seat % 2) for seat in lesson.seats):
            self._bots[name].hands[lesson.deals] += lesson.hands
        for judgement, hand in self._with_positions(lesson, judgements):
            name, kind = names[judgement.seat], _kind_of(hand)
            totals = self._bots[name]
            totals.losses[kind, lesson.deals] += judgement.loss
            totals.decisions[kind] += 1
            if judgement.is_mistake:
                totals.mistakes[kind] += 1
                found.append(_mistake(line["game"], name, judgement, hand))
        self.mistakes = heapq.nsmallest(MOST_MISTAKES, found, lambda each: -each["loss"])
        self._habits.add_game(line, judgements)

    def bots(self) -> list[Json]:
        return [
            {
                "name": name,
                "hands": totals.hands.total(),
                **totals.figures(*KINDS),
                "kinds": {kind: totals.figures(kind) for kind in KINDS},
                "habits": self._habits.of(name),
            }
            for name, totals in self._bots.items()
        ]

    def _with_positions(
        self, lesson: Lesson, judgements: Sequence[Judgement]
    ) -> Iterator[tuple[Judgement, Hand]]:
        rerun, waiting = Rerun(lesson.line, self._header), list(judgements)[::-1]
        for step in rerun:
            while waiting and waiting[-1][:2] == step[:2]:
                yield waiting.pop(), rerun.game.hand


def _kind_of(hand: Hand) -> str:
    if hand.kind != "play":
        return "bidding"
    if not (trick := hand.position.trick):
        return "leading"
    return "following" if hand.position.legal_cards[0].suit is trick[0].suit else "void"


def _mistake(game: int, bot: str, judgement: Judgement, hand: Hand) -> Json:
    values, gaps = judgement.values, judgement.losses
    unseen: Json = {"hand": []} if DECLINED in values else {}
    return {
        "game": game,
        "hand": judgement.hand,
        "decision": judgement.decision,
        "seat": SEATS[judgement.seat],
        "bot": bot,
        "choice": judgement.choice,
        "best": judgement.best,
        "loss": round(judgement.loss, 1),
        "chance_lost": round(judgement.chance_lost, 4),
        "position": position_of(hand) | unseen,
        "values": [
            {"choice": choice, **values[choice]._asdict(), "loss": round(gaps[choice], 1)}
            for choice in sorted(gaps, key=gaps.__getitem__)
        ],
    }
