"""The unit of work: a run of one match's games, with all that is needed to play them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Protocol

from referee.bots.spec import BotSpec
from referee.game.schedule import Fixture
from referee.records.header import Header
from referee.records.lines import GameLine
from referee.sandbox import Limits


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
    sandbox: Limits | None = None
    """If set, each bot runs in a sandbox, and one thinks at a time whatever the concurrency."""

    def fixtures(self) -> Iterator[Fixture]:
        schedule = self.header.schedule
        assert schedule
        return (schedule.fixture(game) for game in self.games if game not in self.already_played)


class ShardListener(Protocol):
    """Hears of a shard's progress. An exception from here stops the shard."""

    def game_ended(self, line: GameLine) -> None: ...
    def bot_printed(self, bot: str, data: bytes) -> None: ...
    def waiting_for(self, bots: list[str]) -> None: ...
