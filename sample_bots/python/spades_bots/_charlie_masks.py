"""Sets of cards as bits, so that one NumPy operation works on many tables.

Bits rise with the power to win a trick: the side suits interleaved by rank, then the spades.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from spades_sdk import DECK, Card, Suit

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

BIT = {
    card: 1 << (37 + card.rank if card.suit is Suit.SPADES else 3 * (card.rank - 2) + card.suit)
    for card in DECK
}
_EXPONENT = 0x7FF << 52


def mask_of(cards: Iterable[Card]) -> int:
    return sum(BIT[card] for card in cards)


SUITS = np.array([[mask_of(c for c in DECK if c.suit is suit)] for suit in Suit], dtype=np.int64)
SPADES = int(SUITS[Suit.SPADES, 0])


def lowest(cards: Ints) -> Ints:
    return cards & -cards


def highest(cards: Ints) -> Ints:
    """A float holds 52 bits exactly, and its exponent is the top one."""
    return (cards.astype(np.float64).view(np.int64) & _EXPONENT).view(np.float64).astype(np.int64)


def above(card: Ints) -> Ints:
    """All cards higher than this one, or every card if there is none."""
    return np.where(card == 0, -1, -(card << 1))


def count(cards: Ints) -> Ints:
    return np.bitwise_count(cards).astype(np.int64)


def either(first: Ints, second: Ints) -> Ints:
    """`first` where it has a card, and elsewhere `second`."""
    cards: Ints = first | second * (first == 0)
    return cards


def suit_of(card: Ints) -> Ints:
    """The whole suit of each card."""
    suit: Ints = (SUITS * (SUITS & card != 0)).sum(axis=0)
    return suit
