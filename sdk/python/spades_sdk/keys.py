"""The random bytes that follow from a match's secret seed.

docs/rules.md spells out the method. Records depend on it, so it can never change.
"""

from __future__ import annotations

import hashlib
import struct

SEEDS_PER_SEAT = 15
"""One for the blind nil offer, one for the bid and one for each trick."""

_SEEDS = struct.Struct(f">{4 * SEEDS_PER_SEAT}I")


class MatchKey:
    """Both games of a duplicate pair share a sequence."""

    def __init__(self, seed: str) -> None:
        self._key = hashlib.sha256(seed.encode()).digest()

    def bot_seeds(self, sequence: int, hand: int) -> tuple[int, ...]:
        """`SEEDS_PER_SEAT` seeds for each seat in turn. They reveal nothing of the key."""
        return _SEEDS.unpack(self._stream(b"seed", sequence, hand, _SEEDS.size))

    def _stream(self, purpose: bytes, sequence: int, hand: int, length: int) -> bytes:
        message = self._key + purpose + struct.pack(">QQ", sequence, hand)
        return hashlib.shake_256(message).digest(length)
