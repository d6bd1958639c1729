"""One hand, from the first blind nil offer to its score.

Invariants:
- A hand waits for a choice of `kind` by `turn`, or it has its `totals`.
- A refused choice changes nothing.
"""

from __future__ import annotations

from collections.abc import Sequence
from operator import index
from typing import Any

from spades_sdk.cards import Card
from spades_sdk.deals import SEEDS_PER_SEAT, Deal
from spades_sdk.facts import KIND_NUMBERS, Facts, Kind
from spades_sdk.position import Position
from spades_sdk.rules import Rules, legal_bids, may_bid_blind_nil
from spades_sdk.scoring import Totals, score_hand

Choice = bool | int | Card
"""A bool for a blind nil offer, an int for a bid (0 is nil), or a card."""

_WANTED = {
    "blind_nil": "blind nil is on offer; answer True or False",
    "bid": "a bid is due; give an int from view.legal_bids",
    "play": "a card is due; give a Card from view.legal_cards",
}


class IllegalBidError(ValueError):
    """A bid that the rules do not allow now. The message gives the reason."""


class Hand:
    """One deal with its bids and play so far. `before` and `totals` are the score around it."""

    __slots__ = (
        "before",
        "bids",
        "bids_made",
        "blind_nils",
        "deal",
        "dealer",
        "kind",
        "number",
        "position",
        "rules",
        "seeds",
        "totals",
    )

    def __init__(
        self,
        rules: Rules,
        number: int,
        dealer: int,
        deal: Deal,
        seeds: Sequence[int],
        before: Totals,
    ) -> None:
        self.rules, self.number, self.dealer, self.deal = rules, number, dealer, deal
        self.seeds, self.before = seeds, before
        self.bids: list[int | None] = [None, None, None, None]
        self.blind_nils = [False, False, False, False]
        self.bids_made = 0
        self.position = Position(deal, (dealer + 1) % 4, rules)
        self.totals: Totals | None = None
        self.kind: Kind = self._first_step()

    @property
    def turn(self) -> int:
        return self.position.turn if self.bids_made == 4 else (self.dealer + 1 + self.bids_made) % 4

    @property
    def decision(self) -> int:
        """The record's number for this decision: 0 to 3 are the bids, 4 to 55 the cards."""
        return self.bids_made + len(self.position.played)

    @property
    def legal_bids(self) -> range:
        return legal_bids(self.rules, self.bids[self.turn ^ 2])

    def facts(self) -> Facts:
        """All that the seat on turn may know. A seat's secrets are kept here or nowhere."""
        position, kind, seat = self.position, self.kind, self.turn
        # A finished hand has no decision, and so no seed of its own.
        step = 0 if kind == "blind_nil" or self.totals else 1 + self.decision // 4
        return Facts(
            KIND_NUMBERS[kind],
            seat,
            self.dealer,
            self.number,
            b"" if kind == "blind_nil" else position.holdings[seat],
            [*self.legal_bids] if kind == "bid" else [],
            position.legal if kind == "play" else b"",
            [-1 if bid is None else bid for bid in self.bids],
            self.blind_nils[:],
            position.played,
            position.leader,
            position.tricks[:],
            position.spades_broken,
            [*self.before.score],
            [*self.before.bags],
            self.seeds[seat * SEEDS_PER_SEAT + step],
        )

    def apply(self, choice: Choice) -> None:
        """Raises `TypeError` for the wrong kind of choice, and `ValueError` for an illegal one."""
        kind = self.kind
        if not _is_of_kind(choice, kind):
            raise TypeError(f"{_WANTED[kind]}, not {choice!r}")
        if kind == "play":
            self.position.play(index(choice))
            if not self.position.legal:
                self._score()
        elif kind == "bid":
            self._bid(index(choice))
        elif choice:
            self.blind_nils[self.turn] = True
            self._bid(0)
        else:
            self.kind = "bid"

    def copy(self) -> Hand:
        twin = Hand.__new__(Hand)
        for name in self.__slots__:
            setattr(twin, name, getattr(self, name))
        twin.bids, twin.blind_nils = self.bids[:], self.blind_nils[:]
        twin.position = self.position.copy()
        return twin

    def _first_step(self) -> Kind:
        """What the seat that has just come on turn is asked."""
        if self.bids_made == 4:
            return "play"
        is_offered = may_bid_blind_nil(self.rules, self.before.score, self.turn % 2)
        return "blind_nil" if is_offered else "bid"

    def _bid(self, bid: int) -> None:
        legal = self.legal_bids
        if bid not in legal:
            choices = f"0 (nil) to {legal[-1]}" if legal[-1] else "only 0 (nil)"
            raise IllegalBidError(f"bid {bid}; legal: {choices}")
        self.bids[self.turn] = bid
        self.bids_made += 1
        self.kind = self._first_step()

    def _score(self) -> None:
        self.totals = score_hand(
            self.rules,
            [bid or 0 for bid in self.bids],
            self.position.tricks,
            blind_nils=self.blind_nils,
            score=self.before.score,
            bags=self.before.bags,
        )


def _is_of_kind(choice: Any, kind: Kind) -> bool:
    """A bool and a card are ints too, so the exact type decides."""
    if type(choice) is (Card if kind == "play" else int if kind == "bid" else bool):
        return True
    # NumPy's generator turns the cards and bids that it chooses from into its own scalars.
    code = getattr(getattr(choice, "dtype", None), "kind", None)
    return code in (("b",) if kind == "blind_nil" else ("i", "u")) and not choice.shape
