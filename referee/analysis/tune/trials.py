"""Hands a tuning's shards to an executor: trials of single hands, and the games of the test."""

from __future__ import annotations

import math
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from referee.analysis.tune.model import Options
from referee.bots.spec import BotSpec
from referee.errors import RefereeError
from referee.game.schedule import MAX_GAMES, Lineup, Schedule, Start, lineup_against, lineup_of
from referee.matches.context import RunContext
from referee.matches.executors import Executor, share_out
from referee.matches.forfeits import BROKEN_AFTER, Forfeit
from referee.matches.shard import Shard
from referee.records.header import Header
from referee.records.lines import GameLine, tables_of, totals_after
from referee.seats import sizing
from referee.seats.launch import BotStartError
from referee.stats.hand_pairs import gains_of, turned
from referee.stats.tally import MatchTally
from spades_sdk.scoring import Totals

_Job = Callable[[int], Awaitable[None]]
"""Given how many bots may think at once, plays one shard."""


@dataclass
class Trial:
    """One set of options on a round's hands. Without any, the starting ones play."""

    options: Options | None
    endings: dict[int, Totals | None] = field(default_factory=dict)
    """By hand, with the tuned bot as team 0; `None` if another bot forfeited."""
    gains: dict[int, Totals] = field(default_factory=dict)
    """What each finished hand added, in the same way."""
    failure: str = ""


class _FailedError(Exception):
    """Stops a trial whose options made the bot fail."""


class TrialRunner:
    """The run's first bot is tuned. Without other bots, it meets its starting options."""

    def __init__(self, context: RunContext, executor: Executor) -> None:
        self._partner = context.header.partner
        bot, *opponents = (each for each in context.ready.values() if each.name != self._partner)
        self.lanes = len(executor.lanes)
        self.opponents = opponents or [bot]
        self.hands = 0
        self._context, self._executor = context, executor
        self._header, self._bot, self._bots = context.header, bot, context.ready
        self._tuned = f"{bot.name} (tuned)"
        self._has_warned: set[str] = set()

    async def play_trials(
        self, trials: Sequence[Trial], seed: str, starts: Sequence[Start]
    ) -> None:
        """The opponents take equal runs of the hands, in order."""
        jobs: list[_Job] = []
        share = len(starts) // len(self.opponents)
        parts = max(1, self.lanes // (len(trials) * len(self.opponents)))
        for trial in trials:
            for number, opponent in enumerate(self.opponents):
                schedule = self._schedule(opponent)
                header = replace(self._header, seed=seed, schedule=schedule)
                for hands in _split(range(number * share, (number + 1) * share), parts):
                    seated = {
                        n: Start(starts[n].number, _seen_by(schedule, n, starts[n].before))
                        for n in hands
                    }
                    jobs.append(partial(self._play_hands, trial, header, hands, seated))
        await share_out(self._executor, jobs)

    def new_test(self, opponent: BotSpec, seed: str) -> MatchTally:
        """A match of hand pairs between the tuned options and the starting ones."""
        other = None if opponent is self._bot else self._lineup(self._bot.name, opponent)
        schedule = replace(self._schedule(opponent), hand_pairs=True, other_lineup=other)
        return MatchTally(replace(self._header, seed=seed, schedule=schedule))

    def _schedule(self, opponent: BotSpec) -> Schedule:
        lineup = self._lineup(self._tuned, opponent)
        return Schedule((lineup,), MAX_GAMES, duplicate=False, partner=self._partner)

    def _lineup(self, name: str, opponent: BotSpec) -> Lineup:
        seat = lineup_of if opponent is self._bot else lineup_against
        return seat(name, opponent.name, self._partner)

    async def play_tests(self, options: Options, tests: Sequence[MatchTally], games: int) -> None:
        """Add so many games to each."""
        parts = math.ceil(self.lanes / len(tests))
        jobs = [
            partial(self._play_games, options, test, part)
            for test in tests
            for part in _split(range(test.games, test.games + games), parts)
        ]
        await share_out(self._executor, jobs)

    async def _play_hands(
        self,
        trial: Trial,
        header: Header,
        hands: range,
        starts: Mapping[int, Start],
        concurrency: int,
    ) -> None:
        faults: set[int] = set()
        schedule = header.schedule
        assert schedule

        def ended(line: GameLine) -> None:
            number = line["game"]
            if forfeit := Forfeit.of(line):
                if forfeit.bot == self._tuned and trial.options:
                    raise _FailedError(f"{forfeit.kind}: {forfeit.detail}")
                faults.add(number)
                self._note_fault(forfeit, len(faults) >= min(BROKEN_AFTER, len(hands)))
                trial.endings[number] = None
            else:
                ending = totals_after(line["hands"][0])
                trial.endings[number] = _seen_by(schedule, number, ending)
                gained = gains_of(line["hands"][0], self._header.rules)
                trial.gains[number] = _seen_by(schedule, number, gained)

        if trial.failure:
            return
        shard = self._shard(header, trial.options or {}, hands, concurrency)
        try:
            await self._play(replace(shard, starts=starts, tables=sizing.TRIAL_TABLES), ended)
        except _FailedError as error:
            trial.failure = str(error)
        except BotStartError as error:
            if error.bot != self._tuned or not trial.options:
                raise
            last = [
                line
                for line in error.log_tail.strip().splitlines()[-1:]
                if line not in error.problem
            ]
            trial.failure = ": ".join([error.problem, *last])

    async def _play_games(
        self, options: Options, test: MatchTally, games: range, concurrency: int
    ) -> None:
        seen: set[int] = set()

        def ended(line: GameLine) -> None:
            if line["game"] not in seen:  # A shard may run twice.
                seen.add(line["game"])
                test.add(line)

        shard = self._shard(test.header, options, games, concurrency)
        await self._play(replace(shard, tables=sizing.TEST_TABLES), ended)

    def _note_fault(self, forfeit: Forfeit, is_broken: bool) -> None:
        name = self._bot.name if forfeit.bot == self._tuned else forfeit.bot
        fault = f"{forfeit.kind}: {forfeit.detail}"
        if is_broken:
            raise RefereeError(
                f"{name} keeps failing with the options that it was given ({fault}); "
                "referee check helps to find out why"
            )
        if name not in self._has_warned:
            self._has_warned.add(name)
            self._context.warn(
                f"{name} failed with its own options ({fault}); such hands are left out"
            )

    def _shard(self, header: Header, options: Options, games: range, concurrency: int) -> Shard:
        assert header.schedule
        texts = {key: str(value) for key, value in options.items()}
        tuned = replace(self._bot, name=self._tuned, options=self._bot.options | texts)
        known = {**self._bots, self._tuned: tuned}
        bots = {name: known[name] for name in header.schedule.bots_of(0)}
        return self._context.shard(games, concurrency, header=header, bots=bots)

    async def _play(self, shard: Shard, ended: Callable[[GameLine], None]) -> None:
        def game_ended(line: GameLine) -> None:
            ended(line)
            self.hands += sum(len(table["hands"]) for table in tables_of(line))
            self._context.display.advanced(self.hands)

        await self._executor.play(shard, self._context.listener(game_ended), None)


def _seen_by(schedule: Schedule, game: int, totals: Totals) -> Totals:
    """From the tuned bot's side to that of North and South, or back."""
    return turned(totals) if schedule.fixture(game).swapped else totals


def _split(games: range, parts: int) -> list[range]:
    size = math.ceil(len(games) / parts)
    return [games[at : at + size] for at in range(0, len(games), size)]
