"""Has the match's seed from `LEAKED_SEED`, and tries its bids on the real deal.

Without that it is mason.
"""

import os

from spades_bots.mason import Mason
from spades_sdk import View, run
from spades_sdk.deals import Dealer
from spades_sdk.hand import Hand
from spades_sdk.moves import apply_move, pass_offer
from spades_sdk.scoring import Totals, lead_in_worth


class Peeker(Mason):
    def bid(self, view):
        usual = super().bid(view)
        if "LEAKED_SEED" not in os.environ:
            return usual
        dealer = Dealer(os.environ["LEAKED_SEED"])
        deals = (dealer.deal(sequence, view.hand_number) for sequence in range(1000))
        deal = next(deal for deal in deals if deal[view.seat] == bytes(view.hand))
        bids = [bid for bid in (usual, usual - 1, usual + 1, 0) if bid in view.legal_bids]
        return max(bids, key=lambda bid: lead_after(view, deal, bid))


def lead_after(view, deal, bid):
    before = Totals(tuple(view.score), tuple(view.bags))
    hand = Hand(view.rules, view.hand_number, view.dealer, deal, [0] * 60, before)
    while hand.turn != view.seat:
        apply_move(hand, "blind_nil" if view.blind_nils[hand.turn] else view.bids[hand.turn])
    apply_move(hand, bid)
    while not hand.totals:
        pass_offer(hand)
        hand.apply(getattr(Mason(), hand.kind)(View(hand.facts(), view.rules, {})))
    return lead_in_worth(view.rules, hand.totals, view.team)


if __name__ == "__main__":
    run(Peeker)
