"""The scores that trials play their single hands from, and what such a hand is worth in Elo."""

from __future__ import annotations

import math
from collections import deque

import numpy as np

from referee.analysis.tune.model import Array
from referee.game.schedule import Start
from referee.stats.hand_pairs import HandPair, HandPairScorer, turned
from spades_sdk import Rules
from spades_sdk.outcome import game_outcome
from spades_sdk.scoring import Totals

_ELO_PER_WIN = 1600 / math.log(10)
_KEPT_HANDS = 2000
_IMAGINED_HANDS = 2000
_SWING = 50
_LEAST_STAKE = 0.03


class Scores:
    """Imagines games against one opponent, from real hands. The tuned bot is team 0 throughout."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._seen: deque[Totals] = deque(maxlen=_KEPT_HANDS)
        self._scorer = HandPairScorer(rules)

    @property
    def hands_per_game(self) -> float:
        starts = self._imagine(np.random.default_rng(0))
        return len(starts) / sum(start.number == 0 for start in starts)

    def learn(self, gained: Totals) -> None:
        self._seen.append(gained)

    def sample(self, count: int, random: np.random.Generator) -> tuple[list[Start], Array]:
        """Starts, and for each the Elo that a whole win there stands for.

        Hands with more at stake come more often, and weigh less to make up for it.
        """
        starts = self._imagine(random)
        games = sum(start.number == 0 for start in starts)
        stakes = np.array([self._stake(start) for start in starts])
        chances = stakes / stakes.sum()
        picks = random.choice(len(starts), count, p=chances)
        return [starts[pick] for pick in picks], _ELO_PER_WIN / games / chances[picks]

    def credit(self, start: Start, trial: Totals | None, base: Totals | None) -> float:
        """A trial's gain in the chance of winning, in one hand. An unfinished hand gives 0."""
        return self._scorer.credit(trial, base, start.number + 1) if trial and base else 0.0

    def _stake(self, start: Start) -> float:
        (ours, theirs), bags = start.before
        good = Totals((ours + _SWING, theirs - _SWING), bags)
        bad = Totals((ours - _SWING, theirs + _SWING), bags)
        return _LEAST_STAKE + abs(self._scorer.credit(good, bad, start.number + 1))

    def _imagine(self, random: np.random.Generator) -> list[Start]:
        """The starts of whole games. Either team may get either side of a hand that was seen.

        A lopsided pairing thus has close games too, where its options can show their worth.
        """
        starts: list[Start] = []
        self._scorer = HandPairScorer(self._rules)
        while len(starts) < _IMAGINED_HANDS:
            totals, game = Totals(), list[HandPair]()
            while not game_outcome(self._rules, totals.score, len(game)):
                starts.append(Start(len(game), totals))
                hand = self._seen[int(random.integers(len(self._seen)))]
                hand = turned(hand) if random.random() < 0.5 else hand
                totals = self._after(totals, hand)
                game.append(HandPair(totals, totals, hand))
            self._scorer.score(game, 0)  # Teaches it the pace of these bots.
        return starts

    def _after(self, before: Totals, hand: Totals) -> Totals:
        score, bags = [], []
        for team in (0, 1):
            penalties, left = divmod(before.bags[team] + hand.bags[team], self._rules.bag_limit)
            score.append(
                before.score[team] + hand.score[team] - penalties * self._rules.bag_penalty
            )
            bags.append(left)
        return Totals((score[0], score[1]), (bags[0], bags[1]))
