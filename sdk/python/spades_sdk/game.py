"""A whole game, as a state machine that its caller pulls. The referee runs on this same code.

Invariants:
- A game waits for a choice of `kind` by `turn`, or it has an `outcome`.
- Every hand but the last is finished. The next is dealt as soon as one is scored.
- A refused choice changes nothing.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from spades_sdk.cards import DECK
from spades_sdk.deals import Deal, Dealer, random_seed
from spades_sdk.facts import Kind
from spades_sdk.hand import Choice, Hand
from spades_sdk.rules import GameEnd, Outcome, Rules, dealer_of, game_outcome
from spades_sdk.scoring import Totals
from spades_sdk.view import View

_STANDARD = Rules()
_DECK = bytes(DECK)


class Game:
    """Read `view()` and `apply` a choice, until there is an `outcome`.

    The deals are those of pair number `sequence` in a match with this `seed`, which is random
    if it is left out. `deals` replaces the first of them, each with four hands by seat.
    """

    __slots__ = ("_dealer", "_deals", "_sequence", "hand", "hands", "outcome", "rules")

    def __init__(
        self,
        rules: Rules = _STANDARD,
        seed: str | int | None = None,
        *,
        sequence: int = 0,
        deals: Iterable[Sequence[Iterable[int]]] = (),
    ) -> None:
        self.rules = rules
        self.outcome: Outcome | None = None
        self.hands: list[Hand] = []
        self._dealer = Dealer(random_seed() if seed is None else str(seed))
        self._sequence = sequence
        self._deals = [_checked_deal(deal) for deal in deals]
        self._deal(Totals())

    @property
    def turn(self) -> int:
        """The seat that chooses next."""
        return self.hand.turn

    @property
    def kind(self) -> Kind:
        """What that seat is asked."""
        return self.hand.kind

    @property
    def totals(self) -> Totals:
        """The score and bags after the last finished hand."""
        return self.hand.totals or self.hand.before

    def view(self, options: Mapping[str, str] | None = None) -> View:
        """What the seat on turn knows, with the options of the bot that sits there."""
        self._require_open()
        return View(self.hand.facts(), self.rules, options or {})

    def apply(self, choice: Choice) -> None:
        """Choose for the seat on turn: a bool for a blind nil offer, an int for a bid, or a card.

        Raises `TypeError` for the wrong kind of choice, and `ValueError` for an illegal one.
        """
        self._require_open()
        hand = self.hand
        hand.apply(choice)
        if hand.totals:
            self.outcome = game_outcome(self.rules, hand.totals.score, len(self.hands))
            if not self.outcome:
                self._deal(hand.totals)

    def forfeit(self) -> None:
        """The seat on turn loses the game for its team."""
        self._require_open()
        self.outcome = Outcome(1 - self.turn % 2, GameEnd.FORFEIT)

    def copy(self) -> Game:
        """A game that can be played on apart from this one."""
        twin = Game.__new__(Game)
        for name in self.__slots__:
            setattr(twin, name, getattr(self, name))
        twin.hand = self.hand.copy()
        twin.hands = [*self.hands[:-1], twin.hand]
        return twin

    __copy__ = copy

    def _require_open(self) -> None:
        if self.outcome:
            raise ValueError("the game is over; test game.outcome before each step")

    def _deal(self, before: Totals) -> None:
        number, sequence = len(self.hands), self._sequence
        is_given = number < len(self._deals)
        deal = self._deals[number] if is_given else self._dealer.deal(sequence, number)
        seeds = self._dealer.bot_seeds(sequence, number)
        self.hand = Hand(self.rules, number, dealer_of(number), deal, seeds, before)
        self.hands.append(self.hand)


def _checked_deal(hands: Sequence[Iterable[int]]) -> Deal:
    deal = tuple(bytes(sorted(hand)) for hand in hands)
    if [*map(len, deal)] != [13] * 4 or bytes(sorted(b"".join(deal))) != _DECK:
        raise ValueError("a deal is four hands of 13 cards, with each card once")
    return deal
