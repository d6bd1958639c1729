"""Plays many hands to the end at once, by rules of thumb.

Arrays have a row for each seat and a column for each table. A simulated player goes by its own
cards and by those still out. Of the others' hands it knows only who is out of a suit.
"""

from collections.abc import Sequence

import numpy as np

from spades_bots._charlie_masks import (
    BIT,
    SPADES,
    SUITS,
    Flags,
    Ints,
    above,
    count,
    either,
    highest,
    lowest,
    suit_of,
)
from spades_sdk import Card, Rules, masks

PLACES = np.arange(4)[:, None]
PARTNER, LEFT = [2, 3, 0, 1], [1, 2, 3, 0]
IS_SPADES = SUITS == SPADES
TOP_SIDE_CARD = BIT[Card.parse("HA")]
BAGS_WORTH_A_SET = 3


def play_out(
    rules: Rules,
    hands: Ints,
    bids: Ints,
    tricks: Sequence[int],
    leader: int,
    spades_broken: bool,
    opening: Sequence[Ints] = (),
) -> Ints:
    """Each seat's tricks at the end. The present trick starts with `opening`, not in `hands`."""
    size = hands.shape[1]
    columns = np.arange(size)
    won = np.repeat(np.array(tricks, dtype=np.int64)[:, None], size, axis=1)
    hands, leaders, broken = hands.copy(), np.full(size, leader), np.full(size, spades_broken)
    for left in range(13 - sum(tricks), 0, -1):
        cells = ((leaders + PLACES) & 3) * size + columns
        trick = Trick(rules, hands.take(cells), bids.take(cells), won.take(cells), left)
        trick.play(opening, broken)
        opening = ()
        hands.reshape(-1)[cells] = trick.hands
        broken |= masks.breaks_spades(rules, trick.best, trick.led, SPADES)
        leaders = (leaders + trick.winner) & 3
        won.reshape(-1)[leaders * size + columns] += 1
    return won


