"""Where two bots decide differently, what it is worth, and the sums over many games."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from referee.matches.forfeits import Forfeit
from referee.stats.intervals import Interval, PointsPerHand
from spades_sdk import Card, Game, Suit
from spades_sdk.moves import Move
from spades_sdk.scoring import settle_contract

FAULTS_KEPT = 3


class Kind(StrEnum):
    BID = "bid"
    NIL = "nil"
    LEAD = "lead"
    FOLLOW = "follow"
    RUFF = "ruff"
    DISCARD = "discard"


class Situation(StrEnum):
    """What a seat is trying to do. The first that fits applies, and a broken nil is no nil."""

    BIDDING = "bidding"
    PLAYING_NIL = "playing_nil"
    COVERING_NIL = "covering_nil"
    ATTACKING_NIL = "attacking_nil"
    CONTRACT_OPEN = "contract_open"
    CONTRACT_MADE = "contract_made"


class Stage(StrEnum):
    """Where a fault happened."""

    GAME = "game"
    POSITION = "position"
    BRANCH = "branch"
    TAKEOVER = "takeover"


BRANCH_STAGES = (Stage.BRANCH, Stage.TAKEOVER)
STAGE_WORDS = {
    Stage.GAME: "that forfeited a game",
    Stage.POSITION: "at a recorded position",
    Stage.BRANCH: "in a branch",
    Stage.TAKEOVER: "in a hand that the new bot took over",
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


def situation_of(game: Game) -> Situation:
    """That of the seat on turn."""
    if game.kind != "play":
        return Situation.BIDDING
    seat, bids, tricks = game.turn, [bid or 0 for bid in game.hand.bids], game.hand.position.tricks
    nils = [each for each in range(4) if not bids[each] and not tricks[each]]
    if seat in nils:
        return Situation.PLAYING_NIL
    if nils:
        return Situation.COVERING_NIL if (seat + 2) % 4 in nils else Situation.ATTACKING_NIL
    _, is_made, _ = settle_contract(game.rules, seat % 2, bids, tricks)
    return Situation.CONTRACT_MADE if is_made else Situation.CONTRACT_OPEN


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
    def situation(self) -> Situation:
        return situation_of(self.before)

    @property
    def swing(self) -> float:
        return round(self.new.points - self.old.points, 6)

    @property
    def place(self) -> tuple[int, int, int]:
        """The game, hand and decision."""
        return self.game, self.before.hand.number, self.before.hand.decision


@dataclass
class Findings:
    """What one game showed."""

    hands: int = 0
    positions: int = 0
    gain: list[Difference | None] = field(default_factory=list)
    """The main reading. `None` is a difference that lacks OLD's branch, through a fault."""
    old_plays_on: list[Difference | None] = field(default_factory=list)
    after_nils: list[tuple[Kind, Situation]] = field(default_factory=list)
    """Differences that follow one over a nil, whose swing already covers them."""
    failed_takeovers: list[tuple[Kind, Situation]] = field(default_factory=list)
    """Differences that a fault left without a swing while NEW played on."""
    replayed_hands: int = 0
    """Hands that went another way when they were played again."""
    changed_answers: int = 0
    """Differences at which the new bot chose something else when it was asked again."""
    faults: list[tuple[Stage, Forfeit]] = field(default_factory=list)
    situations: Counter[Situation] = field(default_factory=Counter)
    """Of all the positions."""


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

    def interval(self) -> Interval:
        return self.points.interval(self.better + self.worse)


class Reading:
    """The sums of one way to value differences, and its largest swings."""

    def __init__(self, top: int) -> None:
        self.kinds = {kind: KindTotals() for kind in Kind}
        self.situations = {situation: KindTotals() for situation in Situation}
        self.total = KindTotals()
        self.counts: Counter[tuple[Kind, Situation]] = Counter()
        self.largest: list[Difference] = []
        self.unscored = 0
        self._top = top

    def add_pair(self, differences: Sequence[Difference | None], hands: int) -> None:
        found = [difference for difference in differences if difference]
        self.unscored += len(differences) - len(found)
        for kind, totals in self.kinds.items():
            totals.add_pair([each.swing for each in found if each.kind is kind], hands)
        placed = [(each.situation, each) for each in found]
        for situation, totals in self.situations.items():
            totals.add_pair([each.swing for where, each in placed if where is situation], hands)
        self.counts.update((each.kind, where) for where, each in placed)
        self.total.add_pair([difference.swing for difference in found], hands)
        self.largest = heapq.nsmallest(
            self._top, self.largest + found, key=lambda each: (-abs(each.swing), each.place)
        )

    def add_without_swing(self, kind: Kind, situation: Situation) -> None:
        self.counts[kind, situation] += 1
        for totals in (self.kinds[kind], self.situations[situation], self.total):
            totals.differences += 1


class DiffTally:
    """Sums over whole pairs. It keeps only the largest differences and the first faults."""

    def __init__(self, top: int) -> None:
        self.games = self.hands = self.positions = 0
        self.replayed_hands = self.changed_answers = self.failed_takeovers = 0
        self.gain, self.old_plays_on = Reading(top), Reading(top)
        self.situations: Counter[Situation] = Counter()
        self.fault_counts: Counter[tuple[str, Stage, str]] = Counter()
        """By bot, stage and kind of fault."""
        self.first_faults: dict[Stage, list[Forfeit]] = {stage: [] for stage in Stage}

    def add_pair(self, games: Sequence[Findings]) -> None:
        hands = sum(game.hands for game in games)
        self.gain.add_pair([each for game in games for each in game.gain], hands)
        self.old_plays_on.add_pair([each for game in games for each in game.old_plays_on], hands)
        self.hands += hands
        for game in games:
            self.games += 1
            self.failed_takeovers += len(game.failed_takeovers)
            for kind, situation in game.after_nils + game.failed_takeovers:
                self.gain.add_without_swing(kind, situation)
            self.positions += game.positions
            self.situations += game.situations
            self.replayed_hands += game.replayed_hands
            self.changed_answers += game.changed_answers
            for stage, fault in sorted(game.faults, key=lambda f: (f[1].hand, f[1].decision)):
                self.fault_counts[fault.bot, stage, fault.kind] += 1
                if len(self.first_faults[stage]) < FAULTS_KEPT:
                    self.first_faults[stage].append(fault)
