"""Runs a schedule to its end: the only writer of the record and the logs."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import Protocol

from referee.bots.spec import BotSpec
from referee.errors import RefereeError
from referee.matches.cluster import open_cluster
from referee.matches.executors import Executor, LocalExecutor, SingleExecutor
from referee.matches.forfeits import Forfeit, Streaks
from referee.matches.planner import Planner
from referee.matches.runner import run_together
from referee.matches.shard import Shard
from referee.matches.signals import run_until_signalled
from referee.processes.logs import LogFolder
from referee.records.header import Header
from referee.records.lines import GameLine
from referee.records.reader import GameNumbers
from referee.records.writer import RecordWriter
from referee.seats.launch import Launcher, quote_log


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """How to run a schedule. None of this changes the games."""

    concurrency: int
    tables: int | None
    startup_time: float
    strict: bool
    cluster: str | None = None
    launcher: Callable[[float], Launcher] | None = None
    """Given the start-up time, makes what starts the bots, if not the usual way."""


class Tally(Protocol):
    """Sums up games as they come, in any order."""

    @property
    def games(self) -> int:
        """How many of them its summary covers."""

    @property
    def seconds(self) -> float: ...

    @property
    def is_decided(self) -> bool:
        """Whether further games are of no use."""

    def add(self, line: GameLine) -> None: ...

    def standing(self) -> str:
        """A few words to show beside the progress."""


class Observer(Protocol):
    """Shows a run to a person."""

    def advanced(self, games: int) -> None: ...
    def forfeited(self, forfeit: Forfeit) -> None: ...
    def waiting_for(self, bots: list[str]) -> None: ...
    def bot_printed(self, bot: str, data: bytes) -> None: ...


def log_folder(record: Path) -> Path:
    return record.with_name(f"{record.name.removesuffix('.jsonl')}.logs")


class Coordinator:
    """Give it the games that the record already has, with `count`, and then `run` it."""

    def __init__(
        self, header: Header, bots: Mapping[str, BotSpec], options: RunOptions, tally: Tally
    ) -> None:
        assert header.schedule
        self.header = header
        self.schedule = header.schedule
        self.tally = tally
        self.games_recorded = 0
        self.log_paths: dict[str, Path] = {}
        self._bots = bots
        self._options = options
        self._recorded = GameNumbers()
        self._decided = asyncio.Event()
        self._streaks = Streaks()

    def count(self, line: GameLine) -> None:
        self._recorded.add(line["game"])
        self.games_recorded += 1
        self.tally.add(line)

    def run(self, writer: RecordWriter, observer: Observer) -> None:
        self._writer, self._observer = writer, observer
        self._logs = LogFolder(log_folder(writer.path), list(self._bots), self.games_recorded > 0)
        self.log_paths = self._logs.paths
        self._started = monotonic() - self.tally.seconds
        try:
            run_until_signalled(self._play)
        finally:
            self._logs.close()

    def game_ended(self, line: GameLine) -> None:
        if line["game"] in self._recorded or self._decided.is_set():
            return  # A shard may run twice, and one that is told to stop takes a moment.
        if self.header.tournament:
            line["match"] = self.schedule.fixture(line["game"]).match
        line["elapsed"] = round(monotonic() - self._started, 3)
        self._writer.append(line)
        self.count(line)
        self._observer.advanced(self.games_recorded)
        if forfeit := Forfeit.of(line):
            self._judge(forfeit)
        if self.tally.is_decided:
            self._decided.set()

    def bot_printed(self, bot: str, data: bytes) -> None:
        self._logs.write(bot, data)
        self._observer.bot_printed(bot, data)

    def waiting_for(self, bots: list[str]) -> None:
        self._observer.waiting_for(bots)

    def _judge(self, forfeit: Forfeit) -> None:
        if self._options.strict:
            raise RefereeError(f"stopped by --strict: {forfeit}")
        if verdict := self._streaks.add(forfeit):
            raise RefereeError(
                f"{verdict}. The last was: {forfeit}"
                + ("" if forfeit.trace else quote_log(self._logs.tail(forfeit.bot)))
            )
        self._observer.forfeited(forfeit)

    async def _play(self) -> None:
        if self.tally.is_decided:
            return
        planner = Planner(self.schedule, self._recorded)
        async with self._open_executor() as executor:
            lanes = [self._run_lane(executor, planner, cores) for cores in executor.lanes]
            playing = run_together(lanes, asyncio.FIRST_EXCEPTION)
            await run_together([playing, self._decided.wait()], asyncio.FIRST_COMPLETED)

    def _open_executor(self) -> AbstractAsyncContextManager[Executor]:
        if launcher := self._options.launcher:
            return nullcontext(SingleExecutor(self._options.concurrency, launcher))
        if self._options.cluster is not None:
            return open_cluster(self._options.cluster, self._bots.values())
        return nullcontext(LocalExecutor(self.header, self._options.concurrency))

    async def _run_lane(self, executor: Executor, planner: Planner, concurrency: int) -> None:
        lanes, tables = len(executor.lanes), self._options.tables
        while games := planner.next_games(None if executor.takes_whole_matches else lanes):
            shard = Shard(
                header=self.header,
                bots={name: self._bots[name] for name in self.schedule.fixture(games[0]).seats},
                games=games,
                already_played=frozenset(self._recorded.within(games)),
                startup_time=self._options.startup_time,
                concurrency=concurrency,
                tables=tables and max(1, tables // lanes),
            )
            started = monotonic()
            await executor.play(shard, self)
            planner.finished(games, monotonic() - started)
