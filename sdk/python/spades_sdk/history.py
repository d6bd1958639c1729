"""What the cards played so far reveal."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

from spades_sdk.cards import Suit
from spades_sdk.position import trick_winner
from spades_sdk.rules import Rules

_SPADES = Suit.SPADES
_SUIT_NUMBERS = bytes(number >> 4 for number in range(256))
_OTHERS = [bytes(number for number in range(64) if number >> 4 != suit) for suit in Suit]
_PATTERNS = {
    bytes((led, *others)): (
        led,
        [place for place, suit in enumerate(others, 1) if suit != led],
        led != _SPADES and _SPADES in others,
    )
    for led in Suit
    for length in range(4)
    for others in product(range(4), repeat=length)
}
"""By a trick's suits: the suit led, the places that did not follow it, and whether one ruffed."""


def seats_of_plays(plays: Sequence[int], dealer: int) -> list[int]:
    """The seat that played each card."""
    seats: list[int] = []
    leader = (dealer + 1) % 4
    for start in range(0, len(plays), 4):
        trick = plays[start : start + 4]
        seats += [(leader + offset) % 4 for offset in range(len(trick))]
        leader = trick_winner(trick, leader)
    return seats


def known_voids(plays: Sequence[int], dealer: int, rules: Rules) -> list[set[Suit]]:
    """By seat: the suits that it cannot hold any more."""
    cards = bytes(plays)
    suits = cards.translate(_SUIT_NUMBERS)
    voids: list[set[Suit]] = [set(), set(), set(), set()]
    broken = False
    leader = dealer + 1
    # Rule-based bots read this at every card, so it works on whole tricks, as bytes.
    for start in range(0, len(cards), 4):
        trick = cards[start : start + 4]
        led, discarders, is_ruffed = _PATTERNS[suits[start : start + 4]]
        if led is _SPADES and not broken:
            # Only a hand of nothing but spades may lead one now.
            voids[leader & 3].update((Suit.CLUBS, Suit.DIAMONDS, Suit.HEARTS))
            broken = rules.forced_lead_breaks_spades
        if discarders:
            for place in discarders:
                voids[(leader + place) & 3].add(led)
            broken = broken or is_ruffed
            leader += trick.index(max(trick if is_ruffed else trick.translate(None, _OTHERS[led])))
        else:
            leader += trick.index(max(trick))
    return voids
