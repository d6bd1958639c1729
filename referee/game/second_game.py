"""The game at the second table of a hand pair."""

from __future__ import annotations

from spades_sdk import Game, Rules
from spades_sdk.hand import Hand
from spades_sdk.scoring import Totals


class SecondGame(Game):
    """Has no deals or score of its own: `repeat` each hand of the real game, in order.

    Its `outcome` is that of the latest hand alone, so it may go on after one.
    """

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules, seed="")

    def repeat(self, real: Hand) -> None:
        """Begin a hand with the real one's cards, bots' seeds, score and bags."""
        self.hand = Hand(self.rules, real.number, real.dealer, real.deal, real.seeds, real.before)
        self.hands.append(self.hand)
        self.outcome = None

    def _deal(self, before: Totals) -> None:
        pass
