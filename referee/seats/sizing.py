"""How a run is sized: its lanes, its shards, its open tables and the bots that think at once.

A lane plays one shard at a time, with bot processes of its own. Every open table adds a decision
to its bots' batches, and large batches are far cheaper than small ones.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

from referee.processes.machine import usable_cores

PROCESSES_PER_LANE = 8
# With fewer, starting more bots would take longer than it saves.
_GAMES_PER_LANE = 200
_PORTION = 16
# Long enough that starting eight bots hardly counts, short enough that lanes finish together.
_SHARD_SECONDS = 20.0
_FIRST_SHARD_GAMES, _FEWEST_SHARD_GAMES = 64, 8
_FEWEST_GAMES_AHEAD = 64
# No test of a gap of one Elo ends before about so many games.
_GAMES_FOR_ONE_ELO = 2000
_QUICK_RATE = 3000
"""Answers a second."""
CHECKS_AT_ONCE = 2
"""On a ladder. Two, so that one long build keeps nobody else waiting."""


@dataclass(frozen=True)
class Tables:
    """How many games a lane keeps open. Unless that is `fixed`, it follows the bots' speed."""

    fixed: int | None = None
    most: int = 1024
    rate_per_table: int = 16
    """Answers a second: large batches, yet a game takes under a minute."""
    head_start: bool = False
    """Whether the tables that the speed earns come on top of the fewest."""

    def wanted(self, rate: float, concurrency: int) -> int:
        fewest = fewest_tables(concurrency)
        fitting = math.ceil(rate / self.rate_per_table) + (fewest if self.head_start else 0)
        return self.fixed or max(min(fitting, self.most), fewest)

    def shared(self, lanes: int, games: int) -> Tables:
        """One lane's share. The lane that is up first must leave games for the others."""
        fixed = self.fixed and max(1, self.fixed // lanes)
        return replace(self, fixed=fixed, most=min(self.most, math.ceil(games / lanes)))


DIFF_TABLES = Tables(most=64, rate_per_table=50, head_start=True)
"""Each of a diff's games branches into many tables."""
TRIAL_TABLES, TEST_TABLES = Tables(fixed=1024), Tables(fixed=256)
"""A tuning's shards are too short to learn their bots' speed."""


def fewest_tables(concurrency: int) -> int:
    return 2 * concurrency


def local_lanes(games: int, concurrency: int) -> list[int]:
    """For each lane, how many of its bots may think at once. One keeps about two cores busy."""
    for_quick_bots = min(concurrency // 2, usable_cores() // 2, games // _GAMES_PER_LANE)
    for_slow_bots = min(math.ceil(concurrency / PROCESSES_PER_LANE), games // 2)
    count = max(1, for_quick_bots, for_slow_bots)
    return [len(range(lane, concurrency, count)) for lane in range(count)]


def portion(lanes: int, is_tournament: bool) -> int:
    """How many games a local lane takes at a time: more where it starts bots for each pairing."""
    return _GAMES_PER_LANE if is_tournament or lanes == 1 else _PORTION


def timely_games(games_per_second: float | None) -> float:
    """The size of a shard whose bots start afresh, as on a cluster."""
    return games_per_second * _SHARD_SECONDS if games_per_second else _FIRST_SHARD_GAMES


def fair_share(games: float, left: int, total: int, lanes: int) -> int:
    """At most so many games, in whole pairs, for one of the lanes that share those `left`."""
    share = max(left / lanes, min(_FEWEST_SHARD_GAMES, total / lanes))
    return 2 * math.ceil(min(games, share) / 2)


def games_per_thread(games: int, lanes: int, threads: int) -> int:
    """The size of a shard's parts, on a cluster that may have more threads by now than lanes."""
    growth = max(1, math.ceil(threads / lanes))
    return max(2 * math.ceil(games / growth / 2), _FEWEST_SHARD_GAMES)


def games_ahead(oldest: int, elo_gap: float) -> float:
    """How far to play past the game that an SPRT waits for. What follows its verdict is waste."""
    return max(_FEWEST_GAMES_AHEAD, _GAMES_FOR_ONE_ELO / elo_gap) + oldest // 2


def thinking_at_once(rate: float, concurrency: int, cores: int) -> int:
    """Quick bots are bound by the CPU, so more of them than cores only makes batches smaller."""
    return min(concurrency, cores) if rate > _QUICK_RATE else concurrency


@dataclass(frozen=True)
class Lanes:
    """The most that a ladder runs together."""

    matches: int
    long_matches: int
    """Of the matches, those of a final or of bots that think for minutes."""
    jobs: int
    """Matches and checks. Each claims a CPU, and two on one would be timed unfairly."""

    @classmethod
    def of_machine(cls, cores: int, at_once: int) -> Lanes:
        """Long matches get half of the cores, and one more lane is kept for short ones."""
        if at_once:
            return cls(at_once, at_once, max(cores, at_once + 1))
        half = max(1, cores // 2)
        # On a single core, a long match would otherwise hold up every upload.
        return cls(min(cores, half + 1), half, max(cores, 2))

    @classmethod
    def of_cluster(cls, matches: int) -> Lanes:
        return cls(matches, matches, matches + CHECKS_AT_ONCE)
