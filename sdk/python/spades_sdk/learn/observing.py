"""`encode` and `action_mask`, for many tables at once."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from spades_sdk.learn.encoding import (
    ACTIONS,
    DECLINE_BLIND_NIL,
    FIELDS,
    FIRST_BID,
    HIGH,
    LOW,
    OBSERVATION_SIZE,
    SUIT_BITS,
    masters,
)
from spades_sdk.learn.tables import OFFER, PLAY, SPADE_CARDS, Bools, Ints, Tables
from spades_sdk.masks import beating

_STEPS = np.arange(4)[:, None]
_FIRST_FLAG, _FIRST_AMOUNT = FIELDS["kind"].start, FIELDS["bids"].start


def observe(tables: Tables) -> tuple[NDArray[np.float32], Bools]:
    """New arrays of the observations and the masks of the seats on turn."""
    rules, turn, kind, place = tables.rules, tables.turn, tables.kind, tables.place
    # These have a column for each table, as NumPy is slow along short rows.
    seats = 4 * tables.rows + ((turn + _STEPS) & 3)
    teams = 2 * tables.rows + ((turn + _STEPS[:2]) & 1)
    played, bids, tricks = (a.take(seats) for a in (tables.played, tables.bids, tables.tricks))
    hand = tables.hands.take(seats[0]) * (kind != OFFER)
    unseen = (1 << 52) - 1 - hand - played.sum(axis=0)
    legal, is_led = tables.legal_cards(hand), place > 0
    winning = legal & beating(tables.best, SUIT_BITS << 13 * tables.led, SPADE_CARDS) * is_led

    flags = {
        "kind": 1 << kind,
        "place": 1 << np.where(kind == PLAY, place, tables.bids_made),
        "led": is_led << tables.led,
        "winner": is_led << ((tables.winner - turn) & 3),
        "voids": (tables.voids.take(seats) << 4 * _STEPS).sum(axis=0),
        "has_bid": _flags(bids >= 0),
        "nil": _flags(bids == 0),
        "nil_alive": _flags((bids == 0) & (tricks == 0)),
        "blind_nil": _flags(tables.blind_nils.take(seats)),
        "spades_broken": tables.spades_broken.astype(np.int64),
    }
    # The flags fit in one more set of 52 bits, and the amounts overwrite the rest of it.
    packed = np.zeros_like(turn)
    for name, value in flags.items():
        packed |= value << FIELDS[name].start - _FIRST_FLAG
    sets = [hand, legal, winning, masters(hand, unseen), tables.trick, *played, packed]
    bits = _unpacked(sets)
    observations = bits.astype(np.float32)

    made = np.maximum(bids, 0)
    counts = [
        made,
        tricks,
        np.minimum(tables.tricks_needed(made, tricks), 13),
        *(np.bitwise_count(cards >> 13 * _STEPS & SUIT_BITS) for cards in (hand, unseen)),
        13 - tricks.sum(axis=0),
    ]
    amounts = [
        np.vstack(counts) / 13,
        np.clip(tables.score.take(teams) / (2 * rules.target), LOW, HIGH),
        tables.bags.take(teams) / rules.bag_limit,
        tables.hand_number / rules.max_hands,
    ]
    observations[:, _FIRST_AMOUNT:] = np.vstack(amounts, dtype=np.float32).T

    masks = np.empty((len(turn), ACTIONS), np.bool_)
    masks[:, :FIRST_BID] = bits[:, FIELDS["legal"]].view(np.bool_)
    masks[:, FIRST_BID:DECLINE_BLIND_NIL] = tables.legal_bids(hand, bids[2])
    masks[:, DECLINE_BLIND_NIL:] = (kind == OFFER)[:, None]
    return observations, masks


def _flags(by_seat: Bools) -> Ints:
    flags: Ints = (by_seat << _STEPS).sum(axis=0)
    return flags


def _unpacked(sets: list[Ints]) -> NDArray[np.uint8]:
    """Sets of 52 bits, end to end in a row for each table. Long rows unpack quickest."""
    words = np.zeros((OBSERVATION_SIZE // 64 + 1, len(sets[0])), "<i8")
    for number, bits in enumerate(sets):
        word, start = divmod(52 * number, 64)
        words[word] |= bits << start
        words[word + 1] |= bits >> 64 - start
    as_bytes = words.T.copy().view(np.uint8)
    return np.unpackbits(as_bytes, axis=1, count=OBSERVATION_SIZE, bitorder="little")
