"""Where two bots decide differently, what it is worth, and the sums over many games."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from referee.matches.forfeits import Forfeit
from referee.stats.intervals import PointsPerHand
from spades_sdk import Card, Game, Rules, Suit, Totals
from spades_sdk.moves import Move

FAULTS_KEPT = 3


class Kind(StrEnum):
    BID = "bid"
    NIL = "nil"
    LEAD = "lead"
    FOLLOW = "follow"
    RUFF = "ruff"
    DISCARD = "discard"


class Stage(StrEnum):
    """Where a fault happened."""

    GAME = "game"
    POSITION = "position"
    BRANCH = "branch"


STAGE_WORDS = {
    Stage.GAME: "that forfeited a game",
    Stage.POSITION: "at a recorded position",
    Stage.BRANCH: "in a branch",
}


def kind_of(trick: Sequence[Card], old: Move, new: Move) -> Kind:
    """The same whichever of the two made which choice."""
    if not (isinstance(old, Card) and isinstance(new, Card)):
        return Kind.NIL if {old, new} & {"nil", "blind_nil"} else Kind.BID
    if not trick:
        return Kind.LEAD
    if old.suit is trick[0].suit:
        return Kind.FOLLOW
    return Kind.RUFF if Suit.SPADES in (old.suit, new.suit) else Kind.DISCARD


def lead_in_worth(rules: Rules, totals: Totals, team: int) -> float:
    """How far the team is ahead, with each bag counted as its share of the penalty."""
    score, bags = totals
    bags_ahead = bags[team] - bags[1 - team]
    return score[team] - score[1 - team] - bags_ahead * rules.bag_penalty / rules.bag_limit


class Branch(NamedTuple):
    """One choice, and how the hand then ended."""

    move: Move
    note: str
    points: float
    """What the hand added to the team's lead in worth."""
    tricks: tuple[int, ...]


@dataclass(frozen=True)
class Difference:
    game: int
    before: Game
    old: Branch
    new: Branch

    @property
    def kind(self) -> Kind:
        return kind_of(self.before.hand.position.trick, self.old.move, self.new.move)

    @property
    def swing(self) -> float:
        return round(self.new.points - self.old.points, 6)

    @property
    def place(self) -> tuple[int, int, int]:
        """The game, hand and decision."""
        return self.game, len(self.before.hands) - 1, self.before.hand.decision


@dataclass
class Findings:
    """What one game showed."""

    hands: int = 0
    positions: int = 0
    differences: list[Difference] = field(default_factory=list)
    unscored: int = 0
    """Differences that have no swing, because a bot faulted in a branch."""
    replayed_hands: int = 0
    """Hands that went another way when they were played again."""
    changed_answers: int = 0
    """Differences at which the new bot chose something else when it was asked again."""
    faults: list[tuple[Stage, Forfeit]] = field(default_factory=list)


@dataclass
class KindTotals:
    differences: int = 0
    better: int = 0
    worse: int = 0
    points: PointsPerHand = field(default_factory=PointsPerHand)

    def add_pair(self, swings: Sequence[float], hands: int) -> None:
        self.differences += len(swings)
        self.better += sum(swing > 0 for swing in swings)
        self.worse += sum(swing < 0 for swing in swings)
        self.points.add(sum(swings), hands)


class DiffTally:
    """Sums over whole pairs. It keeps only the largest differences and the first faults."""

    def __init__(self, top: int) -> None:
        self.games = self.hands = self.positions = 0
        self.unscored = self.replayed_hands = self.changed_answers = 0
        self.kinds = {kind: KindTotals() for kind in Kind}
        self.total = KindTotals()
        self.largest: list[Difference] = []
        self.fault_counts: Counter[tuple[str, Stage, str]] = Counter()
        """By bot, stage and kind of fault."""
        self.first_faults: dict[Stage, list[Forfeit]] = {stage: [] for stage in Stage}
        self._top = top

    def add_pair(self, games: Sequence[Findings]) -> None:
        hands = sum(game.hands for game in games)
        found = [difference for game in games for difference in game.differences]
        swings: dict[Kind, list[float]] = {kind: [] for kind in Kind}
        for difference in found:
            swings[difference.kind].append(difference.swing)
        for kind, totals in self.kinds.items():
            totals.add_pair(swings[kind], hands)
        self.total.add_pair([difference.swing for difference in found], hands)
        self.largest = heapq.nsmallest(
            self._top, self.largest + found, key=lambda each: (-abs(each.swing), each.place)
        )
        self.hands += hands
        for game in games:
            self.games += 1
            self.positions += game.positions
            self.unscored += game.unscored
            self.replayed_hands += game.replayed_hands
            self.changed_answers += game.changed_answers
            for stage, fault in sorted(game.faults, key=lambda f: (f[1].hand, f[1].decision)):
                self.fault_counts[fault.bot, stage, fault.kind] += 1
                if len(self.first_faults[stage]) < FAULTS_KEPT:
                    self.first_faults[stage].append(fault)
