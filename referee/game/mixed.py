"""The lineups of a mixed tournament, in which every bot partners each of the others and itself.

No bot plays on both sides. Four bots play every such lineup. More sit in a ring, and each chosen
lineup is played at every turn of the ring, so that all play equally often.
"""

from __future__ import annotations

import random
from collections.abc import Iterable
from itertools import combinations, combinations_with_replacement

from referee.game.schedule import Lineup

FEWEST_BOTS = 3
"""Of two, nothing tells which is the better alone and which gains more from itself."""

_MOST_FOR_EVERY_LINEUP = 4
_TRIES = 20

Team = tuple[int, int]
Meeting = tuple[Team, Team]


def mixed_lineups(bots: Iterable[str]) -> tuple[Lineup, ...]:
    """About n * (n + 2) lineups of n bots, whatever their order. Each team has four, or so."""
    names = sorted(bots)
    if len(names) <= _MOST_FOR_EVERY_LINEUP:
        meetings = _every_meeting(len(names))
    else:
        rings = (_ring(len(names), random.Random(seed)) for seed in range(_TRIES))
        meetings = min(rings, key=_mean_distance)
    return tuple((names[n], names[e], names[s], names[w]) for (n, s), (e, w) in meetings)


def _every_meeting(size: int) -> list[Meeting]:
    teams = combinations_with_replacement(range(size), 2)
    return [(ours, theirs) for ours, theirs in combinations(teams, 2) if not {*ours} & {*theirs}]


def _ring(size: int, chance: random.Random) -> list[Meeting]:
    """Two rounds, in which the teams of each distance round the ring meet those of two others."""
    meetings: dict[frozenset[frozenset[int]], Meeting] = {}
    distances = list(range(size // 2 + 1))
    for _ in range(2):
        chance.shuffle(distances)
        for ours, theirs in zip(distances, [*distances[1:], distances[0]], strict=True):
            for shift in chance.sample(range(size), size):
                turns = [
                    ((at, (at + ours) % size), ((at + shift) % size, (at + shift + theirs) % size))
                    for at in range(size)
                ]
                new = {frozenset(map(frozenset, meeting)): meeting for meeting in turns}
                first, second = turns[0]
                if not {*first} & {*second} and meetings.keys().isdisjoint(new):
                    meetings |= new
                    break
    return list(meetings.values())


def _mean_distance(meetings: list[Meeting]) -> float:
    """How many lineups it takes to link two teams. The fewer, the surer their comparison."""
    opponents: dict[frozenset[int], set[frozenset[int]]] = {}
    for first, second in meetings:
        opponents.setdefault(frozenset(first), set()).add(frozenset(second))
        opponents.setdefault(frozenset(second), set()).add(frozenset(first))
    starts, total = [team for team in opponents if 0 in team], 0  # The other turns are alike.
    for start in starts:
        reached = edge = {start}
        while len(reached) < len(opponents):
            total += len(opponents) - len(reached)
            if not (edge := {other for team in edge for other in opponents[team]} - reached):
                return float("inf")
            reached = reached | edge
    return total / len(starts)
