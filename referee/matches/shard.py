"""The unit of work, a run of one match's games, and cutting a schedule into such runs."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Coroutine, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from referee.bots.spec import BotSpec
from referee.game.schedule import Schedule, Start
from referee.records.header import Header
from referee.records.reader import GameNumbers
from referee.sandbox.limits import Limits
from referee.seats import sizing

if TYPE_CHECKING:
    from referee.seats.room import Room


@dataclass(frozen=True, kw_only=True)
class Shard:
    """The same shard gives the same games wherever and however often it runs."""

    header: Header
    bots: Mapping[str, BotSpec]
    games: range
    already_played: frozenset[int] = frozenset()
    startup_time: float
    concurrency: int
    tables: sizing.Tables = field(default_factory=sizing.Tables)
    work: Callable[[Shard, Room], GameWork] | None = None
    """Seats the bots, and gives what to do with each game in place of playing it."""
    trace: bool = False
    starts: Mapping[int, Start] | None = None
    """If set, each game is a single hand, from its start here. Such lines suit no record."""
    sandbox: Limits | None = None
    """If set, each bot runs in a sandbox, and one thinks at a time whatever the concurrency."""


GameWork = Callable[[int], Coroutine[Any, Any, Any]]
"""Given a game's number, makes a dictionary that has that number under `game`."""

MoreGames = Callable[[], Awaitable[list[int] | None]]
"""Gives further games of a shard's match, so that its bots play on, or `None` at its end."""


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
        self, lanes: int, size: float | None = None, only_of: int | None = None
    ) -> range | None:
        """The next run, sized for one of `lanes` lanes.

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
        size = size or sizing.timely_games(self._games_per_second.get(match))
        size = sizing.fair_share(size, total - start, total, lanes)
        self._next = min((match + 1) * per_match, start + size)
        return range(start, self._next)

    def finished(self, games: range, seconds: float) -> None:
        self._games_per_second[games.start // self._schedule.games] = len(games) / seconds
