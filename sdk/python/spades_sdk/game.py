"""A whole game, as a state machine that its caller pulls. The referee runs on this same code.

Invariants:
- A game waits for a choice of `kind` by `turn`, or it has an `outcome`.
- Every hand but the last is finished. The next is dealt as soon as one is scored.
- A refused choice changes nothing.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from operator import index

from spades_sdk.cards import DECK
from spades_sdk.deals import Deal, Dealer, random_seed
from spades_sdk.facts import Kind
from spades_sdk.hand import Choice, Hand, dealer_of
from spades_sdk.outcome import GameEnd, Outcome, game_outcome
from spades_sdk.rules import Rules
from spades_sdk.scoring import Totals
from spades_sdk.view import View

_STANDARD = Rules()
_DECK = bytes(DECK)
_OVER = "the game is over; test game.outcome before each step"


class Game:
    """Read `view()` and `apply` a choice, until there is an `outcome`.

    The deals are those of pair number `sequence` in a match with this `seed`, which is random
    if it is left out. `deals` replaces the first of them, each with four hands by seat.
    `score` and `bags` are the totals to start from, for North and South and then the others.
    """

    __slots__ = ("_dealer", "_deals", "_sequence", "hand", "hands", "outcome", "rules")

    outcome: Outcome | None
    hand: Hand
    hands: list[Hand]
    _deals: list[Deal]

    def __init__(
        self,
        rules: Rules = _STANDARD,
        seed: str | int | None = None,
        *,
        sequence: int = 0,
        deals: Iterable[Sequence[Iterable[int]]] = (),
        score: Sequence[int] = (0, 0),
        bags: Sequence[int] = (0, 0),
    ) -> None:
        self._set_up(rules, random_seed() if seed is None else str(seed), sequence)
        self._deals = [_checked_deal(deal) for deal in deals]
        self._deal(0, dealer_of(0), _checked_totals(rules, score, bags))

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
        if self.outcome:
            raise ValueError(_OVER)
        return View(self.hand.facts(), self.rules, options or {})

    def apply(self, choice: Choice) -> None:
        """Choose for the seat on turn: a bool for a blind nil offer, an int for a bid, or a card.

        Raises `TypeError` for the wrong kind of choice, and `ValueError` for an illegal one.
        """
        if self.outcome:
            raise ValueError(_OVER)
        hand = self.hand
        hand.apply(choice)
        if hand.totals:
            self.outcome = game_outcome(self.rules, hand.totals.score, hand.number + 1)
            if not self.outcome:
                self._deal(hand.number + 1, (hand.dealer + 1) % 4, hand.totals)

    def forfeit(self) -> None:
        """The seat on turn loses the game for its team."""
        if self.outcome:
            raise ValueError(_OVER)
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

    def _set_up(self, rules: Rules, seed: str, sequence: int) -> None:
        self.rules = rules
        self.outcome, self.hands = None, []
        self._dealer, self._sequence, self._deals = Dealer(seed), sequence, []

    def _deal(self, number: int, dealer: int, before: Totals) -> None:
        is_given = number < len(self._deals)
        deal = self._deals[number] if is_given else self._dealer.deal(self._sequence, number)
        seeds = self._dealer.bot_seeds(self._sequence, number)
        self.hand = Hand(self.rules, number, dealer, deal, seeds, before)
        self.hands.append(self.hand)


def game_from(hand: Hand, seed: str = "", sequence: int = 0) -> Game:
    """A game that begins with this hand, as it stands. The seed deals those after it."""
    game = Game.__new__(Game)
    game._set_up(hand.rules, seed, sequence)
    game.hand, game.hands = hand, [hand]
    return game


def game_at(rules: Rules, seed: str, sequence: int, number: int, before: Totals) -> Game:
    """A match's game, begun at a later hand and from any totals."""
    game = Game.__new__(Game)
    game._set_up(rules, seed, sequence)
    game._deal(number, dealer_of(number), before)
    return game


def _checked_totals(rules: Rules, score: Sequence[int], bags: Sequence[int]) -> Totals:
    try:
        (ns, ew), (ns_bags, ew_bags) = map(index, score), map(index, bags)
    except (TypeError, ValueError):
        raise ValueError("score and bags are each two whole numbers, like (430, 380)") from None
    if not (0 <= ns_bags < rules.bag_limit and 0 <= ew_bags < rules.bag_limit):
        raise ValueError(f"a team has 0 to {rules.bag_limit - 1} bags, not {tuple(bags)}")
    return Totals((ns, ew), (ns_bags, ew_bags))


def _checked_deal(hands: Sequence[Iterable[int]]) -> Deal:
    deal = tuple(bytes(sorted(hand)) for hand in hands)
    if [*map(len, deal)] != [13] * 4 or bytes(sorted(b"".join(deal))) != _DECK:
        raise ValueError("a deal is four hands of 13 cards, with each card once")
    return deal
