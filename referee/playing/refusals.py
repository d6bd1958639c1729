"""Why a card or a bid is refused, in a sentence for the person who chose it."""

from __future__ import annotations

from referee.errors import InputError
from spades_sdk import Card, View
from spades_sdk.cards import count_spades
from spades_sdk.rules import why_barred
from spades_sdk.spelling import bid_name


class RefusedError(InputError):
    """A person may not do this now. The message is a sentence for them."""


def why_not_card(card: Card, view: View) -> str:
    """Empty if it is legal."""
    if card in view.legal_cards:
        return ""
    if card not in view.hand:
        return f"You do not hold {card}."
    if view.trick:
        return f"You must follow suit: {view.trick[0].suit.name.lower()} were led."
    return "You cannot lead a spade until spades are broken, or you have nothing else."


def why_not_bid(bid: int, view: View) -> str:
    """Of a bid from 0 to 13. Empty if it is legal."""
    spades, partner_bid = count_spades(bytes(view.hand)), view.bids[view.partner]
    if why := why_barred(view.rules, bid, None, spades):
        return f"{why[0].upper()}{why[1:]}."
    if why := why_barred(view.rules, bid, partner_bid, spades):
        return f"Your partner bid {bid_name(partner_bid or 0)}, and {why}."
    return ""