class Trick:
    """One trick at every table. Row 0 is the leader."""

    def __init__(self, rules: Rules, hands: Ints, bids: Ints, won: Ints, left: int) -> None:
        self.hands = hands
        self.out: Ints = hands.sum(axis=0) ^ hands
        self.on_nil: Flags = (bids | won) == 0
        self.has_nil = bool(self.on_nil.any())
        counts = ~self.on_nil if rules.failed_nil_tricks == "partner" else bids > 0
        needs = (bids - won) * counts
        ours = needs + needs[PARTNER]
        theirs = ours[LEFT]
        sure = count(hands & SPADES & above(highest(self.out)))
        for_bid = (sure < ours) & (ours <= left)
        for_set = (theirs > 0) & (theirs <= left) & (left - theirs - ours < BAGS_WORTH_A_SET)
        self.counts: Flags = counts
        self.wants: Flags = counts & (for_bid | for_set | (rules.bag_penalty <= rules.bag_limit))

    def play(self, opening: Sequence[Ints], broken: Flags) -> None:
        self.best = opening[0] if opening else self.lead(broken)
        self.led = suit_of(self.best)
        self.winner = np.zeros_like(self.best)
        self.hands[0] &= ~self.best
        for place in (1, 2, 3):
            beating = masks.beating(self.best, self.led, SPADES)
            card = opening[place] if place < len(opening) else self.follow(place, beating)
            self.hands[place] &= ~card
            self.winner[card & beating != 0] = place
            self.best = np.maximum(self.best, card & beating)

    def lead(self, broken: Flags) -> Ints:
        """Give each suit a card and a cost, and lead the cheapest."""
        hand = self.hands[0]
        held, out = masks.playable(hand, 0, SPADES, broken) & SUITS, self.out[0] & SUITS
        top, bottom = highest(held), lowest(held)
        master, length, under = top > out, count(held), count(out & (bottom - 1))
        void = self.hands[1:, None] & SUITS == 0
        ruffs = void & (self.hands[1:, None] & SPADES != 0)
        ruffed = ruffs[0] | ruffs[2]
        exposes_honour = np.bitwise_count(out & -top) == 1
        cashes = master & ~ruffed
        others = count(out)
        cashes[3] &= (2 * length[3] > others[3]) & (others[3] > 0) | (held[3] == hand)
        # Cash a master, or else lead low from a short suit that the rivals cannot ruff.
        to_win = np.where(
            cashes,
            13 - others + 14 * IS_SPADES,
            64 + length + 16 * exposes_honour - 32 * ruffs[1] + 64 * ruffed + 128 * IS_SPADES,
        )
        cost = np.where(self.wants[0], to_win, under + 16 * (bottom > out))
        high = self.wants[0] & cashes
        if self.has_nil:
            exposed = self.on_nil[1] & ~void[0] | self.on_nil[3] & ~void[2]
            presses = exposed & (under <= 2) & (others - under >= 2) & ~self.on_nil[0]
            covers = self.on_nil[2] & ~self.on_nil[0]
            to_cover = 2 * count(out & -top) * ~void[1] + IS_SPADES
            cost = np.where(covers, to_cover, np.where(presses, under, cost + 4))
            high = np.where(covers, master | ~void[1], high & ~presses)
        # With the cost in the bits above the card, one minimum finds both.
        ranked = (cost + 512 * (held == 0)) << 52 | np.where(high, top, bottom)
        card: Ints = ranked.min(axis=0) & ((1 << 52) - 1)
        return card

    def follow(self, place: int, beating: Ints) -> Ints:
        """The highest card of `high`, or else the lowest of `low`, or else the lowest of all."""
        hand, out = self.hands[place], self.out[place] & self.led
        following = hand & self.led
        legal = either(following, hand)
        winners = legal & beating
        losers = legal ^ winners
        partner_wins = self.winner == place ^ 2
        high_to_win = np.zeros_like(hand)
        if place == 3:
            low = winners * ~(partner_wins & self.counts[1])
            high_to_lose = either(losers, legal)
        else:
            after = self.hands[place + 1]
            ruffed = (after & self.led == 0) & (after & SPADES != 0)
            threat = np.where(ruffed, TOP_SIDE_CARD, highest(out) * (after & self.led != 0))
            contests = ~(partner_wins & self.counts[0] & (self.best > threat))
            low = (winners & above(threat)) * contests
            if place == 2:
                strong = partner_wins & (np.bitwise_count(out & beating) <= 1)
                high_to_win = winners * (contests & (low == 0) & ~ruffed & ~strong)
            high_to_lose = losers
        wants = self.wants[place]
        if self.has_nil:
            # Stay under a rival's nil; play high ahead of partner's, and overtake it.
            best_is_low = np.bitwise_count(out & (self.best - 1)) <= 3
            presses = np.zeros_like(wants)
            for rival in (place ^ 1, place ^ 3):
                if rival < place:
                    presses |= self.on_nil[rival] & (self.winner == rival) & (losers != 0)
                else:
                    follows = (self.hands[rival] & self.led != 0) & (self.best & self.led != 0)
                    presses |= self.on_nil[rival] & follows & best_is_low
            covers = self.on_nil[place ^ 2] & ~self.on_nil[place]
            wants = wants & ~presses
            if place == 1:
                shields = covers & (self.hands[3] & self.led != 0)
                shield = winners * (np.bitwise_count(out & beating) > 2)
                high_to_win = (shield & following) * shields
                low = np.where(shields, shield, low * self.wants[1])
            else:
                rescues = covers & partner_wins
                high_to_win = high_to_win * (self.wants[place] & ~rescues)
                low = np.where(rescues, winners, low * self.wants[place])
            wants = wants | covers
        high = np.where(wants, high_to_win, high_to_lose)
        return either(highest(high), lowest(either(low * wants, legal)))
