"""Deals and bots' seeds, both drawn from a match's secret key.

docs/rules.md spells out the method. Records depend on it, so it can never change.
"""

from __future__ import annotations

import hashlib
import secrets
import struct
from array import array
from collections.abc import Sequence

from spades_sdk.cards import DECK

Deal = tuple[bytes, ...]
"""Four hands, by seat, each as card numbers in ascending order."""

SEEDS_PER_SEAT = 15
"""One for the blind nil offer, one for the bid and one for each trick."""

_DECK = bytes(DECK)
_SEEDS = struct.Struct(f">{4 * SEEDS_PER_SEAT}I")


def random_seed() -> str:
    return secrets.token_hex(32)


class Dealer:
    """Deals any hand of any sequence. Both games of a duplicate pair share a sequence."""

    def __init__(self, seed: str, given: Sequence[Deal] = ()) -> None:
        self._key = hashlib.sha256(seed.encode()).digest()
        self._given = given

    def deal(self, sequence: int, hand: int) -> Deal:
        if hand == 0 and sequence < len(self._given):
            return self._given[sequence]
        length = 128
        while not (deck := _shuffled(self._stream(b"deal", sequence, hand, length))):
            length *= 2
        return tuple(bytes(sorted(deck[start : start + 13])) for start in (0, 13, 26, 39))

    def bot_seeds(self, sequence: int, hand: int) -> Sequence[int]:
        """`SEEDS_PER_SEAT` seeds for each seat in turn. They reveal nothing of the key."""
        # An array, since every hand of a thousand open games keeps these.
        return array("I", _SEEDS.unpack(self._stream(b"seed", sequence, hand, _SEEDS.size)))

    def _stream(self, purpose: bytes, sequence: int, hand: int, length: int) -> bytes:
        message = self._key + purpose + struct.pack(">QQ", sequence, hand)
        return hashlib.shake_256(message).digest(length)


def _shuffled(stream: bytes) -> list[int] | None:
    """A Fisher-Yates shuffle, or `None` if the stream runs out first."""
    deck = list(_DECK)
    size = 52
    for byte in stream:
        # Bytes past the last whole multiple of `size` would favour the low positions.
        if byte < 256 - 256 % size:
            other = byte % size
            size -= 1
            deck[size], deck[other] = deck[other], deck[size]
            if size == 1:
                return deck
    return None
