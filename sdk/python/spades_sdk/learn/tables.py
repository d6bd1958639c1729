"""The state of many games at once, moved on by the rules that `Game` uses.

Every array has a row for each table, and a set of cards is an integer with a bit for each.
Choices are taken on trust: `VectorEnv` checks them.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from spades_sdk import masks, outcome, scoring
from spades_sdk.cards import Suit
from spades_sdk.learn.encoding import BID_BLIND_NIL, DECLINE_BLIND_NIL, FIRST_BID, SUIT_BITS
from spades_sdk.rules import COUNTS, Rules, bid_table, is_far_enough_behind

Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

OFFER, BID, PLAY = range(3)
SPADES = int(Suit.SPADES)
SPADE_CARDS = SUIT_BITS << 13 * SPADES
_SIDE_SUITS = 0b0111


def shuffled(rng: np.random.Generator, count: int) -> Ints:
    """That many deals, each as four sets of cards."""
    decks = rng.permuted(np.tile(1 << np.arange(52, dtype=np.int64), (count, 1)), axis=1)
    deals: Ints = decks.reshape(count, 4, 13).sum(axis=2)
    return deals


class Tables:
    """The state of many games."""

    def __init__(self, count: int, rules: Rules, rng: np.random.Generator) -> None:
        self.rules, self._rng = rules, rng
        self.rows = np.arange(count)
        legal, blind_nil = bid_table(rules)
        self._legal_bids = np.array([[np.isin(COUNTS, bids) for bids in row] for row in legal])
        self._blind_nil = np.array(blind_nil)
        self.kind, self.turn, self.hand_number, self.bids_made = np.zeros((4, count), np.int64)
        # The current trick: its cards, their number, the suit led, the best card's bit, its seat.
        self.trick, self.place, self.led, self.best, self.winner = np.zeros((5, count), np.int64)
        # By seat. A bid is -1 until it is made, and voids have a bit for each suit.
        self.hands, self.played, self.voids = np.zeros((3, count, 4), np.int64)
        self.bids, self.tricks = np.zeros((2, count, 4), np.int64)
        self.blind_nils = np.zeros((count, 4), np.bool_)
        self.score, self.bags = np.zeros((2, count, 2), np.int64)
        self.spades_broken = np.zeros(count, np.bool_)
        self.deal(self.rows)

    def deal(self, rows: Ints) -> None:
        self.hands[rows] = shuffled(self._rng, len(rows))
        for array in (self.played, self.voids, self.tricks, self.blind_nils):
            array[rows] = 0
        self.bids[rows], self.bids_made[rows], self.spades_broken[rows] = -1, 0, False
        self.turn[rows] = self.hand_number[rows] & 3
        self._ask_for_bid(rows)

    def restart(self, rows: Ints) -> None:
        """Clear the score sheet, for a new game from the next `deal`."""
        self.score[rows] = self.bags[rows] = self.hand_number[rows] = 0

    def legal_cards(self, hand: Ints) -> Ints:
        """What each seat on turn may play from this hand."""
        led = (SUIT_BITS << 13 * self.led) * (self.place > 0)
        legal = masks.playable(hand, led, SPADE_CARDS, self.spades_broken)
        return np.where(self.kind == PLAY, legal, 0)

    def legal_bids(self, hand: Ints, partner_bid: Ints) -> Bools:
        """For each seat on turn, whether it may make each bid."""
        legal: Bools = self._legal_bids[partner_bid, np.bitwise_count(hand & SPADE_CARDS)]
        legal[self.kind != BID] = False
        return legal

    def apply(self, actions: Ints) -> Ints:
        """Make a choice at every table, and return the rows whose last card it was."""
        is_card = actions < FIRST_BID
        bidding, playing = np.flatnonzero(~is_card), np.flatnonzero(is_card)
        self._bid(bidding, actions[bidding])
        return self._play(playing, actions[playing])

    def tricks_needed(self, bids: Any, tricks: Any) -> Ints:
        """By team, from arrays with a row for each seat: its bid, less the tricks that count."""
        counted = [scoring.contract_tricks(self.rules, team, bids, tricks) for team in (0, 1)]
        needed: Ints = bids[:2] + bids[2:] - counted
        return needed

    def score_hands(self, rows: Ints) -> None:
        arrays = self.bids, self.tricks, self.blind_nils, self.score, self.bags
        bids, tricks, blind_nils, score, bags = (_by_column(array, rows) for array in arrays)
        totals = scoring.score_hand(
            self.rules, bids, tricks, blind_nils=blind_nils, score=score, bags=bags
        )
        self.score[rows], self.bags[rows] = np.transpose(totals.score), np.transpose(totals.bags)
        self.hand_number[rows] += 1

    def are_over(self, rows: Ints) -> Bools:
        """Whether the hand just scored has ended each of these games."""
        score, hands = _by_column(self.score, rows), _by_column(self.hand_number, rows)
        return np.asarray(outcome.is_over(self.rules, score, hands))

    def _ask_for_bid(self, rows: Ints) -> None:
        seat = self.turn[rows]
        deficit: Any = self.score[rows, ~seat & 1] - self.score[rows, seat & 1]
        is_behind = is_far_enough_behind(self.rules, deficit)
        first = np.where(self._blind_nil[self.bids[rows, seat ^ 2]] & is_behind, OFFER, BID)
        self.kind[rows] = np.where(self.bids_made[rows] == 4, PLAY, first)

    def _bid(self, rows: Ints, actions: Ints) -> None:
        is_bid = actions != DECLINE_BLIND_NIL
        self.kind[rows] = BID
        rows, actions = rows[is_bid], actions[is_bid]
        seat, is_blind = self.turn[rows], actions == BID_BLIND_NIL
        self.bids[rows, seat] = np.where(is_blind, 0, actions - FIRST_BID)
        self.blind_nils[rows, seat] = is_blind
        self.bids_made[rows] += 1
        self.turn[rows] = (seat + 1) & 3
        self._ask_for_bid(rows)

    def _play(self, rows: Ints, cards: Ints) -> Ints:
        seat, place, best = self.turn[rows], self.place[rows], self.best[rows]
        bit, suit, is_lead = 1 << cards, cards // 13, place == 0
        led = np.where(is_lead, suit, self.led[rows])
        is_spade, was_broken = suit == SPADES, self.spades_broken[rows]
        # One flat index is much quicker than a row and a column.
        at = 4 * rows + seat
        self.hands.ravel()[at] ^= bit
        self.played.ravel()[at] |= bit
        # Only a hand of nothing but spades may lead one before they are broken.
        is_forced = is_lead & is_spade & ~was_broken
        self.voids.ravel()[at] |= (suit != led) << led | is_forced * _SIDE_SUITS
        led_cards = SUIT_BITS << 13 * led
        breaks = masks.breaks_spades(self.rules, bit, led_cards, SPADE_CARDS)
        self.spades_broken[rows] = was_broken | breaks

        takes = is_lead | (bit & masks.beating(best, led_cards, SPADE_CARDS) != 0)
        winner = np.where(takes, seat, self.winner[rows])
        is_last = place == 3
        self.led[rows], self.winner[rows] = led, winner
        self.best[rows] = np.where(takes, bit, best)
        self.trick[rows] = (self.trick[rows] | bit) * ~is_last
        self.place[rows] = (place + 1) & 3
        self.turn[rows] = np.where(is_last, winner, (seat + 1) & 3)
        self.tricks[rows[is_last], winner[is_last]] += 1
        return rows.compress(is_last & (self.hands.ravel()[at] == 0))


def _by_column(array: NDArray[Any], rows: Ints) -> Any:
    """The rules take an array of tables wherever they take a number."""
    return array[rows].T
