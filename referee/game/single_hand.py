"""One hand from the middle of a game, played without the hands before it."""

from __future__ import annotations

from typing import NamedTuple

from spades_sdk import Game, Rules
from spades_sdk.hand import Hand
from spades_sdk.rules import dealer_of
from spades_sdk.scoring import Totals


class Start(NamedTuple):
    """A hand's number in its game, and the score and bags before it."""

    number: int
    before: Totals


class SingleHand(Game):
    """Deals no second hand, so it has an `outcome` only if its one hand ends the game."""

    def __init__(self, rules: Rules, seed: str, sequence: int, start: Start) -> None:
        self._start = start
        super().__init__(rules, seed, sequence=sequence)

    def _deal(self, before: Totals) -> None:
        if not self.hands:
            number, before = self._start
            deal = self._dealer.deal(self._sequence, number)
            seeds = self._dealer.bot_seeds(self._sequence, number)
            self.hand = Hand(self.rules, number, dealer_of(number), deal, seeds, before)
            self.hands.append(self.hand)
