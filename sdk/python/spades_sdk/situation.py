"""From the facts that a seat knows to the decision that a referee would send it."""

from __future__ import annotations

from dataclasses import dataclass, field
from random import Random

from spades_sdk.cards import DECK, Card, count_spades
from spades_sdk.deals import SEEDS_PER_SEAT, Deal
from spades_sdk.facts import Facts
from spades_sdk.hand import Hand, IllegalBidError
from spades_sdk.history import known_voids, seats_of_plays, spade_counts
from spades_sdk.moves import apply_move, pass_offer
from spades_sdk.position import IllegalCardError
from spades_sdk.rules import COUNTS, Rules, bid_table, nearest
from spades_sdk.sampling import HandSampler
from spades_sdk.scoring import Totals
from spades_sdk.spelling import SEATS

_USUAL_BID = 3


@dataclass(kw_only=True)
class Situation:
    """`bidders` have bid, in turn, and `bids` has those that are known, by seat.

    `hand` is `None` while blind nil is on offer.
    """

    rules: Rules
    dealer: int
    hand: list[Card] | None
    bidders: list[int]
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
        if len(self.bidders) < 4:
            return (self.dealer + 1 + len(self.bidders)) % 4
        return next_to_play(self.plays, self.dealer)

    def facts(self) -> Facts:
        """Raises `ValueError` if no game could have come to this."""
        if self.hand is None and len(self.bidders) == 4:
            raise ValueError("a hand is unseen only before its bid; list its cards")
        (ns, ew), (ns_bags, ew_bags) = self.score, self.bags
        deal, seeds = self._fitting_deal(), [self.seed] * 4 * SEEDS_PER_SEAT
        before = Totals((ns, ew), (ns_bags, ew_bags))
        hand = Hand(self.rules, self.hand_number, self.dealer, deal, seeds, before)
        bids = dict(self.bids)
        for seat in self.bidders:
            legal = bid_table(self.rules).legal[bids.get(seat ^ 2, -1)][count_spades(deal[seat])]
            bids.setdefault(seat, nearest(legal or [_USUAL_BID], _USUAL_BID))
            try:
                apply_move(hand, "blind_nil" if seat in self.blind_nils else bids[seat])
            except IllegalBidError as error:
                raise ValueError(f"{SEATS[seat]} {error}") from None
        for number, card in enumerate(self.plays):
            try:
                hand.apply(card)
            except IllegalCardError as error:
                # The legal cards that it goes on to list may be guessed ones.
                problem = f"{SEATS[hand.turn]} {str(error).partition(';')[0]}"
                raise ValueError(f"in trick {number // 4 + 1}, {problem}") from None
        if self.hand is not None:
            pass_offer(hand)
        elif hand.kind != "blind_nil":
            raise ValueError(f"the rules do not let {SEATS[hand.turn]} bid blind nil here")
        return hand.facts()

    def _fitting_deal(self) -> Deal:
        """The seat's own cards, with any hidden hands that fit the play so far."""
        hand = list(DECK[:13]) if self.hand is None else self.hand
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
        made = [self.bids.get(each, -1) for each in range(4)]
        # A bid that no cards allow is refused, with its reason, when it is made.
        counts = [each or COUNTS for each in spade_counts(made, self.dealer, self.rules)]
        counts[seat] = COUNTS
        try:
            hands = HandSampler(seat, hand, plays, voids, counts).sample(Random(0))
        except (ValueError, IndexError):
            if any(len(each) < len(COUNTS) for each in counts):
                raise ValueError(
                    "no deal fits these bids and plays; under these rules a bid is a count of "
                    "spades, and there are 13 in all"
                ) from None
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
        return tuple(bytes(sorted(cards)) for cards in hands)


def next_to_play(plays: list[Card], dealer: int) -> int:
    # Whichever card comes next, the same seat plays it.
    return seats_of_plays([*plays, 0], dealer)[-1]
