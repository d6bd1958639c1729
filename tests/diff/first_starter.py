"""The starter bot of the first release, frozen: it never bids nil, and cannot play one."""

from spades_sdk import Bot, Card, Suit, View, trick_winner


class Starter(Bot):
    def blind_nil(self, view: View) -> bool:
        """Gamble only when far behind."""
        return view.score[1 - view.team] - view.score[view.team] >= 400

    def bid(self, view: View) -> int:
        """A trick for each ace and king, and for each spade after the third."""
        high_cards = sum(card.rank >= 13 for card in view.hand)
        spades = sum(card.suit is Suit.SPADES for card in view.hand)
        view.note(f"high cards: {high_cards}, spades: {spades}")
        tricks = high_cards + max(0, spades - 3) + int(view.options.get("boldness", "0"))
        return min(max(tricks, 1), view.legal_bids[-1])

    def play(self, view: View) -> Card:
        """Lead an ace or any card. Win as cheaply as possible, unless partner is winning."""
        legal, trick = view.legal_cards, view.trick
        if not trick:
            aces = [card for card in legal if card.rank == 14]
            return aces[0] if aces else legal[view.seed % len(legal)]
        if trick_winner(trick, view.leader) == view.partner:
            return cheapest(legal)
        winners = [card for card in legal if trick_winner([*trick, card], view.leader) == view.seat]
        return cheapest(winners or legal)


def cheapest(cards: list[Card]) -> Card:
    """The lowest rank, keeping spades for last. Of equals, the first."""
    return min(cards, key=lambda card: (card.suit is Suit.SPADES, card.rank))
