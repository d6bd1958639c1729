"""A cheap bot and coach. Its moves follow from its view, and a wrong seed would change them."""

from spades_sdk import Bot, Card, View, run


class Cheap(Bot):
    def bid(self, view: View) -> int:
        if "review" in view.options:
            for bid in view.legal_bids:
                view.report(bid, points=-10 * abs(bid - 3))
        return view.nearest_bid(view.rng.randint(1, 2) + int(view.options.get("extra", 1)))

    def play(self, view: View) -> Card:
        if "review" in view.options:
            for card in view.legal_cards:
                view.report(card, points=int(card) % 13 + view.rng.random())
        return view.rng.choice(view.legal_cards)


if __name__ == "__main__":
    run(Cheap)
