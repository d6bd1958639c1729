"""How players tend to bid, for guessing the bids to come and for reading those that were made.

The tables are indexed by one suit of a hand, as 13 bits. `scripts/train_search.py` fits them.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from spades_sdk.search.bits import SPADES, count
from spades_sdk.search.compiling import inlined

MODEL = Path(__file__).with_name("model.npz")
STEPS = 8
"""To a trick, in the table of how far a bid misses the estimate."""
USUAL_BID = 3.1
NIL_AS_BID = 1.5

with np.load(MODEL) as _model:
    _SIDE_TRICKS, _SPADE_TRICKS = _model["tricks"].astype(np.float32)
    _SIDE_NIL, _SPADE_NIL = _model["nil_odds"].astype(np.float32)
    _RUFFS = _model["ruffs"].astype(np.float32)
    _YIELDING = float(_model["yielding"])
    _MISSES = _model["misses"].astype(np.float32)
    CLUE_ODDS = _model["clue_odds"].astype(np.float32)

_ODDS_BESIDE_A_NIL = 0.05


@inlined
def worth(hand: int) -> tuple[float, float]:
    """The bid that 13 cards suggest, and the odds that they are bid nil."""
    spades = hand >> 50
    tricks, odds, length = _SPADE_TRICKS[spades], _SPADE_NIL[spades], count(spades)
    for shift in range(2, 50, 16):
        side = hand >> shift & 0x1FFF
        tricks += _SIDE_TRICKS[side] + _RUFFS[length, count(side)]
        odds *= _SIDE_NIL[side]
    return tricks, odds


@inlined
def room_left_by(bid: int) -> float:
    """A low bid leaves more tricks for those who bid after it."""
    return _YIELDING * (USUAL_BID - (bid if bid else NIL_AS_BID))


@inlined
def nil_odds(odds: float, partner_bid: int) -> float:
    return odds * _ODDS_BESIDE_A_NIL if partner_bid == 0 else odds


@inlined
def likely_bid(hand: int, room: float, partner_bid: int, nearest_bids: Any) -> int:
    tricks, odds = worth(hand)
    wanted, spades = min(max(1, int(tricks + room + 0.5)), 13), count(hand & SPADES)
    bid: int = nearest_bids[partner_bid, spades, wanted]
    # Where house rules force a bid too high, a doubtful nil is the smaller risk.
    if nil_odds(odds, partner_bid) * 30.0 ** max(0, bid - wanted) > 1:
        bid = nearest_bids[partner_bid, spades, 0]
    return bid


@inlined
def completed_bids(seen: Any, deal: Any, own_bid: int) -> int:
    """All four bids, a byte each. Those still to come are guessed, as is `own_bid` if it is -1."""
    packed, room = 0, 0.0
    for place in range(4):
        seat = (seen.dealer + 1 + place) & 3
        bid = seen.bids[seat] if seen.bids[seat] >= 0 or seat != seen.seat else own_bid
        if bid < 0:
            partner_bid = packed >> 8 * (seat ^ 2) & 255 if place >= 2 else -1
            bid = likely_bid(deal[seat], room, partner_bid, seen.nearest_bids)
        packed |= bid << 8 * seat
        room += room_left_by(bid)
    return packed


@inlined
def chance_of_wanting(bid: int, estimate: int) -> float:
    """For an estimate in `STEPS`. Never 0, since any bot may bid anything."""
    chance: float = _MISSES[STEPS * (bid + 13) - max(STEPS, estimate)]
    return chance
