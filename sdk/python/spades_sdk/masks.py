"""The play of the cards for bulk work, where a set of cards is an integer with a bit for each.

These run on Python's integers and on NumPy's arrays alike. They suit any order of bits in which
each suit rises with rank and all spades lie on top. `led` is the whole suit that was led, or 0.
`position.py` has the same rules for one table, and a property test holds the two together.
"""

from __future__ import annotations

from typing import Any

from spades_sdk.rules import Rules

Cards = Any
"""An integer, or an array of them."""


def playable(hand: Cards, led: Cards, spades: int, spades_broken: Any) -> Cards:
    """The cards of the hand that are legal."""
    allowed = hand & (led | (led == 0) * ~(spades * (1 - spades_broken)))
    return allowed | hand * (allowed == 0)


def beating(best: Cards, led: Cards, spades: int) -> Cards:
    """All cards that would take over a trick that `best` is winning."""
    return (led | spades) & -best & ~best


def breaks_spades(rules: Rules, card: Cards, led: Cards, spades: int) -> Any:
    """Whether spades are broken by this card, once `led` is its trick's suit."""
    return (card & spades != 0) & ((led != spades) | rules.forced_lead_breaks_spades)
