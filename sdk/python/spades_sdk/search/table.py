"""One hand's play in a few integers, which stay in the processor's registers.

Bids and tricks have a byte for each seat. Who holds a card is told by two masks.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from spades_sdk import masks
from spades_sdk.search.bits import ALL_CARDS, CLUBS, EACH_SUIT, SPADES, lowest, suit_of
from spades_sdk.search.compiling import inlined

for _rule in (masks.playable, masks.beating, masks.breaks_spades):
    inlined(_rule)

_SIDE_SUITS = EACH_SUIT >> 16


class Turn(NamedTuple):
    """What a policy is told: all that the seat on turn knows, and no more.

    Cards are masks. Seats count clockwise from the one on turn: 0 is itself and 2 its partner.
    Of the two teams, 0 is its own.
    """

    hand: int
    legal: int
    unseen: int
    """The cards that the other three hold between them."""
    place: int
    """How many cards the trick has, 0 to 3."""
    led: int
    """The whole suit that was led, or 0."""
    best: int
    """The card that is winning the trick, or 0."""
    winner: int
    """The seat that played it."""
    beating: int
    """Every card that would beat it."""
    bids: tuple[int, int, int, int]
    tricks: tuple[int, int, int, int]
    voids: tuple[int, int, int, int]
    """By seat: the whole suits that the play has shown it to be out of."""
    needs: tuple[int, int]
    """By team: the tricks that its contract still lacks, below 0 once it has bags."""
    bag_costs: tuple[int, int]
    """By team: about what one more bag costs it at this score, in points."""
    searcher: int
    """The seat whose view is searched, for a policy that plays the others differently."""


class Terms(NamedTuple):
    """What the play needs to know of the rules, the score and the search."""

    forced_lead_breaks_spades: bool
    nil_tricks_count: bool
    ns_bag_cost: int
    ew_bag_cost: int
    searcher: int


class Table(NamedTuple):
    east_west: int
    south_west: int
    live: int
    """The cards that are not yet played."""
    seat: int
    place: int
    led: int
    best: int
    winner: int
    spades_broken: bool
    bids: int
    tricks: int
    voids: int
    """Bit `16 * suit + seat`."""


@inlined
def new_table(leader: int) -> Table:
    """Before the first card, with no hands or bids yet."""
    return Table(0, 0, ALL_CARDS, leader, 0, 0, 0, leader, False, 0, 0, 0)


@inlined
def dealt(table: Table, deal: Any, bids: int) -> Table:
    """The same moment, with these four hands and these bids."""
    _, _, live, seat, place, led, best, winner, broken, _, tricks, voids = table
    east_west, south_west = deal[1] | deal[3], deal[2] | deal[3]
    return Table(
        east_west, south_west, live, seat, place, led, best, winner, broken, bids, tricks, voids
    )


@inlined
def byte_of(packed: int, seat: int) -> int:
    return packed >> 8 * (seat & 3) & 255


@inlined
def voids_of(table: Table, seat: int) -> int:
    return (table.voids >> (seat & 3) & EACH_SUIT) * CLUBS


@inlined
def _from(packed: int, seat: int) -> tuple[int, int, int, int]:
    turned = (packed | packed << 32) >> 8 * seat
    return turned & 255, turned >> 8 & 255, turned >> 16 & 255, turned >> 24 & 255


@inlined
def turn_at(table: Table, terms: Terms) -> Turn:
    seat = table.seat
    hand = table.live & (table.east_west ^ (seat & 1) - 1) & (table.south_west ^ (seat >> 1) - 1)
    bids, tricks = _from(table.bids, seat), _from(table.tricks, seat)
    # 255 in the byte of each seat whose tricks count: adding 15 carries any bid into bit 4.
    counts = ((table.bids + 0x0F0F0F0F) >> 4 & 0x01010101) * 255
    counted = _from(table.tricks & (counts | -terms.nil_tricks_count), seat)
    costs = terms.ns_bag_cost, terms.ew_bag_cost
    return Turn(
        hand,
        masks.playable(hand, table.led, SPADES, table.spades_broken),
        table.live ^ hand,
        table.place,
        table.led,
        table.best,
        (table.winner - seat) & 3,
        masks.beating(table.best, table.led, SPADES),
        bids,
        tricks,
        (
            voids_of(table, seat),
            voids_of(table, seat + 1),
            voids_of(table, seat + 2),
            voids_of(table, seat + 3),
        ),
        (bids[0] + bids[2] - counted[0] - counted[2], bids[1] + bids[3] - counted[1] - counted[3]),
        (costs[1], costs[0]) if seat & 1 else costs,
        (terms.searcher - seat) & 3,
    )


@inlined
def led_with(table: Table, card: int, terms: Any) -> Table:
    """After a lead."""
    east_west, south_west, live, seat, _, _, _, _, broken, bids, tricks, voids = table
    led = suit_of(card)
    # Only a hand of nothing but spades may lead one before they are broken.
    voids |= (_SIDE_SUITS << seat) * ((led == SPADES) & (not broken))
    broken |= masks.breaks_spades(terms, card, led, SPADES)
    return Table(
        east_west, south_west, live ^ card, (seat + 1) & 3, 1, led, card, seat, broken, bids,
        tricks, voids,
    )  # fmt: skip


@inlined
def followed_with(table: Table, card: int, terms: Any, place: int) -> Table:
    """After any other card. Where `place` is a constant, the compiler drops the branch on it."""
    east_west, south_west, live, seat, _, led, best, winner, broken, bids, tricks, voids = table
    voids |= (lowest(led) >> 2 << seat) * (card & led == 0)
    broken |= masks.breaks_spades(terms, card, led, SPADES) & (led != SPADES)
    takes = card & masks.beating(best, led, SPADES)
    best, winner = max(best, takes), winner ^ (winner ^ seat) * (takes != 0)
    seat = (seat + 1) & 3
    if place == 3:
        seat, led, best, tricks = winner, 0, 0, tricks + (1 << 8 * winner)
    return Table(
        east_west, south_west, live ^ card, seat, (place + 1) & 3, led, best, winner, broken, bids,
        tricks, voids,
    )  # fmt: skip


@inlined
def after(table: Table, card: int, terms: Terms) -> Table:
    if table.place == 0:
        return led_with(table, card, terms)
    return followed_with(table, card, terms, table.place)
