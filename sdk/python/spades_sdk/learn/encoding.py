"""The observation and the actions that every environment, data set and trained bot shares.

An observation is made from a `View` alone, so it holds only what the seat may know. Its seats
count from the one on turn (self, left, partner, right), and its teams are ours, then theirs.
Suits and cards are in `DECK` order: C2 to CA, then diamonds, hearts and spades. Any change to its
values needs a new `VERSION`. `FIELDS[name]` is a field's slice, and "over" means "divided by".

Field          Start  Size  Value
hand               0    52  1 for each card held; none while blind nil is on offer
legal             52    52  The cards that may be played
winning          104    52  The legal cards that beat the trick so far; none on lead
masters          156    52  The cards held with no higher card of their suit unseen
trick            208    52  The cards of the current trick
played           260   208  By seat, its cards played in this hand, with the current trick's
kind             468     3  What is asked: blind nil, a bid or a card
place            471     4  First to fourth, in the bidding or the trick
led              475     4  The suit led, if any
winner           479     4  The seat that is winning the trick, if any
voids            483    16  By seat, the suits that the play has shown it to be out of
has_bid          499     4  The seats that have bid
nil              503     4  The seats that bid either nil
nil_alive        507     4  Those of them with no trick
blind_nil        511     4  The seats that bid blind nil
spades_broken    515     1  1 once they are
bids             516     4  By seat, over 13; 0 until made
tricks           520     4  By seat, over 13
needs            524     2  By team, its bid less the tricks that count for it, over 13; at most 1
lengths          526     4  By suit, the cards held, over 13
unseen           530     4  By suit, the cards neither held nor played, over 13
tricks_left      534     1  With the current one, over 13
score            535     2  By team, over twice `target`, cut off at -1 and 1
bags             537     2  By team, over `bag_limit`
hand_number      539     1  The hands finished, over `max_hands`

Actions 0 to 51 are the cards, and 52 to 65 the bids 0 (nil) to 13. Action 66 declines blind nil,
and 67 bids it.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import accumulate
from operator import index
from types import MappingProxyType
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from spades_sdk.cards import DECK, Card
from spades_sdk.facts import KIND_NUMBERS
from spades_sdk.hand import Choice
from spades_sdk.position import beats, trick_winner
from spades_sdk.scoring import contract_tricks
from spades_sdk.view import View

VERSION = 1

FIRST_BID, DECLINE_BLIND_NIL, BID_BLIND_NIL = 52, 66, 67
ACTIONS = 68

_CARD_SETS = {"hand": 52, "legal": 52, "winning": 52, "masters": 52, "trick": 52, "played": 208}
_FLAGS = {
    "kind": 3,
    "place": 4,
    "led": 4,
    "winner": 4,
    "voids": 16,
    "has_bid": 4,
    "nil": 4,
    "nil_alive": 4,
    "blind_nil": 4,
    "spades_broken": 1,
}
_AMOUNTS = {
    "bids": 4,
    "tricks": 4,
    "needs": 2,
    "lengths": 4,
    "unseen": 4,
    "tricks_left": 1,
    "score": 2,
    "bags": 2,
    "hand_number": 1,
}
_SIZES = _CARD_SETS | _FLAGS | _AMOUNTS

FIELDS: Mapping[str, slice] = MappingProxyType(
    {
        name: slice(end - size, end)
        for (name, size), end in zip(_SIZES.items(), accumulate(_SIZES.values()), strict=True)
    }
)
"""Where each part of an observation lies."""
OBSERVATION_SIZE = sum(_SIZES.values())
LOW, HIGH = -1.0, 1.0
"""The bounds of every value in an observation."""

SUIT_BITS = 0x1FFF
_ALL_CARDS = (1 << 52) - 1
_ACTION_OF_CARD = {card: action for action, card in enumerate(DECK)}
_BIT = {card: 1 << action for card, action in _ACTION_OF_CARD.items()}
_WITHIN_SUITS = [
    (shift, sum(SUIT_BITS >> shift << 13 * suit for suit in range(4))) for shift in (1, 2, 4, 8)
]
_CardSet = TypeVar("_CardSet", int, NDArray[np.int64])


def masters(hand: _CardSet, unseen: _CardSet) -> _CardSet:
    """The cards of a hand with no higher card of their suit unseen. A set has a bit a card."""
    for shift, within in _WITHIN_SUITS:
        unseen = unseen | (unseen >> shift & within)
    return hand & ~unseen


def encode(view: View) -> NDArray[np.float32]:
    """The observation of a view: `OBSERVATION_SIZE` values from -1 to 1, laid out as `FIELDS`."""
    rules, seat, kind = view.rules, view.seat, view.kind
    seats = [(seat + step) % 4 for step in range(4)]
    teams = [view.team, 1 - view.team]
    plays, trick, legal, tricks = view.plays, view.trick, view.legal_cards, view.tricks
    bids, blind_nils, voids = view.bids, view.blind_nils, view.voids

    played = [0, 0, 0, 0]
    for player, card in zip(view.played_by, plays, strict=True):
        played[player] |= _BIT[card]
    hand = _card_set(view.hand)
    unseen = _ALL_CARDS - hand - sum(played)
    led = winner = winning = 0
    if trick:
        best = trick_winner(trick)
        led, winner = 1 << trick[0].suit, 1 << (best - len(trick)) % 4
        winning = _card_set(card for card in legal if beats(card, trick[best]))
    card_sets = [hand, _card_set(legal), winning, masters(hand, unseen), _card_set(trick)]
    card_sets += [played[each] for each in seats]

    # Bit 0 of each field's number is its first value.
    flags = {
        "kind": 1 << KIND_NUMBERS[kind] - 1,
        "place": 1 << (len(trick) if kind == "play" else 4 - bids.count(None)),
        "led": led,
        "winner": winner,
        "voids": sum(1 << 4 * at + suit for at, each in enumerate(seats) for suit in voids[each]),
        "has_bid": _flags(bids[each] is not None for each in seats),
        "nil": _flags(bids[each] == 0 for each in seats),
        "nil_alive": _flags(bids[each] == 0 == tricks[each] for each in seats),
        "blind_nil": _flags(blind_nils[each] for each in seats),
        "spades_broken": int(view.spades_broken),
    }
    bits = sum(cards << 52 * at for at, cards in enumerate(card_sets))
    bits += sum(value << FIELDS[name].start for name, value in flags.items())

    made = [bid or 0 for bid in bids]
    counts = [
        *(made[each] for each in seats),
        *(tricks[each] for each in seats),
        *(
            min(made[team] + made[team + 2] - contract_tricks(rules, team, made, tricks), 13)
            for team in teams
        ),
        *(
            (cards >> at & SUIT_BITS).bit_count()
            for cards in (hand, unseen)
            for at in (0, 13, 26, 39)
        ),
        13 - len(plays) // 4,
    ]
    observation = np.unpackbits(
        np.frombuffer(bits.to_bytes(OBSERVATION_SIZE // 8 + 1, "little"), np.uint8),
        count=OBSERVATION_SIZE,
        bitorder="little",
    ).astype(np.float32)
    observation[FIELDS["bids"].start :] = [
        *(count / 13 for count in counts),
        *(max(LOW, min(view.score[team] / (2 * rules.target), HIGH)) for team in teams),
        *(view.bags[team] / rules.bag_limit for team in teams),
        view.hand_number / rules.max_hands,
    ]
    return observation


def action_mask(view: View) -> NDArray[np.bool_]:
    """Which of the `ACTIONS` are legal."""
    mask = np.zeros(ACTIONS, np.bool_)
    if view.kind == "play":
        mask[[_ACTION_OF_CARD[card] for card in view.legal_cards]] = True
    elif view.kind == "bid":
        mask[[FIRST_BID + bid for bid in view.legal_bids]] = True
    else:
        mask[DECLINE_BLIND_NIL:] = True
    return mask


def choice_of(view: View, action: int | np.integer) -> Choice:
    """The choice that an action stands for. Raises `ValueError` if it is not legal."""
    action = index(action)
    mask = action_mask(view)
    if not (0 <= action < ACTIONS and mask[action]):
        raise ValueError(f"action {action} is illegal; legal: {np.flatnonzero(mask).tolist()}")
    if action < FIRST_BID:
        return DECK[action]
    return action - FIRST_BID if action < DECLINE_BLIND_NIL else action == BID_BLIND_NIL


def action_of(view: View, choice: Choice) -> int:
    """The action that stands for a choice. Raises `ValueError` if it is not legal."""
    if view.kind == "play" and choice in view.legal_cards:
        return _ACTION_OF_CARD[Card(choice)]
    if view.kind == "bid" and not isinstance(choice, Card | bool) and choice in view.legal_bids:
        return FIRST_BID + index(choice)
    if view.kind == "blind_nil" and isinstance(choice, bool | np.bool_):
        return BID_BLIND_NIL if choice else DECLINE_BLIND_NIL
    legal = view.legal_cards or view.legal_bids or [False, True]
    raise ValueError(f"the choice {choice!r} is illegal; legal: {legal}")


def _card_set(cards: Iterable[Card]) -> int:
    return sum(map(_BIT.__getitem__, cards))


def _flags(values: Iterable[bool]) -> int:
    return sum(value << at for at, value in enumerate(values))
