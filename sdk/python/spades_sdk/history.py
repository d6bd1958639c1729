"""What the cards played so far reveal."""

from __future__ import annotations

from collections.abc import Sequence

from spades_sdk.cards import Card, Suit
from spades_sdk.position import trick_winner
from spades_sdk.rules import Rules


def seats_of_plays(plays: Sequence[int], dealer: int) -> list[int]:
    """The seat that played each card."""
    seats: list[int] = []
    leader = (dealer + 1) % 4
    for start in range(0, len(plays), 4):
        trick = plays[start : start + 4]
        seats += [(leader + offset) % 4 for offset in range(len(trick))]
        leader = trick_winner(trick, leader)
    return seats


def known_voids(plays: Sequence[Card], dealer: int, rules: Rules) -> list[set[Suit]]:
    """By seat: the suits that it cannot hold any more."""
    voids: list[set[Suit]] = [set(), set(), set(), set()]
    broken = False
    for index, seat in enumerate(seats_of_plays(plays, dealer)):
        suit, led = plays[index].suit, plays[index & ~3].suit
        if suit is not led:
            voids[seat].add(led)
            broken = broken or suit is Suit.SPADES
        elif index % 4 == 0 and suit is Suit.SPADES and not broken:
            # Only a hand of nothing but spades may lead one now.
            voids[seat].update((Suit.CLUBS, Suit.DIAMONDS, Suit.HEARTS))
            broken = rules.forced_lead_breaks_spades
    return voids
