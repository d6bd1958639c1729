"""The weakest opponent: a small random bid and a random legal card."""

from spades_sdk import Bot, Card, View, run


class RandomBot(Bot):
    # One pick needs no generator: the seed is already random, and far cheaper than `view.rng`.

    def bid(self, view: View) -> int:
        small = [bid for bid in view.legal_bids if bid][:4] or [0]
        return small[view.seed % len(small)]

    def play(self, view: View) -> Card:
        cards = view.legal_cards
        return cards[view.seed % len(cards)]


if __name__ == "__main__":
    run(RandomBot)
