"""The default policy: a club player's rules of thumb, written to take few branches."""

from __future__ import annotations

from spades_sdk.search.bits import (
    CLUBS,
    EACH_SUIT,
    SPADES,
    above,
    count,
    either,
    highest,
    lowest,
    suit_of,
)
from spades_sdk.search.compiling import inlined
from spades_sdk.search.table import Turn

_LOW_CARDS = EACH_SUIT * 0x007C
"""The two to the six of each suit."""
_SPARE_TRICKS_WORTH_A_SET = 3


@inlined
def default_policy(turn: Turn) -> int:
    """The card that `evaluate` plays without a policy. One of your own may call it."""
    left, partner, right = _is_on_nil(turn, 1), _is_on_nil(turn, 2), _is_on_nil(turn, 3)
    if _is_on_nil(turn, 0):
        return _safest_lead(turn) if turn.place == 0 else _duck(turn)
    wants = _wants_tricks(turn)
    if partner:
        return _cover(turn, wants)
    card = _press(turn, left, right) if left | right else 0
    if card:
        return card
    if turn.place == 0:
        return _lead_to_win(turn) if wants else _safest_lead(turn)
    return _follow_to_win(turn) if wants else _duck(turn)


@inlined
def _is_on_nil(turn: Turn, seat: int) -> bool:
    return turn.bids[seat] | turn.tricks[seat] == 0


@inlined
def _wants_tricks(turn: Turn) -> bool:
    """For the contract, to set the others, or because bags cost nothing."""
    (ours, theirs), left = turn.needs, count(turn.hand)
    sure = count(turn.hand & SPADES & above(highest(turn.unseen)))
    for_contract = (sure < ours) & (ours <= left)
    for_set = (theirs > 0) & (theirs <= left) & (left - theirs - ours < _SPARE_TRICKS_WORTH_A_SET)
    return (turn.bids[0] > 0) & (for_contract | for_set | (turn.bag_costs[0] <= 1))


@inlined
def _down_from_top(cards: int) -> int:
    """In each suit, every bit from its highest card down."""
    cards |= cards >> 1 & EACH_SUIT * 0x7FFF
    cards |= cards >> 2 & EACH_SUIT * 0x3FFF
    cards |= cards >> 4 & EACH_SUIT * 0x0FFF
    return cards | cards >> 8 & EACH_SUIT * 0x00FF


@inlined
def _by_rank(cards: int) -> int:
    """The ranks that are there in any suit."""
    cards |= cards >> 32
    return (cards | cards >> 16) & CLUBS


@inlined
def _lowest_rank(cards: int) -> int:
    return lowest(cards & lowest(_by_rank(cards)) * EACH_SUIT)


@inlined
def _highest_rank(cards: int) -> int:
    return lowest(cards & highest(_by_rank(cards)) * EACH_SUIT)


@inlined
def _ruffable(turn: Turn, seat: int) -> int:
    """The side suits that this seat is known to lack, unless it lacks spades too."""
    voids = turn.voids[seat]
    return voids * ((voids & SPADES == 0) & (turn.unseen & SPADES != 0))


@inlined
def _lead_to_win(turn: Turn) -> int:
    """Cash a master, let partner ruff, or lead low from a suit that the others cannot ruff."""
    sides, spades = turn.legal & ~SPADES, turn.legal & SPADES
    masters = turn.legal & ~_down_from_top(turn.unseen)
    safe = sides & ~(_ruffable(turn, 1) | _ruffable(turn, 3))
    draws = (2 * count(spades) > count(turn.unseen & SPADES)) | (sides == 0)
    cash = either(masters & safe, masters & spades * draws)
    low = either(either(safe & _ruffable(turn, 2), safe), either(sides, spades))
    return either(lowest(cash), _lowest_rank(low))


@inlined
def _safest_lead(turn: Turn) -> int:
    """A low card that somebody can still beat."""
    return _lowest_rank(either(turn.legal & _down_from_top(turn.unseen), turn.legal))


@inlined
def _duck(turn: Turn) -> int:
    """The highest card that loses. If all win, the last to play may as well shed the highest."""
    losers = turn.legal & ~turn.beating
    shed = either(highest(losers & (turn.led | SPADES)), _highest_rank(losers))
    return either(shed, highest(turn.legal) if turn.place == 3 else lowest(turn.legal))


@inlined
def _cheapest(turn: Turn) -> int:
    return _lowest_rank(either(turn.legal & ~SPADES, turn.legal))


@inlined
def _follow_to_win(turn: Turn) -> int:
    winners, out = turn.legal & turn.beating, turn.unseen & turn.led
    if turn.place == 3:
        return either(lowest(winners) * (turn.winner != 2), _cheapest(turn))
    is_ruffed = _ruffable(turn, 1) & turn.led != 0
    threat = highest(out & ~turn.voids[1])
    sure = winners & (SPADES if is_ruffed else above(threat))
    # Third hand plays high, unless partner's card is good already.
    is_good = (turn.winner == 2) & (count(out & turn.beating) <= 1) & (not is_ruffed)
    high = highest(winners) * ((turn.place == 2) & (not is_ruffed))
    return either(either(lowest(sure), high) * (not is_good), _cheapest(turn))


@inlined
def _cover(turn: Turn, wants: bool) -> int:
    """Play high ahead of partner's nil, and overtake it."""
    legal = turn.legal
    if turn.place == 0:
        masters = legal & ~_down_from_top(turn.unseen)
        return either(
            lowest(masters), either(_lowest_rank(legal & turn.voids[2]), _highest_rank(legal))
        )
    winners = legal & turn.beating
    if turn.place == 1:
        is_open = (count(turn.unseen & turn.led & turn.beating) > 2) & (
            turn.voids[2] & turn.led == 0
        )
        if is_open and winners:
            return highest(winners) if winners & turn.led else lowest(winners)
    elif turn.winner == 2:
        return either(lowest(winners), _cheapest(turn))
    return _follow_to_win(turn) if wants else _cheapest(turn)


@inlined
def _press(turn: Turn, left: bool, right: bool) -> int:
    """A card that may leave the trick with a rival's nil, or 0 if there is none."""
    if turn.place == 0:
        follows = ~turn.voids[1] * left | ~turn.voids[3] * right
        card = _lowest_rank(turn.legal & follows & _LOW_CARDS)
        return card * (count(turn.unseen & suit_of(card) & above(card)) >= 2)
    losers = turn.legal & ~turn.beating
    is_winning = (left & (turn.winner == 1)) | (right & (turn.winner == 3))
    is_to_come = left & (turn.place < 3) & (turn.voids[1] & turn.led == 0)
    is_low = (turn.best & turn.led != 0) & (count(turn.unseen & turn.led & (turn.best - 1)) <= 2)
    if is_winning:
        return _duck(turn) * (losers != 0)
    return either(_highest_rank(losers), lowest(turn.legal)) * (is_to_come & is_low)
