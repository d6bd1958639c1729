"""Cards, seats and bids as people type them."""

from __future__ import annotations

import re
from collections.abc import Sequence

from spades_sdk.cards import Card

SEATS = ("N", "E", "S", "W")
TEAMS = ("NS", "EW")
SEAT_NAMES = ("North", "East", "South", "West")

# The last two ask a terminal to draw the symbol before them as text or as an emoji.
_SYMBOLS = str.maketrans("♣♦♥♠♧♢♡♤", "CDHSCDHS", "\ufe0e\ufe0f")
_HOLDING = re.compile(r"([CDHS])([2-9TJQKA]+|-)|([2-9TJQKA]+)([CDHS])")


def read_holding(word: str) -> list[Card]:
    """The cards of one suit in `SA`, `as`, `10h`, `a♠` or `SAKQ`. Raises `ValueError`."""
    found = _HOLDING.fullmatch(word.translate(_SYMBOLS).upper().replace("10", "T"))
    if not found:
        raise ValueError(f"{word[:20]!r} is not a card; write a suit and a rank, as in SA or 10h")
    suit, ranks = found[1] or found[4], found[2] or found[3]
    return [Card.parse(suit + rank) for rank in ranks.strip("-")]


def read_cards(text: str) -> list[Card]:
    """Holdings with spaces or punctuation between them, or a PBN hand: `AK.QJT.9876.5432`."""
    words = re.findall(r"[^\s,/|\[\]]+", text)
    if len(words) == 1 and words[0].count(".") == 3:
        suits = zip("SHDC", words[0].split("."), strict=True)
        words = [suit + ranks for suit, ranks in suits if ranks]
    return [card for word in words for card in read_holding(word)]


def read_seat(word: str) -> int:
    """The seat in `S` or `south`. Raises `ValueError`."""
    for seat, name in enumerate(SEAT_NAMES):
        if word.strip().capitalize() in (name, name[0]):
            return seat
    raise ValueError(f"{word.strip()[:20]!r} is not a seat; write N, E, S or W")


def bid_name(bid: int, blind: bool = False) -> str:
    return str(bid) if bid else "blind nil" if blind else "nil"


def list_bids(bids: Sequence[int]) -> str:
    """Legal bids in a few words, as in `0 (nil) to 13` or `0 (nil), or 4 to 13`."""
    runs: list[list[str]] = []
    for bid in bids:
        if bid - 1 not in bids:
            runs.append([])
        runs[-1][1:] = [str(bid or "0 (nil)")]
    text = ", or ".join(" to ".join(run) for run in runs)
    return f"only {text}" if len(bids) == 1 else text
