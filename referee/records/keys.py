"""The hash by which a ladder commits to a match's key, which is its record's seed."""

from __future__ import annotations

import hashlib


def hash_key(key: str) -> str:
    """The commitment to a key. Deals follow from the key's plain SHA-256, so it must differ."""
    return hashlib.sha256(f"spades-key:{key}".encode()).hexdigest()
