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


def accepted(remarks: Remarks, hand: Hand) -> dict[Spelt, Estimate]:
    legal, kept = spelt_choices(hand), {}
    kind = {"blind_nil": bool, "bid": int, "play": Card}[hand.kind]
    for choice, (points, win) in remarks.estimates:
        if isinstance(choice, int) and type(choice) is kind and choice in legal:
            estimate = Estimate(
                _within(points, -MOST_POINTS, MOST_POINTS, 1), _within(win, 0, 1, 3)
            )
            if estimate != (None, None):
                kept[legal[choice]] = estimate
    return kept


def best_first(estimates: Mapping[Spelt, Estimate]) -> list[tuple[Spelt, Estimate]]:
    """By the chance of winning, and then by points. What is missing counts as worst."""
    return sorted(estimates.items(), key=lambda x: [(n is None, -(n or 0)) for n in x[1][::-1]])


def _within(number: float | None, low: int, high: int, digits: int) -> float | None:
    return round(float(number), digits) if number is not None and low <= number <= high else None
