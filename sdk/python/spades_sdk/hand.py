"""One hand, from the first blind nil offer to its score.

Invariants:
- A hand waits for a choice of `kind` by `turn`, or it has its `totals`.
- A refused choice changes nothing.
"""

from __future__ import annotations

from collections.abc import Sequence
from operator import index
from typing import Any

from spades_sdk.cards import Card, count_spades
from spades_sdk.deals import SEEDS_PER_SEAT, Deal
from spades_sdk.facts import KIND_NUMBERS, Facts, Kind
from spades_sdk.position import Position
from spades_sdk.rules import Rules, bid_table, is_far_enough_behind, why_barred
from spades_sdk.scoring import Totals, score_hand
from spades_sdk.spelling import list_bids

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
        "_bid_table",
        "_shown",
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
        self.bids_made, self._bid_table = 0, bid_table(rules)
        self._shown = [-1, -1, -1, -1], self.blind_nils[:], [*before.score], [*before.bags]
        """The lists of `facts` that only a bid changes. Views share them, so they are replaced."""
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
    def legal_bids(self) -> Sequence[int]:
        seat = self.turn
        return self._bid_table.legal[self._shown[0][seat ^ 2]][
            count_spades(self.position.holdings[seat])
        ]

    def offers_blind_nil(self, seat: int) -> bool:
        """Whether the seat may bid blind nil, after the bids so far."""
        score, team = self.before.score, seat & 1
        return self._bid_table.blind_nil[self._shown[0][seat ^ 2]] and is_far_enough_behind(
            self.rules, score[1 - team] - score[team]
        )

    def facts(self) -> Facts:
        """All that the seat on turn may know. A seat's secrets are kept here or nowhere."""
        position, kind = self.position, self.kind
        if kind == "play":
            seat, legal_bids, legal_cards = position.turn, [], position.legal
            # A finished hand has no decision, and so no seed of its own.
            step = 2 + len(position.played) // 4 if legal_cards else 0
        elif kind == "bid":
            seat, legal_bids, legal_cards, step = self.turn, [*self.legal_bids], b"", 1
        else:
            seat, legal_bids, legal_cards, step = self.turn, [], b"", 0
        bids, blind_nils, score, bags = self._shown
        # The constructor of a named tuple takes twice as long.
        return tuple.__new__(Facts, (
            KIND_NUMBERS[kind], seat, self.dealer, self.number,
            b"" if kind == "blind_nil" else position.holdings[seat], legal_bids, legal_cards,
            bids, blind_nils, position.played, position.leader, position.tricks[:],
            position.spades_broken, score, bags, self.seeds[seat * SEEDS_PER_SEAT + step], 0,
        ))  # fmt: skip

    def apply(self, choice: Choice) -> None:
        """Every move of every game comes through here.

        Raises `TypeError` for the wrong kind of choice, and `ValueError` for an illegal one. A bool
        and a card are ints too, so the exact type decides.
        """
        kind = self.kind
        if kind == "play":
            card = +choice if type(choice) is Card else _from_numpy(choice, kind)
            position = self.position
            position.play(card)  # Python is much quicker with a plain int.
            if not position.legal:
                self._score()
            return
        if type(choice) is not (int if kind == "bid" else bool):
            choice = _from_numpy(choice, kind)
        if kind == "bid":
            self._bid(choice)
        elif choice:
            self._bid(0, is_blind=True)
        else:
            self.kind = "bid"

    def afresh(self) -> Hand:
        """The same cards, seeds and score, before the first bid."""
        return Hand(self.rules, self.number, self.dealer, self.deal, self.seeds, self.before)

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
        return "blind_nil" if self.offers_blind_nil(self.turn) else "bid"

    def _bid(self, bid: int, is_blind: bool = False) -> None:
        seat = self.turn
        if bid not in (legal := self.legal_bids):
            why = why_barred(
                self.rules, bid, self.bids[seat ^ 2], count_spades(self.position.holdings[seat])
            )
            reason = f", as {why}" if why else ""
            raise IllegalBidError(f"bid {bid}; legal: {list_bids(legal)}{reason}")
        self.bids[seat], self.blind_nils[seat] = bid, is_blind
        self.bids_made += 1
        made = [-1 if each is None else each for each in self.bids]
        self._shown = made, self.blind_nils[:], *self._shown[2:]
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


def dealer_of(hand_number: int) -> int:
    """West deals first, and the deal passes clockwise."""
    return (3 + hand_number) % 4


def _from_numpy(choice: Any, kind: Kind) -> Choice:
    """NumPy's generator turns the cards and bids that it chooses from into its own scalars."""
    code = getattr(getattr(choice, "dtype", None), "kind", None)
    if code not in (("b",) if kind == "blind_nil" else ("i", "u")) or choice.shape:
        raise TypeError(f"{_WANTED[kind]}, not {choice!r}")
    return bool(choice) if kind == "blind_nil" else index(choice)
