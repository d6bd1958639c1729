"""What the bids and the cards played so far reveal for certain."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from spades_sdk.cards import Suit
from spades_sdk.position import trick_winner
from spades_sdk.rules import COUNTS, Rules, bid_table

_SPADES = int(Suit.SPADES)
_SUITS = [frozenset(suit for suit in Suit if bits >> suit & 1) for bits in range(16)]

_Shown = tuple[int, int, bool]
"""The voids as four bits for each seat, the next leader, and whether spades are broken."""


def seats_of_plays(plays: Sequence[int], dealer: int) -> list[int]:
    """The seat that played each card."""
    seats: list[int] = []
    leader = (dealer + 1) % 4
    for start in range(0, len(plays), 4):
        trick = plays[start : start + 4]
        seats += [(leader + offset) % 4 for offset in range(len(trick))]
        leader = trick_winner(trick, leader)
    return seats


def spade_counts(bids: Sequence[int], dealer: int, rules: Rules) -> list[list[int]]:
    """By seat: the numbers of spades with which its bid was legal. A bid is -1 until it is made."""
    legal, counts = bid_table(rules).legal, []
    for seat, bid in enumerate(bids):
        partner_bid = bids[seat ^ 2] if (seat - dealer - 1) % 4 >= 2 else -1
        counts.append([n for n in COUNTS if bid < 0 or bid in legal[partner_bid][n]])
    return counts


def known_voids(plays: Sequence[int], dealer: int, rules: Rules) -> list[set[Suit]]:
    """By seat: the suits that it cannot hold any more."""
    voids = void_bits(plays, dealer, rules)
    north, east, south, west = voids & 15, voids >> 4 & 15, voids >> 8 & 15, voids >> 12
    return [{*_SUITS[north]}, {*_SUITS[east]}, {*_SUITS[south]}, {*_SUITS[west]}]


def void_bits(plays: Sequence[int], dealer: int, rules: Rules) -> int:
    """The same, with bit `4 * seat + suit` for each."""
    cards, forced_lead_breaks = bytes(plays), rules.forced_lead_breaks_spades
    whole = len(cards) & ~3
    shown = _after_tricks(cards[:whole], dealer, forced_lead_breaks)
    if whole < len(cards):
        shown = _after_trick(shown, cards[whole:], forced_lead_breaks)
    return shown[0]


# Rule-based bots read the voids at every card, so each open table's last tricks are remembered.
@lru_cache(maxsize=4096)
def _after_tricks(cards: bytes, dealer: int, forced_lead_breaks: bool) -> _Shown:
    if not cards:
        return 0, (dealer + 1) & 3, False
    before = _after_tricks(cards[:-4], dealer, forced_lead_breaks)
    return _after_trick(before, cards[-4:], forced_lead_breaks)


def _after_trick(before: _Shown, trick: bytes, forced_lead_breaks: bool) -> _Shown:
    voids, seat, broken = before
    led, winner = trick[0] >> 4, trick_winner(trick, seat)
    if led == _SPADES and not broken:
        # Only a hand of nothing but spades may lead one now.
        voids |= 0b0111 << 4 * seat
        broken = forced_lead_breaks
    for card in trick[1:]:
        seat = (seat + 1) & 3
        if card >> 4 != led:
            voids |= 1 << 4 * seat + led
            broken = broken or card >> 4 == _SPADES
    return voids, winner, broken
