"""Runs a schedule to its end: the only writer of the record and the logs."""

from __future__ import annotations

import asyncio
import signal
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import Protocol

from referee.bots.launch import quote_log
from referee.bots.logs import LogFolder
from referee.bots.spec import BotSpec
from referee.errors import RefereeError
from referee.matches.forfeits import BROKEN_AFTER, Forfeit, Streaks
from referee.matches.runner import play_shard
from referee.matches.shard import Shard
from referee.records.header import Header
from referee.records.lines import GameLine
from referee.records.writer import RecordWriter
from referee.stats.tally import MatchTally

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Interrupted(KeyboardInterrupt):
    """A signal stopped the run. Every finished game is in the record."""

    def __init__(self, signal_number: int) -> None:
        self.exit_status = 128 + signal_number


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """How to run a schedule. None of this changes the games."""

    concurrency: int
    tables: int | None
    startup_time: float
    strict: bool


class Observer(Protocol):
    """Shows a run to a person."""

    def advanced(self, games: int) -> None: ...
    def forfeited(self, forfeit: Forfeit) -> None: ...
    def waiting_for(self, bots: list[str]) -> None: ...


def log_folder(record: Path) -> Path:
    return record.with_name(f"{record.name.removesuffix('.jsonl')}.logs")


class Coordinator:
    """Give it the games that the record already has, with `count`, and then `run` it."""

    def __init__(self, header: Header, bots: Mapping[str, BotSpec], options: RunOptions) -> None:
        assert header.schedule
        self.header = header
        self.schedule = header.schedule
        self.tally = MatchTally(header.schedule)
        self.games_recorded = 0
        self.log_paths: dict[str, Path] = {}
        self._bots = bots
        self._options = options
        self._first_missing = 0
        self._recorded_beyond: set[int] = set()
        self._streaks = Streaks()

    def count(self, line: GameLine) -> None:
        self._recorded_beyond.add(line["game"])
        while self._first_missing in self._recorded_beyond:
            self._recorded_beyond.remove(self._first_missing)
            self._first_missing += 1
        self.games_recorded += 1
        self.tally.add(line)

    def run(self, writer: RecordWriter, observer: Observer) -> None:
        self._writer, self._observer = writer, observer
        self._logs = LogFolder(log_folder(writer.path), list(self._bots))
        self.log_paths = self._logs.paths
        self._started = monotonic() - self.tally.seconds
        try:
            if signal_number := asyncio.run(self._play_until_signalled()):
                raise Interrupted(signal_number)
        finally:
            self._logs.close()

    def game_ended(self, line: GameLine) -> None:
        line["elapsed"] = round(monotonic() - self._started, 3)
        self._writer.append(line)
        self.count(line)
        self._observer.advanced(self.games_recorded)
        if forfeit := Forfeit.of(line):
            self._judge(forfeit)

    def bot_printed(self, bot: str, data: bytes) -> None:
        self._logs.write(bot, data)

    def waiting_for(self, bots: list[str]) -> None:
        self._observer.waiting_for(bots)

    def _judge(self, forfeit: Forfeit) -> None:
        if self._options.strict:
            raise RefereeError(f"stopped by --strict: {forfeit}")
        streak = self._streaks.add(forfeit)
        if len(streak) >= BROKEN_AFTER:
            raise RefereeError(
                f"{forfeit.bot} is broken: it forfeited games {streak[0]} to {streak[-1]}. "
                f"The last was: {forfeit}"
                + ("" if forfeit.trace else quote_log(self._logs.tail(forfeit.bot)))
            )
        self._observer.forfeited(forfeit)

    async def _play_until_signalled(self) -> int | None:
        """The signal that stopped the play, if one did."""
        loop = asyncio.get_running_loop()
        play = asyncio.create_task(self._play())
        received: list[int] = []

        def interrupt(number: int) -> None:
            if not received:
                play.cancel()
            received.append(number)

        for number in STOP_SIGNALS:
            loop.add_signal_handler(number, interrupt, number)
        try:
            await play
        except asyncio.CancelledError:
            return received[0]
        return None

    async def _play(self) -> None:
        if self._first_missing >= self.schedule.total_games:
            return
        shard = Shard(
            header=self.header,
            bots=self._bots,
            games=range(self._first_missing, self.schedule.total_games),
            already_played=frozenset(self._recorded_beyond),
            startup_time=self._options.startup_time,
            concurrency=self._options.concurrency,
            tables=self._options.tables,
        )
        await play_shard(shard, self)
