"""Mason with one small change, named by the option `change`."""

from spades_bots import mason
from spades_sdk import Card, Suit, View, run

CHANGES = ("lower-bids", "bolder-nil", "minds-bags", "another-lead", "last-gamble")
RARE_CHANGES = ("long-spades", "shy-nil", "eases-ahead", "wild-blind-nil")
"""For testing the intervals."""


class ChangedMason(mason.Mason):
    def blind_nil(self, view: View) -> bool:
        if view.options["change"] == "wild-blind-nil" and view.bids[view.partner] == 6:
            return True
        return super().blind_nil(view)

    def bid(self, view: View) -> int:
        return view.nearest_bid(self._wanted_bid(view))

    def _wanted_bid(self, view: View) -> int:
        change, bid = view.options["change"], super().bid(view)
        tricks = mason.count_tricks(view.hand)
        if bid and change in ("lower-bids", "minds-bags"):
            has_bags = view.bags[view.team] >= 4
            shift = -0.15 if change == "lower-bids" else 0.25 * has_bags
            return max(1, mason.adjust_count(view, tricks + shift)[0])
        if change == "bolder-nil" and tricks < 2.5:
            return 0 if mason.nil_chance(view.hand) >= mason.nil_chance_needed(view) - 0.1 else bid
        if change == "long-spades" and bid and len(mason.ranks_in(view.hand, Suit.SPADES)) == 7:
            return bid + 1
        if change == "shy-nil" and not bid and mason.nil_chance(view.hand) < 0.6:
            return 1
        if change == "eases-ahead" and bid > 3 and mason.deficit(view) < -150:
            return bid - 1
        if change == "last-gamble" and view.bids[view.partner] != 0 and tricks < 3.5:
            is_lost = view.score[1 - view.team] + 40 >= view.rules.target
            return 0 if is_lost and mason.deficit(view) > 60 else bid
        return bid

    def play(self, view: View) -> Card:
        if view.options["change"] == "another-lead" and not view.plays and 0 not in view.bids:
            for suit in (Suit.CLUBS, Suit.DIAMONDS, Suit.HEARTS):
                if len(cards := [card for card in view.legal_cards if card.suit is suit]) == 1:
                    return cards[0]
        return super().play(view)


if __name__ == "__main__":
    run(ChangedMason)
