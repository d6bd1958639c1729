"""One kind of blunder for a sound bot, named by the option `blunder`."""

from __future__ import annotations

from spades_sdk import Bot, Card, Suit, View, trick_winner

BLUNDERS = (
    "nil_with_high_spade",
    "overbidding",
    "overtaking_partner",
    "uncovered_nil",
    "needless_bags",
)
"""Each is the key of the habit that a review should name."""


def _bid(view: View, sound: int) -> int:
    blunder = view.options.get("blunder")
    if blunder == "nil_with_high_spade" and sound <= 2 and view.bids[view.partner] != 0:
        return 0 if max(view.hand) >= Card.parse("SK") else sound
    return view.nearest_bid(sound + 1) if blunder == "overbidding" and sound else sound


def _card(view: View) -> Card | None:
    blunder, trick, tricks = view.options.get("blunder"), view.trick, view.tricks
    mine, partners = view.bids[view.seat] or 0, view.bids[view.partner] or 0
    cards = sorted(view.legal_cards, key=lambda card: (card.suit is Suit.SPADES, card.rank))
    winners = [card for card in cards if trick_winner([*trick, card], view.leader) == view.seat]
    if blunder == "uncovered_nil" and mine and not partners:
        return cards[0]
    if not (mine and partners and winners):
        return None
    if blunder == "overtaking_partner" and trick_winner(trick, view.leader) == view.partner:
        return winners[-1]
    if blunder == "needless_bags" and tricks[view.seat] + tricks[view.partner] >= mine + partners:
        return winners[-1]
    return None


def planted(sound: type[Bot]) -> type[Bot]:
    class Planted(sound):  # type: ignore[valid-type,misc]
        def bid(self, view: View) -> int:
            return _bid(view, super().bid(view))

        def play(self, view: View) -> Card:
            card: Card = _card(view) or super().play(view)
            return card

    return Planted
