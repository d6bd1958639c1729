"""Deals as PBN deal strings: hands clockwise from a named seat, suits as S.H.D.C."""

from __future__ import annotations

from spades_sdk.cards import DECK, Card
from spades_sdk.deals import Deal
from spades_sdk.spelling import SEATS

_RANK_LETTER = bytes.maketrans(bytes(DECK), "".join(str(card)[1] for card in DECK).encode())
_OTHER_SUITS = [bytes(card for card in DECK if card.suit != suit) for suit in (3, 2, 1, 0)]


class IncompleteDealError(ValueError):
    """Two or more hands are unknown."""


def format_deal(deal: Deal) -> str:
    hands = [
        b".".join([hand.translate(_RANK_LETTER, others)[::-1] for others in _OTHER_SUITS])
        for hand in deal
    ]
    return "N:" + b" ".join(hands).decode()


def parse_deal(text: str) -> Deal:
    """Read a deal string. One hand may be `-`, for the rest. Raises `ValueError` if wrong."""
    first, colon, rest = text.strip().upper().partition(":")
    first = first.strip()
    if not colon or first not in SEATS:
        raise ValueError(f"a deal starts with N:, E:, S: or W:, not {text[:20]!r}")
    words = rest.split()
    if len(words) != 4:
        raise ValueError(f"a deal has 4 hands separated by spaces, not {len(words)}")
    start = SEATS.index(first)
    words = [words[(seat - start) % 4] for seat in range(4)]
    hands = [b"" if w == "-" else _parse_hand(w, s) for w, s in zip(words, SEATS, strict=True)]
    if (unknown := hands.count(b"")) > 1:
        raise IncompleteDealError(f"{unknown} of its hands are unknown")
    deal = tuple(hand or bytes(DECK).translate(None, b"".join(hands))[:13] for hand in hands)
    cards = b"".join(deal)
    if len(set(cards)) != 52:
        twice = next(card for card in DECK if cards.count(card) > 1)
        missing = next(card for card in DECK if card not in cards)
        raise ValueError(f"{twice} is dealt twice and {missing} not at all")
    return deal


def _parse_hand(text: str, seat: str) -> bytes:
    suits = text.replace("10", "T").split(".")
    if len(suits) != 4:
        raise ValueError(f"{seat}'s hand {text[:20]!r} needs 4 suits, as in AK.QJT.9876.5432")
    cards = []
    for suit, ranks in zip("SHDC", suits, strict=True):
        for rank in ranks.strip("-"):
            try:
                cards.append(Card.parse(suit + rank))
            except ValueError:
                raise ValueError(
                    f"{rank!r} in {seat}'s hand is no rank; use AKQJT98765432"
                ) from None
    if len(cards) != 13:
        raise ValueError(f"{seat} has {len(cards)} cards, not 13")
    return bytes(sorted(cards))
