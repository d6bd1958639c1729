"""A beginner, to try as a partner. She has a beginner's habits, and makes no move at random.

She counts every honour as a trick, so she overbids. She cashes her aces at once, and takes any
trick that she can, even from her partner and long after the bid is made. She keeps her own nil
in mind, but nobody else's, and she never looks at the score, the bags or the cards that are gone.
"""

from math import ceil

from spades_sdk import Bot, Card, Suit, View, beats, run, trick_winner

JACK, QUEEN, KING, ACE = 11, 12, 13, 14
HONOUR_TRICKS = {ACE: 1.0, KING: 1.0, QUEEN: 0.5}
USUAL_SPADES = 3


class Novice(Bot):
    def bid(self, view: View) -> int:
        hand = view.hand
        spades = [card for card in hand if card.suit is Suit.SPADES]
        honours = sum(HONOUR_TRICKS.get(card.rank, 0) for card in hand)
        tricks = honours + max(0, len(spades) - USUAL_SPADES)
        # She looks only for high cards, not for the low ones that a nil needs.
        if tricks < 1 and all(card.rank < JACK for card in spades) and 0 in view.legal_bids:
            view.note("no high cards: nil")
            return 0
        view.note(f"counts {tricks:g} tricks")
        return view.nearest_bid(max(1, ceil(tricks)))

    def play(self, view: View) -> Card:
        legal = sorted(view.legal_cards, key=height)
        is_nil = view.bids[view.seat] == 0
        if not (trick := view.trick):
            return legal[0] if is_nil else lead(legal)
        winner = trick_winner(trick, view.leader)
        best = trick[(winner - view.leader) % 4]
        winners = [card for card in legal if beats(card, best)]
        if is_nil:
            losers = [card for card in legal if card not in winners]
            return losers[-1] if losers else legal[0]
        # Only an ace or a ruff makes her notice that the trick is her partner's.
        is_plain = best.rank == ACE or best.suit is not trick[0].suit
        if not winners or (winner == view.partner and is_plain):
            return legal[0]
        is_ruff = winners[0].suit is not trick[0].suit
        return winners[0] if is_ruff or len(trick) == 3 else winners[-1]


def height(card: Card) -> tuple[bool, int]:
    return card.suit is Suit.SPADES, card.rank


def lead(legal: list[Card]) -> Card:
    """An ace, or a king whether or not the ace is gone, or else her lowest card."""
    highest = max(legal, key=lambda card: card.rank)
    return highest if highest.rank >= KING else legal[0]


if __name__ == "__main__":
    run(Novice)
