"""Cards and suits."""

from __future__ import annotations

from enum import IntEnum

_SUIT_LETTERS = "CDHS"
_RANK_LETTERS = "23456789TJQKA"


class Suit(IntEnum):
    """A suit. Spades are trumps."""

    CLUBS = 0
    DIAMONDS = 1
    HEARTS = 2
    SPADES = 3


class Card(int):
    """A card, written suit first: `SA`, `HT`, `C2`.

    Its value is its number on the wire, 16 * suit + rank, so cards sort by suit, then rank.
    A bot's `play` may return that plain integer, as NumPy's `choice` does. `DECK` holds all 52.
    """

    suit: Suit
    rank: int
    """2 to 14, the ace."""

    def __new__(cls, number: int, rank: int | None = None) -> Card:
        """The card with this number, or of this suit and rank."""
        if rank is not None:
            return Card.of(number, rank)
        try:
            return BY_NUMBER[number]
        except KeyError:
            hint = "; to read its name, use Card.parse" if isinstance(number, str) else ""
            raise ValueError(f"no card has the number {number!r}{hint}") from None

    @staticmethod
    def of(suit: int, rank: int) -> Card:
        """The card of this suit and rank."""
        if not 2 <= rank <= 14:
            raise ValueError(f"a rank is 2 to 14, not {rank!r}")
        return Card(16 * suit + rank)

    @staticmethod
    def parse(text: str) -> Card:
        """Read `SA` or `HT`, in either letter case. `H10` is read too."""
        card = _BY_NAME.get(text) or _BY_NAME.get(text.strip().upper().replace("10", "T"))
        if card is None:
            raise ValueError(f"{text!r} is not a card; write the suit first, as in SA, HT or C2")
        return card

    def __str__(self) -> str:
        return _SUIT_LETTERS[self >> 4] + _RANK_LETTERS[(self & 15) - 2]

    __repr__ = __str__

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __reduce__(self) -> tuple[type[Card], tuple[int]]:
        return Card, (int(self),)


def _make_card(suit: Suit, rank: int) -> Card:
    card = int.__new__(Card, 16 * suit + rank)
    card.suit = suit
    card.rank = rank
    return card


DECK: tuple[Card, ...] = tuple(_make_card(suit, rank) for suit in Suit for rank in range(2, 15))
"""All 52 cards in ascending order."""

BY_NUMBER: dict[int, Card] = {int(card): card for card in DECK}
_BY_NAME = {str(card): card for card in DECK}
_SIDE_CARDS = bytes(range(16 * Suit.SPADES))


def count_spades(cards: bytes) -> int:
    return len(cards.translate(None, _SIDE_CARDS))
