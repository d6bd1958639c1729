from spades_sdk import Bot, Card, Suit, View, run, trick_winner


class MyBot(Bot):
    def bid(self, view: View) -> int:
        # A trick for each ace and king, and for each spade after the third.
        high = sum(card.rank >= 13 for card in view.hand)
        spades = sum(card.suit == Suit.SPADES for card in view.hand)
        return view.nearest_bid(max(1, high + max(0, spades - 3)))

    def play(self, view: View) -> Card:
        # The highest card that is winning so far, or else the lowest.
        cards = sorted(view.legal_cards, key=lambda card: card.rank)
        for card in reversed(cards):
            if trick_winner([*view.trick, card], view.leader) == view.seat:
                return card
        return cards[0]


if __name__ == "__main__":
    run(MyBot)
