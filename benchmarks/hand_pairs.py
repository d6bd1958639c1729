"""How many fewer hands `--hand-pairs` needs than duplicate games, for small changes to mason."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from benchmarks.changed_mason import CHANGES, ChangedMason
from referee.stats.hand_pairs import HandPair, HandPairScorer
from referee.stats.intervals import Z95
from spades_bots.mason import Mason
from spades_sdk import Rules, View
from spades_sdk.deals import Dealer
from spades_sdk.hand import Hand, dealer_of
from spades_sdk.outcome import game_outcome
from spades_sdk.scoring import Totals, gains

PAIRS = 250
_RULES, _DEALER = Rules(), Dealer("hand-pairs")
_ELO_PER_WIN = 1600 / np.log(10)


class Deals:
    """One run of deals, played in this process."""

    def __init__(self, dealer: Dealer, sequence: int) -> None:
        self._dealer, self._sequence = dealer, sequence
        self._endings: dict[object, tuple[Totals, Totals]] = {}

    def game(self, change: str, side: int) -> tuple[list[HandPair], float]:
        """The hands of a game with the changed bot on this side, and its result."""
        totals, hands = Totals(), list[HandPair]()
        while not (outcome := game_outcome(_RULES, totals.score, len(hands))):
            (real, gained), (second, _) = (
                self.play(change, s, len(hands), totals) for s in (side, 1 - side)
            )
            hands.append(HandPair(real, second, gained))
            totals = real
        return hands, 0.5 if outcome.winner is None else float(outcome.winner == side)

    def play(self, change: str, side: int, number: int, before: Totals) -> tuple[Totals, Totals]:
        """The totals after a hand, and its gains."""
        deal, seeds = (
            self._dealer.deal(self._sequence, number),
            self._dealer.bot_seeds(self._sequence, number),
        )
        hand = Hand(_RULES, number, dealer_of(number), deal, seeds, before)

        def step() -> None:
            bot = ChangedMason() if hand.turn % 2 == side else Mason()
            hand.apply(getattr(bot, hand.kind)(View(hand.facts(), _RULES, {"change": change})))

        while not hand.position.played:
            step()
        # No change reaches past the first lead, so hands that agree that far end alike.
        opening = (number, before, *hand.bids, *hand.blind_nils, *hand.position.played)
        if opening not in self._endings:
            while hand.totals is None:
                step()
            bids = [bid or 0 for bid in hand.bids]
            gained = gains(_RULES, bids, hand.position.tricks, hand.blind_nils)
            self._endings[opening] = hand.totals, gained
        return self._endings[opening]


def report(_: Path) -> None:
    scorers = {change: HandPairScorer(_RULES) for change in CHANGES}
    results, evidence = np.zeros((2, len(CHANGES), PAIRS, 2))
    for sequence in range(PAIRS):
        deals = Deals(_DEALER, sequence)
        for number, change in enumerate(CHANGES):
            for side in (0, 1):
                hands, results[number, sequence, side] = deals.game(change, side)
                evidence[number, sequence, side] = scorers[change].score(hands, side).wins
    print("| Change | Elo by duplicate | Elo by hand pairs | Fewer hands | 95% interval |")
    draws = np.random.default_rng(0).integers(PAIRS, size=(2000, PAIRS))
    for change, games, paired in zip(CHANGES, results, evidence, strict=True):
        # A duplicate pair and one game of hand pairs take the same number of hands.
        pairs = games.mean(axis=1) - 0.5
        low, high = np.quantile(
            pairs[draws].var(axis=1) / paired[draws].var(axis=(1, 2)), (0.025, 0.975)
        )
        elos = " | ".join(
            f"{_ELO_PER_WIN * x.mean():+.0f} ± {_ELO_PER_WIN * Z95 * x.std() / PAIRS**0.5:.0f}"
            for x in (pairs, paired.mean(axis=1))
        )
        print(f"| {change} | {elos} | {pairs.var() / paired.var():.1f} | {low:.1f} to {high:.1f} |")
