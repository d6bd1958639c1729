"""Games until bots of known strength stand in order: the ladder's pairing against round robin."""

from __future__ import annotations

import itertools
import random
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import correlation, mean, stdev

import numpy as np

from referee.ladder.ranking.pairing import Candidate, choose_pairing, planned_games
from referee.stats.ratings import fit_ratings

BOTS, GAMES, CORRELATION = 30, 20, 0.95
_SECONDS_PER_GAME = 1.4
"""Bots that think, for whom games are the cost. For quick ones it is matches: see `settling`."""


class Season:
    """Bots are numbered, and 0 is the anchor. Games are independent, and none is drawn."""

    def __init__(self, seed: int, spread: float, bots: int = BOTS) -> None:
        """Strengths are drawn evenly from a range of `spread` Elo."""
        self.rng = random.Random(seed)
        self.strengths = [self.rng.uniform(0, spread) for _ in range(bots)]
        self.results: dict[tuple[int, int], list[int]] = {}
        self.games: Counter[int] = Counter()
        self.seconds_per_game = [_SECONDS_PER_GAME] * bots
        self.refit()

    def play(self, first: int, second: int, games: int) -> list[int]:
        """The match's pairs, by the first bot's score."""
        chance = 1 / (1 + 10 ** ((self.strengths[second] - self.strengths[first]) / 400))
        counts, total = [0] * 5, self.results.setdefault((first, second), [0] * 5)
        for _ in range(games // 2):
            points = 2 * sum(self.rng.random() < chance for _ in range(2))
            counts[points] += 1
            total[points] += 1
        self.games.update({first: games, second: games})
        return counts

    def refit(self) -> None:
        self.ratings = fit_ratings(range(len(self.strengths)), self.results, (0, 1000.0))

    def next_pairing(self) -> tuple[int, int]:
        players = [
            Candidate(
                id=bot,
                camp=bot,
                rating=rating.value,
                margin=(rating.high - rating.low) / 2,
                games=self.games[bot],
                seconds_per_game=self.seconds_per_game[bot],
                is_new=bot != 0 and not self.games[bot],
            )
            for bot, rating in self.ratings.items()
        ]
        pairing = choose_pairing(players, self.rng)
        assert pairing
        return pairing

    def correlation(self) -> float:
        """Spearman's, of the ratings with the true strengths."""
        values = [self.ratings[bot].value for bot in range(len(self.strengths))]
        ranks = np.argsort(np.argsort([values, self.strengths])).tolist()
        return correlation(ranks[0], ranks[1])


Schedule = Callable[[Season], Iterator[tuple[int, int, int]]]
"""Yields each match's two bots and its games."""


def ladder(season: Season) -> Iterator[tuple[int, int, int]]:
    while True:
        first, second = season.next_pairing()
        played = min(season.games[first], season.games[second])
        pace = season.seconds_per_game[first] + season.seconds_per_game[second]
        yield first, second, planned_games(played, pace, GAMES, GAMES)


def round_robin(season: Season, games: int = GAMES) -> Iterator[tuple[int, int, int]]:
    """In rounds in which everybody plays once, so that it is at its best when stopped early."""
    fixed, *circle = range(len(season.strengths))
    rounds = []
    for turn in range(len(circle)):
        seats = [fixed, *circle[turn:], *circle[:turn]]
        rounds.append([(seats[i], seats[-1 - i], games) for i in range(len(seats) // 2)])
    season.rng.shuffle(rounds)
    return itertools.cycle(itertools.chain.from_iterable(rounds))


def games_to_order(schedule: Schedule, spread: float, seed: int) -> int:
    """Until all have played and the correlation is first reached, checked after every match."""
    season = Season(seed, spread)
    matches = schedule(season)
    while len(season.games) < BOTS or season.correlation() <= CORRELATION:
        season.play(*next(matches))
        season.refit()
    return season.games.total() // 2


def report(_: Path) -> None:
    seeds = range(30)
    schedules: dict[str, Schedule] = {
        "ladder": ladder,
        f"round robin, {GAMES} games a match": round_robin,
        "round robin, 4 games a match": partial(round_robin, games=4),
    }
    print(f"Games until {BOTS} bots' rank correlation is above {CORRELATION}")
    print(f"(mean of {len(seeds)} seeds, with its standard error)")
    for spread in (400, 800, 1600):
        for name, schedule in schedules.items():
            games = [games_to_order(schedule, spread, seed) for seed in seeds]
            error = stdev(games) / len(games) ** 0.5
            print(f"over {spread:4} Elo  {name:30}{mean(games):6,.0f} +- {error:.0f}", flush=True)
