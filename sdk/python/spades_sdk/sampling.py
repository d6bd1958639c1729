"""Guessing the hidden hands.

Dealing cards one by one around the voids is biased and can reach a dead end. So the sampler
counts the layouts that follow from each way of splitting a suit, and draws in proportion.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import product
from math import factorial, prod
from operator import contains
from random import Random

from spades_sdk.cards import DECK, Card, Suit, count_spades
from spades_sdk.rules import COUNTS

_Counts = tuple[int, ...]


class HandSampler:
    """Draws evenly from the layouts that one seat cannot rule out."""

    def __init__(
        self,
        seat: int,
        hand: Sequence[Card],
        plays: Sequence[tuple[int, Card]],
        voids: Sequence[set[Suit]],
        spade_counts: Sequence[Collection[int]],
    ) -> None:
        """`spade_counts` has, by seat, the numbers of spades that it may have been dealt."""
        self._known: list[list[Card]] = [list(hand) if s == seat else [] for s in range(4)]
        room = [13 - len(cards) for cards in self._known]
        spades = [count_spades(bytes(cards)) for cards in self._known]
        for player, card in plays:
            room[player] -= 1
            spades[player] += card.suit is Suit.SPADES
        self._spades_left = [{n - spades[s] for n in spade_counts[s]} for s in range(4)]
        self._room = tuple(room)
        self._voids = voids
        seen = {*hand, *(card for _, card in plays)}
        unseen = [card for card in DECK if card not in seen]
        # Suits that everyone may hold need no counting: one shuffle deals them at the end.
        told = {Suit.SPADES for counts in spade_counts if len(counts) < len(COUNTS)}
        self._limited = sorted(told.union(*voids))
        self._by_suit = [[card for card in unseen if card.suit is s] for s in self._limited]
        self._free = [card for card in unseen if card.suit not in self._limited]
        self._weighed: dict[tuple[int, _Counts], tuple[list[_Counts], list[int]]] = {}

    def sample(self, rng: Random) -> list[list[Card]]:
        hands = [cards.copy() for cards in self._known]
        room = self._room
        for step, cards in enumerate(self._by_suit):
            split = rng.choices(*self._weigh(step, room))[0]
            _deal(cards, split, hands, rng)
            room = _less(room, split)
        _deal(self._free, room, hands, rng)
        return [sorted(hand) for hand in hands]

    def _weigh(self, step: int, room: _Counts) -> tuple[list[_Counts], list[int]]:
        """The splits of one suit, each with the number of whole layouts that it leads to."""
        if (step, room) not in self._weighed:
            splits = list(self._splits(step, room))
            weights = [_ways(s) * self._layouts(step + 1, _less(room, s)) for s in splits]
            self._weighed[step, room] = splits, weights
        return self._weighed[step, room]

    def _layouts(self, step: int, room: _Counts) -> int:
        return _ways(room) if step == len(self._limited) else sum(self._weigh(step, room)[1])

    def _splits(self, step: int, room: _Counts) -> Iterator[_Counts]:
        suit, size = self._limited[step], len(self._by_suit[step])
        most = [0 if suit in self._voids[seat] else min(size, room[seat]) for seat in range(4)]
        for first_three in product(*(range(limit + 1) for limit in most[:3])):
            last = size - sum(first_three)
            split = (*first_three, last)
            if 0 <= last <= most[3] and (
                suit is not Suit.SPADES or all(map(contains, self._spades_left, split))
            ):
                yield split


def _ways(counts: _Counts) -> int:
    return factorial(sum(counts)) // prod(map(factorial, counts))


def _less(room: _Counts, split: _Counts) -> _Counts:
    return tuple(space - taken for space, taken in zip(room, split, strict=True))


def _deal(cards: list[Card], counts: _Counts, hands: list[list[Card]], rng: Random) -> None:
    pile = cards.copy()
    rng.shuffle(pile)
    for hand, count in zip(hands, counts, strict=True):
        hand += pile[:count]
        del pile[:count]
