"""What one seat is told at one decision, as plain values."""

from __future__ import annotations

from typing import Literal, NamedTuple

Kind = Literal["blind_nil", "bid", "play"]

KINDS: dict[int, Kind] = {1: "blind_nil", 2: "bid", 3: "play"}
"""By their numbers on the wire."""
KIND_NUMBERS = {kind: number for number, kind in KINDS.items()}


class Facts(NamedTuple):
    """The fields of the wire's `Decision`, under its names, so that a view can read either."""

    kind: int
    seat: int
    dealer: int
    hand_number: int
    hand: bytes
    legal_bids: list[int]
    legal_cards: bytes
    bids: list[int]
    blind_nils: list[bool]
    plays: bytes
    leader: int
    tricks: list[int]
    spades_broken: bool
    score: list[int]
    bags: list[int]
    seed: int
    time_left_ms: int = 0
    """0 when the clock is off."""

    @classmethod
    def copied_from(cls, decision: object) -> Facts:
        """The facts of a wire message, which cannot be pickled apart from its batch."""
        fields = {name: getattr(decision, name) for name in cls._fields}
        for name in ("hand", "legal_cards", "plays"):
            fields[name] = bytes(fields[name][:])
        for name in ("legal_bids", "bids", "blind_nils", "tricks", "score", "bags"):
            fields[name] = fields[name][:]
        return cls(**fields)
