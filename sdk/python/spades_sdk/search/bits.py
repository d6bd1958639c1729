"""Sets of cards as masks. Each function works in Python and in compiled code."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from numba import types
from numba.extending import intrinsic, overload

from spades_sdk.search.compiling import inlined

_intrinsic: Callable[[Any], Callable[[int], int]] = intrinsic

CLUBS = 0x7FFC
SUITS = (CLUBS, CLUBS << 16, CLUBS << 32, CLUBS << 48)
"""The mask of each suit, in the order of `Suit`."""
SPADES = SUITS[3]
ALL_CARDS = sum(SUITS)
EACH_SUIT = 0x0001_0001_0001_0001
"""The first of each suit's 16 bits."""


def count(cards: int) -> int:
    """How many cards the mask holds."""
    return int(cards).bit_count()


def highest(cards: int) -> int:
    """The mask's highest card, or 0. Spades are highest, and then hearts."""
    return 1 << int(cards).bit_length() >> 1


@inlined
def lowest(cards: int) -> int:
    """The mask's lowest card, or 0."""
    return cards & -cards


@inlined
def number_of(card: int) -> int:
    return count(card - 1)


@inlined
def suit_of(card: int) -> int:
    """The mask of the card's whole suit."""
    return CLUBS << (number_of(card) & 48)


@inlined
def above(card: int) -> int:
    """Every bit above this card's, or every bit if it is 0."""
    return ~(card | (card - 1) * (card != 0))


@inlined
def either(first: int, second: int) -> int:
    return first if first else second


@_intrinsic
def _count(_: Any, cards: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, given: builder.ctpop(given[0])


@_intrinsic
def _zeros_above(_: Any, cards: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, given: Any) -> Any:
        return builder.ctlz(given[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), generate


_INLINED: Any = {"forceinline": True}
overload(count, _INLINED)(lambda cards: lambda cards: _count(cards))
overload(highest, _INLINED)(lambda cards: lambda cards: cards & 1 << 63 - _zeros_above(cards | 1))
