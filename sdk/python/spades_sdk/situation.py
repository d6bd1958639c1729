"""From the facts that a seat knows to the decision that a referee would send it."""

from __future__ import annotations

from dataclasses import dataclass, field
from random import Random
from types import MappingProxyType

from spades_sdk.cards import Card
from spades_sdk.history import known_voids, seats_of_plays
from spades_sdk.position import IllegalCardError, Position
from spades_sdk.rules import Rules, legal_bids, may_bid_blind_nil
from spades_sdk.sampling import HandSampler
from spades_sdk.spelling import SEATS
from spades_sdk.v1 import spades_pb2 as pb
from spades_sdk.view import View


@dataclass(kw_only=True)
class Situation:
    """The bids are those made so far, in turn. `hand` is `None` while blind nil is on offer."""

    rules: Rules
    dealer: int
    hand: list[Card] | None
    bids: dict[int, int]
    blind_nils: set[int]
    plays: list[Card]
    score: list[int]
    bags: list[int]
    hand_number: int
    seed: int
    options: dict[str, str] = field(default_factory=dict)

    @property
    def seat(self) -> int:
        if len(self.bids) < 4:
            return (self.dealer + 1 + len(self.bids)) % 4
        return next_to_play(self.plays, self.dealer)

    def view(self) -> View:
        """Raises `ValueError` if no game could have come to this."""
        self._check_bids()
        decision = pb.Decision(
            kind=pb.DECISION_KIND_BLIND_NIL,
            seat=self.seat,
            dealer=self.dealer,
            hand_number=self.hand_number,
            bids=[self.bids.get(seat, -1) for seat in range(4)],
            blind_nils=[seat in self.blind_nils for seat in range(4)],
            leader=(self.dealer + 1) % 4,
            tricks=[0, 0, 0, 0],
            score=self.score,
            bags=self.bags,
            seed=self.seed,
        )
        if self.hand is not None:
            position = self._position(self.hand)
            decision.hand.extend(sorted(self.hand))  # type: ignore[arg-type]
            if len(self.bids) < 4:
                decision.kind = pb.DECISION_KIND_BID
                decision.legal_bids.extend(legal_bids(self.rules, self.bids.get(self.seat ^ 2)))
            else:
                decision.kind = pb.DECISION_KIND_PLAY
                decision.legal_cards.extend(position.legal)  # type: ignore[arg-type]
                decision.plays.extend(position.played)  # type: ignore[arg-type]
                decision.leader = position.leader
                decision.tricks[:] = position.tricks
                decision.spades_broken = position.spades_broken
        return View(decision, self.rules, MappingProxyType(self.options))

    def _check_bids(self) -> None:
        if self.hand is None and len(self.bids) == 4:
            raise ValueError("a hand is unseen only before its bid; list its cards")
        for seat, bid in self.bids.items():
            if bid not in legal_bids(self.rules, self.bids.get(seat ^ 2)):
                raise ValueError(f"{SEATS[seat]} and partner bid over 13, despite the cap")
        for seat in self.blind_nils | ({self.seat} if self.hand is None else set()):
            if not may_bid_blind_nil(self.rules, self.score, seat % 2):
                raise ValueError(f"the rules do not let {SEATS[seat]} bid blind nil here")

    def _position(self, hand: list[Card]) -> Position:
        """The play so far, with any hidden hands that fit it."""
        cards, seat = hand + self.plays, self.seat
        if twice := [card for card in cards if cards.count(card) > 1]:
            raise ValueError(f"{twice[0]} is there twice")
        tricks = len(self.plays) // 4
        if tricks >= 13:
            raise ValueError("all 13 tricks are played, so there is nothing to decide")
        if len(hand) != 13 - tricks:
            raise ValueError(
                f"the hand must hold {13 - tricks} of its 13 cards at trick {tricks + 1}, not "
                f"{len(hand)}; list all its cards under hand, and all earlier tricks under plays"
            )
        plays = list(zip(seats_of_plays(self.plays, self.dealer), self.plays, strict=True))
        voids = known_voids(self.plays, self.dealer, self.rules)
        try:
            hands = HandSampler(seat, hand, plays, voids).sample(Random(0))
        except (ValueError, IndexError):
            lacks = "; ".join(
                f"{SEATS[other]} has no {' or '.join(s.name.lower() for s in sorted(suits))}"
                for other, suits in enumerate(voids)
                if suits and other != seat
            )
            raise ValueError(
                f"no deal fits these plays, which say that {lacks}; look for a card that does "
                "not follow suit, or a spade led before spades were broken"
            ) from None
        for player, card in plays:
            hands[player].append(card)
        position = Position(hands, (self.dealer + 1) % 4, self.rules)
        for index, (player, card) in enumerate(plays):
            try:
                position.play(card)
            except IllegalCardError as error:
                # The legal cards that it goes on to list may be guessed ones.
                problem = f"{SEATS[player]} {str(error).partition(';')[0]}"
                raise ValueError(f"in trick {index // 4 + 1}, {problem}") from None
        return position


def next_to_play(plays: list[Card], dealer: int) -> int:
    # Whichever card comes next, the same seat plays it.
    return seats_of_plays([*plays, 0], dealer)[-1]
