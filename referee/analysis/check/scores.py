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
from spades_sdk.moves import apply_move
from spades_sdk.scoring import points_by_source

_MOST_HANDS = 100
_TEAM_BIDS = range(2, 13)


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
        cards, tricks = _rehearse(game.copy(), rng)
        team_bids = [_best_bid(game, team, tricks, goals[team]) for team in (0, 1)]
        bid, card = rng.randrange(3), 4 * rng.randrange(1, 11) + rng.randrange(3)
        where = f"in hand {game.hand.number} of a game"
        for decision in range(56):
            if decision in (bid, bid + 1) and game.kind == "blind_nil":
                yield Case.at(game, f"a blind nil offer {where}", offer=True)
            if decision in (bid, bid + 1, card, card + 1):
                yield Case.at(game, f"{'bidding' if decision < 4 else 'playing'} {where}")
            if decision < 4:
                apply_move(game, _shared(team_bids[game.turn % 2])[game.turn])
            else:
                game.apply(cards[decision - 4])


def _rehearse(game: Game, rng: random.Random) -> tuple[list[Card], list[int]]:
    """A way to play the hand, and each seat's tricks. Bids do not change which cards are legal."""
    hand = game.hand
    for _ in range(4):
        apply_move(game, 1)
    while hand.totals is None:
        game.apply(rng.choice(hand.position.legal_cards))
    return [*map(Card, hand.position.played)], list(hand.position.tricks)


def _shared(team_bid: int) -> list[int]:
    """By seat, for either team."""
    return [team_bid // 2] * 2 + [team_bid - team_bid // 2] * 2


def _best_bid(game: Game, team: int, tricks: list[int], goal: int) -> int:
    """The one that takes the team's score nearest to the goal, without passing it if it can."""
    score, bags = game.totals

    def miss(bid: int) -> tuple[bool, int]:
        points, _ = points_by_source(
            game.rules, team, _shared(bid), tricks, [False] * 4, bags[team]
        )
        over = score[team] + sum(points) - goal
        return over * goal > 0, abs(over)

    return min(_TEAM_BIDS, key=miss)
