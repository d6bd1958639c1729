"""Runs a schedule to its end: the only writer of the record and the logs."""

from __future__ import annotations

import asyncio
import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Protocol

from referee.bots.spec import BotSpec
from referee.errors import BuildError, RefereeError
from referee.matches.executors import Executor, open_executor
from referee.matches.forfeits import Forfeit, Streaks, TournamentStreaks
from referee.matches.recording import Observer, Recording
from referee.matches.settings import Settings
from referee.matches.shard import MAX_ADAPTIVE_TABLES, Planner, Shard
from referee.processes.loop import run_together
from referee.processes.system import monotonic
from referee.records.header import Header
from referee.records.lines import GameLine
from referee.records.reader import GameNumbers, count_missing
from referee.seats.launch import BotStartError, quote_log
from referee.text import count_of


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


class _CalledOffError(Exception):
    """Stops a shard of a bot that has been withdrawn."""


class Coordinator:
    """Give it the games that the record already has, with `count`, and then `play` the rest."""

    def __init__(
        self,
        header: Header,
        settings: Settings,
        tally: Tally,
        observer: Observer,
        on_withdrawal: Callable[[Header, str], None],
    ) -> None:
        assert header.schedule
        self.schedule = header.schedule
        self.is_strict = header.strict if settings.strict is None else settings.strict
        self._header, self._settings, self._tally = header, settings, tally
        self._observer = observer
        self._recorded = GameNumbers()
        self._decided = asyncio.Event()
        self._streaks = Streaks(self.schedule)
        self._tournament_streaks = TournamentStreaks(self.schedule)
        self._on_withdrawal = on_withdrawal
        self._planner = Planner(self.schedule, self._recorded)
        self._planner.called_off = self.schedule.matches_of(header.withdrawn)

    @property
    def missing_games(self) -> int:
        return count_missing(self._header, self._recorded)

    def count(self, line: GameLine) -> dict[str, str]:
        """Returns the bots of a tournament that the game shows to be broken, with the evidence."""
        self._recorded.add(line["game"])
        self._tally.add(line)
        forfeit = Forfeit.of(line)
        return self._tournament_streaks.add(forfeit) if forfeit and self._header.tournament else {}

    def withdraw(self, bot: str, error: RefereeError) -> None:
        """Go on without a broken bot. A match cannot, and `--strict` must not: they raise."""
        if self.is_strict or not self._header.tournament:
            raise error
        if bot not in self._header.withdrawn:
            withdrawn = {**self._header.withdrawn, bot: str(error)}
            self._header = replace(self._header, withdrawn=withdrawn)
            self._planner.called_off = self.schedule.matches_of(withdrawn)
            self._on_withdrawal(self._header, bot)

    async def play(self, bots: Mapping[str, BotSpec], recording: Recording) -> None:
        self._bots, self._recording = bots, recording
        if self._tally.is_decided:
            return
        async with open_executor(self._header, self._settings, bots.values()) as executor:
            lanes = [self._run_lane(executor, cores) for cores in executor.lanes]
            playing = run_together(lanes, asyncio.FIRST_EXCEPTION)
            await run_together([playing, self._decided.wait()], asyncio.FIRST_COMPLETED)
        if not self._tally.is_decided and (missing := self.missing_games):
            raise RefereeError(f"the run ended with {count_of(missing, 'game')} missing")

    def game_ended(self, line: GameLine) -> None:
        if line["game"] in self._recorded or self._decided.is_set():
            return  # A shard may run twice, and one that is told to stop takes a moment.
        if self._header.tournament:
            line["match"] = self.schedule.fixture(line["game"]).match
            if line["match"] in self._planner.called_off:
                raise _CalledOffError
        self._recording.append(line)
        broken = self.count(line)
        self._observer.advanced(self._recording.games)
        for forfeit in Forfeit.by_each_bot(line):
            self._judge(forfeit, broken)
        if self._tally.is_decided:
            self._decided.set()

    def bot_printed(self, bot: str, data: bytes) -> None:
        self._recording.logs.write(bot, data)
        self._observer.bot_printed(bot, data)

    def waiting_for(self, bots: list[str]) -> None:
        self._observer.waiting_for(bots)

    def _judge(self, forfeit: Forfeit, broken: Mapping[str, str]) -> None:
        if self.is_strict:
            raise RefereeError(f"stopped by --strict: {forfeit}")
        if not self._header.tournament and (verdict := self._streaks.add(forfeit)):
            broken = {forfeit.bot: verdict}
        for bot, verdict in broken.items():
            log = "" if forfeit.trace else quote_log(self._recording.logs.tail(forfeit.bot))
            self.withdraw(bot, RefereeError(f"{verdict}. The last was: {forfeit}{log}"))
        if broken:
            raise _CalledOffError
        self._observer.forfeited(forfeit)

    async def _run_lane(self, executor: Executor, concurrency: int) -> None:
        planner, lanes, tables = self._planner, len(executor.lanes), self._settings.tables
        share = math.ceil(self.missing_games / lanes)

        async def more(match: int) -> list[int] | None:
            games = planner.next_games(lanes, executor.portion, only_of=match)
            return None if games is None else [x for x in games if x not in self._recorded]

        while games := planner.next_games(lanes, executor.portion):
            first = self.schedule.fixture(games[0])
            shard = Shard(
                header=self._header,
                bots={name: self._bots[name] for name in self.schedule.bots_of(games[0])},
                games=games,
                already_played=frozenset(self._recorded.within(games)),
                startup_time=self._settings.startup_time or self._header.startup_time,
                concurrency=concurrency,
                tables=tables and max(1, tables // lanes),
                # The lane that is up first must leave games for the others.
                most_tables=min(MAX_ADAPTIVE_TABLES, share),
            )
            started = monotonic()
            try:
                await executor.play(shard, self, partial(more, first.match))
            except _CalledOffError:
                continue
            except (BotStartError, BuildError) as error:
                if error.bot not in shard.bots:
                    raise
                self.withdraw(error.bot, error)
            else:
                planner.finished(games, monotonic() - started)
