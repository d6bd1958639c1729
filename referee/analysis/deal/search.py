"""Finds the deals in which some hand meets a condition, and how common they are.

Ordinary deals are shuffled, and each one that has such a hand is kept. It is then turned round the
table, to bring that hand to the seat whose turn it is. So the deals are a fair sample of the
ordinary ones in which the condition arises, and a gain on them times their share is the gain on
all deals. Dealing to one seat until it fits would favour deals in which several hands do.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from time import process_time

import numpy as np

from referee.analysis.deal.condition import CARD_NAMES, Condition
from referee.errors import InputError
from referee.seats.listener import Listener
from referee.stats.intervals import Interval, score_interval
from referee.text import count_of
from spades_sdk import DECK
from spades_sdk.deals import Deal

MAX_SHUFFLES = 3_000_000
MAX_CPU_SECONDS = 90
_FEWEST_SHUFFLES = 40_000
"""So that the share is known well, however few deals are wanted."""
_FIRST_VERDICT = 250_000
"""From here on, a search that is not going to finish is given up."""
_BATCH = 1000

_NAMES = np.array(CARD_NAMES, dtype=object)
_NUMBERS = np.array(DECK, dtype=np.uint8)
_COUNTS = np.array(
    [[*(card.suit == suit for suit in range(4)), max(0, card.rank - 10)] for card in DECK], np.int8
)
"""What each card adds to the suits' lengths and to the high card points."""


@dataclass
class Found:
    deals: list[Deal] = field(default_factory=list)
    by_hands: list[int] = field(default_factory=lambda: [0] * 5)
    """All the deals that were shuffled, by how many of their hands met the condition."""

    @property
    def shuffles(self) -> int:
        return sum(self.by_hands)

    @property
    def share_of_hands(self) -> Interval:
        return score_interval(self.by_hands)

    @property
    def share_of_deals(self) -> Interval:
        return score_interval([self.by_hands[0], sum(self.by_hands[1:])])


def seat_of(number: int) -> int:
    """Who holds the chosen hand in this deal: N E S W, then E S W N, and so on.

    Without duplicate, as in hand pairs, the teams change seats with each deal. A plain rotation
    would keep step with them, and give one team every chosen hand.
    """
    return (number + number // 4) % 4


def find_deals(condition: Condition, wanted: int, seed: str, display: Listener) -> Found:
    """Raises `InputError` if the condition is too rare or too slow for so many."""
    found, deadline = Found(), process_time() + MAX_CPU_SECONDS
    with display.playing("deal", 0, wanted, lambda: f"of {found.shuffles:,} shuffled", "deals"):
        for hands in _batches(seed):
            counts = _COUNTS[hands].sum(axis=2).tolist()
            for deal, names, numbers in zip(hands, _NAMES[hands].tolist(), counts, strict=True):
                met = list(map(condition.is_met, names, numbers))
                found.by_hands[sum(met)] += 1
                if any(met) and len(found.deals) < wanted:
                    # Seats are alike in a shuffle, but the first that fits is not like the rest.
                    seats = [seat for seat in range(4) if met[seat]]
                    turn = seat_of(len(found.deals)) - seats[_pick(seed, found, len(seats))]
                    found.deals.append(tuple(map(bytes, _NUMBERS[np.roll(deal, turn, axis=0)])))
                if found.shuffles % 16 == 0 and process_time() > deadline:
                    raise InputError(
                        f"--where is too slow: {MAX_CPU_SECONDS} seconds found "
                        f"{count_of(len(found.deals), 'deal')}; simplify it, or lower --count"
                    )
            display.advanced(len(found.deals))
            if len(found.deals) < wanted:
                _check_prospects(condition, found, wanted)
            elif found.shuffles >= _FEWEST_SHUFFLES:
                break
    return found


def _pick(seed: str, found: Found, choices: int) -> int:
    return int.from_bytes(_stream(f"seat {len(found.deals)} {seed}", 8)) % choices


def _batches(seed: str) -> Iterator[np.ndarray]:
    """Places in `DECK`, by deal, seat and card. NumPy's own shuffle may change with its version."""
    for number in count():
        keys = np.frombuffer(_stream(f"deals {number} {seed}", _BATCH * 52 * 8), "<u8")
        yield np.sort(keys.reshape(_BATCH, 52).argsort().reshape(_BATCH, 4, 13))


def _stream(purpose: str, length: int) -> bytes:
    return hashlib.shake_256(purpose.encode()).digest(length)


def _check_prospects(condition: Condition, found: Found, wanted: int) -> None:
    if found.shuffles < _FIRST_VERDICT:
        return
    if not found.deals:
        raise InputError(
            f"none of {4 * found.shuffles:,} hands met {condition.text}; "
            "it is impossible or too rare, so loosen it"
        )
    share = found.share_of_deals
    assert share.high and share.low is not None
    if len(found.deals) + share.high * (MAX_SHUFFLES - found.shuffles) < wanted:
        within_reach = len(found.deals) + int(share.low * (MAX_SHUFFLES - found.shuffles))
        raise InputError(
            f"only {len(found.deals):,} of {found.shuffles:,} deals met {condition.text}, too few "
            f"to find {wanted:,} in {MAX_SHUFFLES:,}; loosen it, or give --count {within_reach}"
        )
