"""What the cards played so far reveal."""

from __future__ import annotations

from collections.abc import Sequence

from spades_sdk.cards import Card, Suit
from spades_sdk.position import trick_winner
from spades_sdk.rules import Rules

_SPADES = Suit.SPADES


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
    leader = (dealer + 1) % 4
    # Rule-based bots read this at every card, so the trick's winner is found in the same pass.
    for start in range(0, len(plays), 4):
        best = plays[start]
        led, seat = best.suit, leader
        if led is _SPADES and not broken:
            # Only a hand of nothing but spades may lead one now.
            voids[seat].update((Suit.CLUBS, Suit.DIAMONDS, Suit.HEARTS))
            broken = rules.forced_lead_breaks_spades
        for card in plays[start + 1 : start + 4]:
            seat = (seat + 1) & 3
            if card.suit is not led:
                voids[seat].add(led)
                if card.suit is not _SPADES:
                    continue
                broken = True
            if card > best:
                best, leader = card, seat
    return voids
