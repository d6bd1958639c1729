"""Decisions from whole games that reach the ends of the score, however strong the bot is.

The games are played by the rules. Their cards are played at random, and their bids are chosen in
hindsight, to steer each team's score.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from referee.analysis.check.cases import SEED, Case
from spades_sdk import Card, Game, Rules
from spades_sdk.cards import count_spades
from spades_sdk.hand import Hand
from spades_sdk.moves import apply_move
from spades_sdk.rules import bid_table
from spades_sdk.scoring import points_by_source

_MOST_HANDS = 100
_HIGHEST_BID = 6
# Where the rules leave little choice of bid, only the choice of a play can steer.
_TRIES_IF_BOUND = 16


class ScoreCases(NamedTuple):
    extremes: tuple[Case, ...]
    """Few enough to ask of the slowest bot."""
    others: tuple[Case, ...]


def _own_first(pair: tuple[int, int], game: Game) -> tuple[int, int]:
    return pair[game.turn % 2], pair[1 - game.turn % 2]


def _lead(game: Game) -> int:
    ours, theirs = _own_first(game.totals.score, game)
    return ours - theirs


_EXTREMES: Mapping[str, Callable[[Game], tuple[int, ...]]] = {
    "with both teams near the target": lambda game: (min(game.totals.score),),
    "far ahead": lambda game: (_lead(game),),
    "far behind": lambda game: (-_lead(game),),
    "with the most bags": lambda game: _own_first(game.totals.bags, game),
    "in a very long game": lambda game: (game.hand.number, -max(game.totals.score)),
}
_VERBS = {"blind_nil": "a blind nil offer", "bid": "bidding", "play": "playing"}


@lru_cache(maxsize=4)
def score_cases(rules: Rules) -> ScoreCases:
    rng = random.Random(SEED)
    top, bottom = rules.target - 1, -rules.target if rules.floor is None else rules.floor + 1
    cases = [
        case
        for sequence, goals in enumerate([(top, top), (top, bottom), (bottom, bottom)])
        for case in _steered(Game(rules, SEED, sequence=sequence), goals, rng)
        if not case.is_forced
    ]
    extremes = [
        Case(f"{verb} {label}", max(games, key=measure))
        for label, measure in _EXTREMES.items()
        for kind, verb in _VERBS.items()
        if (games := [case.game for case in cases if case.game.kind == kind])
    ]
    rng.shuffle(cases)
    return ScoreCases(tuple(extremes), tuple(cases))


def _steered(game: Game, goals: tuple[int, int], rng: random.Random) -> Iterator[Case]:
    """From each hand, a bid and a card by each team."""
    while game.outcome is None and len(game.hands) <= _MOST_HANDS:
        tries = 1 if game.rules.bidding == "free" else _TRIES_IF_BOUND
        _, bids, cards = min(_rehearse(game.hand, goals, rng) for _ in range(tries))
        bid, card = rng.randrange(3), 4 * rng.randrange(1, 11) + rng.randrange(3)
        where = f"in hand {game.hand.number} of a game"
        for decision in range(56):
            if decision in (bid, bid + 1) and game.kind == "blind_nil":
                yield Case.at(game, f"a blind nil offer {where}", offer=True)
            if decision in (bid, bid + 1, card, card + 1):
                yield Case.at(game, f"{'bidding' if decision < 4 else 'playing'} {where}")
            if decision < 4:
                apply_move(game, bids[game.turn])
            else:
                game.apply(cards[decision - 4])


def _rehearse(
    hand: Hand, goals: tuple[int, int], rng: random.Random
) -> tuple[int, list[int], list[Card]]:
    """How far a random play misses the goals with the best bids, those bids by seat, and the play.

    Bids do not change which cards are legal.
    """
    position = hand.position.copy()
    while not position.is_over:
        position.play(rng.choice(position.legal_cards))

    def miss(bids: list[int], team: int) -> int:
        """Passing the goal may end the game, so any other miss is better."""
        score, bags = hand.before
        points, _ = points_by_source(
            hand.rules, team, bids, position.tricks, [False] * 4, bags[team]
        )
        over = score[team] + sum(points) - goals[team]
        return abs(over) + hand.rules.target * 10 * (over * goals[team] > 0)

    total, bids = 0, [0, 0, 0, 0]
    for seat in (hand.turn, (hand.turn + 1) % 4):
        options = []
        for first in _usual_bids(hand, seat, -1):
            for second in _usual_bids(hand, seat ^ 2, first):
                bids[seat], bids[seat ^ 2] = first, second
                options.append((miss(bids, seat % 2), bids[:]))
        least, bids = min(options)
        total += least
    return total, bids, position.plays


def _usual_bids(hand: Hand, seat: int, partner_bid: int) -> list[int]:
    legal = bid_table(hand.rules).legal[partner_bid][count_spades(hand.deal[seat])]
    return [bid for bid in legal if bid <= _HIGHEST_BID] or [legal[0]]
