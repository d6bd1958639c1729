"""What a bot says its choices are worth, on the way to the record. None of it is trusted."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from spades_sdk import Card
from spades_sdk.hand import Choice, Hand

MOST_POINTS = 10**8

Spelt = int | str
"""A choice as a record has it: a bid, "nil", "blind_nil" or a card's name."""


class Estimate(NamedTuple):
    points: float | None
    win: float | None

    def rounded(self) -> Estimate:
        return Estimate(self.points and round(self.points, 1), self.win and round(self.win, 3))


class Remarks(NamedTuple):
    """Stands in for an answer's note when there are estimates too, so that others pay nothing."""

    note: str
    estimates: Iterable[tuple[object, tuple[float | None, float | None]]]


def spelt_choices(hand: Hand) -> dict[Choice, Spelt]:
    """The legal choices that a record can spell. To decline blind nil is not one."""
    if hand.kind == "play":
        return {card: str(card) for card in hand.position.legal_cards}
    if hand.kind == "bid":
        return {bid: bid or "nil" for bid in hand.facts().legal_bids}
    return {True: "blind_nil"}


def sound(remarks: Remarks, hand: Hand) -> dict[Choice, Estimate]:
    """The estimates that are of legal choices and in range, unrounded."""
    legal = (False, True) if hand.kind == "blind_nil" else spelt_choices(hand)
    kind, kept = {"blind_nil": bool, "bid": int, "play": Card}[hand.kind], {}
    for choice, (points, win) in remarks.estimates:
        if isinstance(choice, int) and type(choice) is kind and choice in legal:
            estimate = Estimate(_within(points, -MOST_POINTS, MOST_POINTS), _within(win, 0, 1))
            if estimate != (None, None):
                kept[choice] = estimate
    return kept


def accepted(remarks: Remarks, hand: Hand) -> dict[Spelt, Estimate]:
    """Those that a record keeps."""
    spelt = spelt_choices(hand)
    return {spelt[c]: each.rounded() for c, each in sound(remarks, hand).items() if c in spelt}


def best_first(estimates: Mapping[Spelt, Estimate]) -> list[tuple[Spelt, Estimate]]:
    """By the chance of winning, and then by points. What is missing counts as worst."""
    return sorted(estimates.items(), key=lambda x: [(n is None, -(n or 0)) for n in x[1][::-1]])


def _within(number: float | None, low: int, high: int) -> float | None:
    return float(number) if number is not None and low <= number <= high else None
