"""One game, from the first deal to its outcome.

Invariants:
- A game is waiting for a deal (`needs_deal`), or for a decision by `turn`, or has an `outcome`.
- Every hand but the last is finished, and `totals` are those after the last finished hand.
- A refused bid or card changes nothing.
"""

from __future__ import annotations

from copy import copy

from spades_sdk import GameEnd, Outcome, Position, Rules, Totals, game_outcome, score_hand
from spades_sdk.deals import Deal
from spades_sdk.rules import legal_bids, may_bid_blind_nil

FIRST_DEALER = 3


class IllegalBidError(ValueError):
    """A bid that the rules do not allow now. The message gives the reason."""


class Hand:
    """One deal with its bids and play so far. `totals` is set once it is scored."""

    __slots__ = ("bids", "bids_made", "blind_nils", "deal", "dealer", "position", "totals")

    def __init__(self, dealer: int, deal: Deal, rules: Rules) -> None:
        self.dealer = dealer
        self.deal = deal
        self.bids: list[int | None] = [None, None, None, None]
        self.blind_nils = [False, False, False, False]
        self.bids_made = 0
        self.position = Position(deal, (dealer + 1) % 4, rules)
        self.totals: Totals | None = None

    @property
    def decision(self) -> int:
        """The number of the next decision: 0 to 3 are the bids, 4 to 55 the cards."""
        return self.bids_made + len(self.position.played)


class Game:
    """The hands so far and the running totals."""

    __slots__ = ("hands", "outcome", "rules", "totals")

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.hands: list[Hand] = []
        self.totals = Totals()
        self.outcome: Outcome | None = None

    @property
    def hand(self) -> Hand:
        """The hand in play, or the one that has just ended."""
        return self.hands[-1]

    @property
    def needs_deal(self) -> bool:
        return self.outcome is None and (not self.hands or self.hand.totals is not None)

    @property
    def is_bidding(self) -> bool:
        return self.hand.bids_made < 4

    @property
    def turn(self) -> int:
        hand = self.hands[-1]
        return (hand.dealer + 1 + hand.bids_made) % 4 if hand.bids_made < 4 else hand.position.turn

    @property
    def legal_bids(self) -> range:
        return legal_bids(self.rules, self.hand.bids[self.turn ^ 2])

    @property
    def may_bid_blind_nil(self) -> bool:
        return may_bid_blind_nil(self.rules, self.totals.score, self.turn % 2)

    def fork(self) -> Game:
        """A copy in which the current hand can be played on. Finished hands are shared."""
        twin, hand = copy(self), copy(self.hand)
        hand.bids, hand.blind_nils = hand.bids.copy(), hand.blind_nils.copy()
        hand.position = hand.position.copy()
        twin.hands = [*self.hands[:-1], hand]
        return twin

    def start_hand(self, deal: Deal) -> None:
        self.hands.append(Hand((FIRST_DEALER + len(self.hands)) % 4, deal, self.rules))

    def bid(self, bid: int) -> None:
        legal = self.legal_bids
        if bid not in legal:
            choices = f"0 (nil) to {legal[-1]}" if legal[-1] else "only 0 (nil)"
            raise IllegalBidError(f"bid {bid}; legal: {choices}")
        hand = self.hands[-1]
        hand.bids[self.turn] = bid
        hand.bids_made += 1

    def bid_blind_nil(self) -> None:
        if not self.may_bid_blind_nil:
            raise IllegalBidError("bid blind nil, which the rules do not allow here")
        self.hand.blind_nils[self.turn] = True
        self.bid(0)

    def play(self, card: int) -> None:
        """Play a card once all four have bid, and score the hand if it was the last."""
        position = self.hands[-1].position
        position.play(card)
        if not position.legal:
            self.score_hand()

    def score_hand(self) -> None:
        """Score a hand whose position has been played out."""
        hand = self.hands[-1]
        self.totals = hand.totals = score_hand(
            self.rules,
            [bid or 0 for bid in hand.bids],
            hand.position.tricks,
            blind_nils=hand.blind_nils,
            score=self.totals.score,
            bags=self.totals.bags,
        )
        self.outcome = game_outcome(self.rules, self.totals.score, len(self.hands))

    def forfeit(self) -> None:
        """The seat on turn loses the game for its team."""
        self.outcome = Outcome(1 - self.turn % 2, GameEnd.FORFEIT)
