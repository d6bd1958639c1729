"""A sound club player. He follows rules of thumb, keeps no state and never searches.

This module bids; `_mason_play` plays the cards.
"""

from math import prod

from spades_bots._mason_play import choose_card
from spades_sdk import Bot, Card, Suit, View, run

JACK, QUEEN, KING, ACE = 11, 12, 13, 14
SIDE_SUITS = (Suit.CLUBS, Suit.DIAMONDS, Suit.HEARTS)

# The chance that a side suit's first, second and third rounds escape a ruff, by our length.
ROUND_SURVIVES = {
    1: (1.0, 0.0, 0.0),
    2: (1.0, 0.92, 0.0),
    3: (0.98, 0.88, 0.5),
    4: (0.97, 0.8, 0.3),
    5: (0.93, 0.62, 0.1),
    6: (0.87, 0.4, 0.0),
}
LONGER_SUIT_SURVIVES = (0.7, 0.15, 0.0)
# What a spare spade is worth on each round that a side suit of this length can be ruffed.
RUFFS = {0: (0.9, 0.8), 1: (0.8, 0.4), 2: (0.45,)}
# For a nil, the highest rank that is safe as a suit's lowest card, its second lowest, and so on.
SAFE_SIDE_RANKS = (5, 8, 10)
SAFE_SPADE_RANKS = (6, 8, 9)
FORCED_NIL_CHANCE = 0.3


class Mason(Bot):
    def blind_nil(self, view: View) -> bool:
        """Only when ordinary hands cannot close the gap before the game ends."""
        if view.bids[view.partner] == 0:
            return False
        behind = deficit(view)
        # The second to bid knows whether there is cover; the first waits unless all is lost.
        needed = 150 if (view.bids[view.partner] or 0) >= 3 else 250
        if behind < needed or not may_be_last_hand(view):
            return False
        view.note(f"{behind} behind with the game about to end: blind nil")
        return True

    def bid(self, view: View) -> int:
        hand = view.hand
        tricks, chance = count_tricks(hand), nil_chance(hand)
        wanted, reason = adjust_count(view, tricks)
        bid = view.nearest_bid(max(1, wanted))
        # Where house rules force a bid too high, a doubtful nil is the smaller risk.
        is_too_high = bid > max(1, wanted) and chance >= FORCED_NIL_CHANCE
        is_good_nil = tricks < 2.5 and chance >= nil_chance_needed(view)
        if 0 in view.legal_bids and (is_good_nil or is_too_high):
            view.note(f"nil, with a chance of about {chance:.0%}")
            return 0
        view.note(f"counts {tricks:.1f} tricks{reason if bid == wanted else ''}")
        return bid

    def play(self, view: View) -> Card:
        legal = view.legal_cards
        return legal[0] if len(legal) == 1 else choose_card(view)


def ranks_in(hand: list[Card], suit: Suit) -> list[int]:
    """From low to high."""
    return [card.rank for card in hand if card.suit is suit]


def count_tricks(hand: list[Card]) -> float:
    sides = [ranks_in(hand, suit) for suit in SIDE_SUITS]
    spades = ranks_in(hand, Suit.SPADES)
    honours = sum(spade_honour(spades, rank) for rank in spades if rank >= JACK)
    trumps = min(len(spades), honours + max(0, len(spades) - 3) * 0.9)
    ruffs = sorted((ruff for ranks in sides for ruff in RUFFS.get(len(ranks), ())), reverse=True)
    spare = len(spades) - round(trumps)
    return trumps + sum(ruffs[:spare]) + sum(map(side_tricks, sides))


def spade_honour(spades: list[int], rank: int) -> float:
    """An honour needs a small card to throw under each higher one that is out."""
    higher_out = ACE - rank - sum(other > rank for other in spades)
    guards = sum(other < rank for other in spades)
    return (1.0, 0.9, 0.65, 0.35)[higher_out] if guards >= higher_out else 0.25


def side_tricks(ranks: list[int]) -> float:
    survives = ROUND_SURVIVES.get(len(ranks), LONGER_SUIT_SURVIVES)
    tricks = 0.0
    for rank in (ACE, KING, QUEEN):
        if rank in ranks:
            higher_out = ACE - rank - sum(other > rank for other in ranks)
            tricks += survives[ACE - rank] * (1.0, 0.8, 0.6)[higher_out]
    return tricks


def nil_chance(hand: list[Card]) -> float:
    """A rough chance of taking no trick. The low cards of each suit decide it."""
    spades = ranks_in(hand, Suit.SPADES)
    if ACE in spades or len(spades) > 3:
        return 0.0
    chance = prod(
        max(0.0, 1 - 0.025 * max(0, rank - safe) ** 1.6)
        for rank, safe in zip(spades, SAFE_SPADE_RANKS, strict=False)
    )
    chance *= (1.0, 0.98, 0.92, 0.75)[len(spades)] * (0.5 if KING in spades else 1.0)
    for suit in SIDE_SUITS:
        ranks = ranks_in(hand, suit)
        for rank, safe in zip(ranks, SAFE_SIDE_RANKS, strict=False):
            chance *= 1 - 0.03 * max(0, rank - safe) ** 1.4
    return chance


def nil_chance_needed(view: View) -> float:
    partner = view.bids[view.partner]
    if partner == 0:
        return 0.95
    needed = 0.58 if partner is None else 0.7 - 0.04 * partner
    if may_be_last_hand(view) and deficit(view) > 60:
        return needed - 0.25
    return needed + 0.15 if deficit(view) < -150 else needed


def adjust_count(view: View, tricks: float) -> tuple[int, str]:
    """Turn a count into a bid in the light of the other bids and the score, and say why."""
    made = [bid for bid in view.bids if bid is not None]
    # Low bids from the others leave more tricks for us.
    tricks += 0.2 * sum(3.1 - (bid or 1.5) for bid in made)
    bid, reason = int(tricks + 0.35), ""
    if view.rules.bag_penalty and view.bags[view.team] + 3 >= view.rules.bag_limit:
        bid, reason = int(tricks + 0.55), "; wary of bags"
    partner = view.bids[view.partner]
    if partner is None:
        return bid, reason
    if partner and len(made) == 3 and 0 not in made:
        theirs = view.score[1 - view.team] + 10 * (sum(made) - partner)
        ours = view.score[view.team] + 10 * partner
        to_win = -((ours - max(view.rules.target, theirs + 4)) // 10)
        if to_win < bid:
            return max(1, to_win), "; this is enough to win"
        if to_win == bid + 1 and theirs >= view.rules.target:
            return min(to_win, 13 - partner), "; stretches, or the game is lost"
    return min(bid, 13 - partner), reason


def deficit(view: View) -> int:
    return view.score[1 - view.team] - view.score[view.team]


def may_be_last_hand(view: View) -> bool:
    """Whether one ordinary hand could end the game against us."""
    rules = view.rules
    return (
        view.score[1 - view.team] + 70 >= rules.target
        or view.hand_number + 1 >= rules.max_hands
        or (rules.floor is not None and view.score[view.team] - 30 <= rules.floor)
    )


if __name__ == "__main__":
    run(Mason)
