"""Runs a schedule to its end: the only writer of the record and the logs."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Protocol

from referee.errors import BuildError, RefereeError
from referee.matches.context import RunContext
from referee.matches.executors import Executor
from referee.matches.forfeits import Forfeit, Streaks, TournamentStreaks
from referee.matches.shard import Planner
from referee.processes.loop import run_together
from referee.processes.system import monotonic
from referee.records.header import Header
from referee.records.lines import GameLine
from referee.records.reader import GameNumbers, count_missing
from referee.seats import sizing
from referee.seats.launch import BotStartError, quote_log
from referee.text import count_of


class Tally(Protocol):
    """Sums up games as they come, in any order."""

    header: Header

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

    def __init__(self, context: RunContext, tally: Tally) -> None:
        header, strict = context.header, context.settings.strict
        assert header.schedule
        self.schedule = header.schedule
        self.is_strict = header.strict if strict is None else strict
        self._context, self._tally = context, tally
        self._is_tournament = bool(header.tournament)
        self._recorded = GameNumbers()
        self._decided = asyncio.Event()
        self._streaks = Streaks(self.schedule)
        self._tournament_streaks = TournamentStreaks(self.schedule)
        self._planner = Planner(self.schedule, self._recorded)
        self._planner.called_off = self.schedule.matches_of(header.withdrawn)

    @property
    def missing_games(self) -> int:
        return count_missing(self._context.header, self._recorded)

    def count(self, line: GameLine) -> dict[str, str]:
        """Returns the bots of a tournament that the game shows to be broken, with the evidence."""
        self._recorded.add(line["game"])
        self._tally.add(line)
        forfeit = Forfeit.of(line)
        return self._tournament_streaks.add(forfeit) if forfeit and self._is_tournament else {}

    def withdraw(self, bot: str, error: RefereeError) -> None:
        """Go on without a broken bot. Raises in a match, with `--strict`, or for the partner."""
        if self.is_strict or not self._is_tournament or bot == self.schedule.partner:
            raise error
        context = self._context
        if bot not in context.header.withdrawn:
            withdrawn = {**context.header.withdrawn, bot: str(error)}
            context.header = self._tally.header = replace(context.header, withdrawn=withdrawn)
            self._planner.called_off = self.schedule.matches_of(withdrawn)
            context.recording.withdraw(withdrawn)
            context.display.say(f"Withdrew {bot}: {error}")

    async def play(self) -> None:
        if self._tally.is_decided:
            return
        async with self._context.open_executor() as executor:
            lanes = [self._run_lane(executor, cores) for cores in executor.lanes]
            playing = run_together(lanes, asyncio.FIRST_EXCEPTION)
            await run_together([playing, self._decided.wait()], asyncio.FIRST_COMPLETED)
        if not self._tally.is_decided and (missing := self.missing_games):
            raise RefereeError(f"the run ended with {count_of(missing, 'game')} missing")

    def _game_ended(self, line: GameLine) -> None:
        if line["game"] in self._recorded or self._decided.is_set():
            return  # A shard may run twice, and one that is told to stop takes a moment.
        if self._is_tournament:
            line["match"] = self.schedule.fixture(line["game"]).match
            if line["match"] in self._planner.called_off:
                raise _CalledOffError
        self._context.recording.append(line)
        broken = self.count(line)
        self._context.display.advanced(self._context.recording.games)
        for forfeit in Forfeit.by_each_bot(line):
            self._judge(forfeit, broken)
        if self._tally.is_decided:
            self._decided.set()

    def _judge(self, forfeit: Forfeit, broken: Mapping[str, str]) -> None:
        if self.is_strict:
            raise RefereeError(f"stopped by --strict: {forfeit}")
        if not self._is_tournament and (verdict := self._streaks.add(forfeit)):
            broken = {forfeit.bot: verdict}
        for bot, verdict in broken.items():
            log = "" if forfeit.trace else quote_log(self._context.recording.logs.tail(forfeit.bot))
            self.withdraw(bot, RefereeError(f"{verdict}. The last was: {forfeit}{log}"))
        if broken:
            raise _CalledOffError
        self._context.display.forfeited(forfeit.bot, str(forfeit))

    async def _run_lane(self, executor: Executor, concurrency: int) -> None:
        context, planner, lanes = self._context, self._planner, len(executor.lanes)
        tables = sizing.Tables(context.settings.tables).shared(lanes, self.missing_games)
        listener = context.listener(self._game_ended)

        async def more(match: int) -> list[int] | None:
            games = planner.next_games(lanes, executor.portion, only_of=match)
            return None if games is None else [x for x in games if x not in self._recorded]

        while games := planner.next_games(lanes, executor.portion):
            first = self.schedule.fixture(games[0])
            bots = {name: context.ready[name] for name in self.schedule.bots_of(games[0])}
            played = frozenset(self._recorded.within(games))
            shard = context.shard(
                games, concurrency, bots=bots, already_played=played, tables=tables
            )
            started = monotonic()
            try:
                await executor.play(shard, listener, partial(more, first.match))
            except _CalledOffError:
                continue
            except (BotStartError, BuildError) as error:
                if error.bot not in shard.bots:
                    raise
                self.withdraw(error.bot, error)
            else:
                planner.finished(games, monotonic() - started)
