"""The unit of work, a run of one match's games, and cutting a schedule into such runs."""

from __future__ import annotations

import math
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from referee.bots.spec import BotSpec
from referee.game.schedule import Schedule, Start
from referee.records.header import Header
from referee.records.lines import GameLine
from referee.records.reader import GameNumbers
from referee.sandbox import Limits

MAX_ADAPTIVE_TABLES = 1024


@dataclass(frozen=True, kw_only=True)
class Shard:
    """The same shard gives the same games wherever and however often it runs."""

    header: Header
    bots: Mapping[str, BotSpec]
    games: range
    already_played: frozenset[int] = frozenset()
    startup_time: float
    concurrency: int
    tables: int | None = None
    """Games open at once; `None` adapts to the bots' speed."""
    most_tables: int = MAX_ADAPTIVE_TABLES
    starts: Mapping[int, Start] | None = None
    """If set, each game is a single hand, from its start here. Such lines suit no record."""
    sandbox: Limits | None = None
    """If set, each bot runs in a sandbox, and one thinks at a time whatever the concurrency."""


MoreGames = Callable[[], Awaitable[list[int] | None]]
"""Gives further games of a shard's match, so that its bots play on, or `None` at its end."""


class ShardListener(Protocol):
    """Hears of a shard's progress. An exception from here stops the shard."""

    def game_ended(self, line: GameLine) -> None: ...
    def bot_printed(self, bot: str, data: bytes) -> None: ...
    def waiting_for(self, bots: list[str]) -> None: ...


# Long enough that starting eight bots hardly counts, short enough that lanes finish together.
_SHARD_SECONDS = 20.0
_FIRST_SHARD_GAMES = 64
_FEWEST_GAMES = 8


class Planner:
    """Hands out runs of whole pairs in scheduled order. No run spans two matches."""

    def __init__(self, schedule: Schedule, played: GameNumbers) -> None:
        self._schedule = schedule
        self._played = played
        self.called_off: set[int] = set()
        """Matches to pass over."""
        self._next = 0
        self._games_per_second: dict[int, float] = {}

    def next_games(
        self, lanes: int | None, size: float | None = None, only_of: int | None = None
    ) -> range | None:
        """The next run, sized for one of `lanes` lanes; with `None`, the rest of its match.

        Without `size` it takes about as long as a shard should. `only_of` names a match.
        """
        total, per_match = self._schedule.total_games, self._schedule.games
        while self._next < total:
            if (match := self._next // per_match) in self.called_off:
                self._next = (match + 1) * per_match
            elif self._next in self._played:
                self._next += 1
            else:
                break
        if self._next == total:
            return None
        match, index = divmod(self._next, per_match)
        if only_of not in (None, match):
            return None
        start = self._next - index % 2
        self._next = (match + 1) * per_match
        if lanes is not None:
            rate = self._games_per_second.get(match)
            size = size or (rate * _SHARD_SECONDS if rate else _FIRST_SHARD_GAMES)
            fair_share = max((total - start) / lanes, min(_FEWEST_GAMES, total / lanes))
            self._next = min(self._next, start + 2 * math.ceil(min(size, fair_share) / 2))
        return range(start, self._next)

    def finished(self, games: range, seconds: float) -> None:
        self._games_per_second[games.start // self._schedule.games] = len(games) / seconds
