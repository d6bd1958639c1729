"""A tuning, from its bot and settings to its summary."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from time import monotonic

from referee.analysis.tune.model import Options
from referee.analysis.tune.search import Search
from referee.analysis.tune.state import Failure, Result, State
from referee.analysis.tune.trials import TrialRunner
from referee.analysis.tune.writing import ManifestFile
from referee.bots.manifest import MANIFEST, read_manifest
from referee.bots.naming import BotLike, resolve_bots
from referee.bots.ranges import Range, read_ranges
from referee.bots.spec import BotSpec, SpecKind
from referee.errors import InputError, RefereeError
from referee.game.schedule import MAX_GAMES, lineup_against, lineup_of
from referee.matches.context import RunContext
from referee.matches.resume import resumed_bots
from referee.matches.settings import Settings, read_duration
from referee.matches.versions import as_played, when_built
from referee.seats.listener import Listener
from referee.stats.estimate import best_estimate
from referee.stats.intervals import UNKNOWN, Interval, elo_interval
from referee.stats.summary import Summary
from referee.stats.tally import MatchTally
from referee.text import count_of, printable, quoted

DEFAULT_TIME = 300.0
MAX_OPPONENTS = 16
_TEST_SHARE = 0.25
_FEWEST_TEST_GAMES = 20
_FAILURES_SHOWN = 3


class Tuning(RunContext):
    """Making one checks the input and opens its file. Then `play` it, once."""

    def __init__(
        self,
        bot: BotLike,
        against: Sequence[BotLike],
        time: float | str | None,
        write: bool,
        settings: Settings,
        display: Listener,
        ranges: object = None,
    ) -> None:
        """A class has no `bot.toml`, so it needs `ranges`."""
        seconds = None if time is None else read_duration(time, "--time", least=1)
        if len(against) > MAX_OPPONENTS:
            raise InputError(f"--against may be given at most {MAX_OPPONENTS} times")
        beside = [] if settings.partner is None else [settings.partner]
        bots = resolve_bots([bot, *against, *beside], settings.options)
        own, partner = bots[0], bots[-1].name if beside else None
        if any(each.kind is SpecKind.MANUAL for each in bots):
            raise InputError("a tuning starts its bots again and again, so none can be manual")
        if write and own.revision:
            raise InputError("--write cannot change a git revision; give the bot's folder")
        if write and own.kind is SpecKind.CLASS:
            raise InputError(f"a class has no {MANIFEST} to write; use the result's options")
        self._ranges = _ranges_of(own, ranges)
        self.manifest = ManifestFile(own.cwd / MANIFEST) if write and own.cwd else None
        self.path: Path | None
        lineups = tuple(
            lineup_against(own.name, other.name, partner) for other in bots[1 : 1 + len(against)]
        ) or (lineup_of(own.name, own.name, partner),)
        if settings.resume:
            self.state, self.path = State.load(settings.resume), settings.resume
            bots = resumed_bots(settings, self.state.header, bots, lineups)
            super().__init__(bots, settings, display, header=self.state.header)
            self._check_trials()
            if seconds and seconds > self.state.time:
                self.state.result = None
            if not self.state.result:
                self.state.time = seconds or self.state.time
        else:
            super().__init__(bots, replace(settings, games=MAX_GAMES), display, lineups)
            self.state = State(self.header, seconds or DEFAULT_TIME)
        self._start = _starting_options(self.bots[0], self._ranges)
        if not settings.resume:
            self.path = self.state.create(settings, own.name)
        self.saved_trials = self.state.trials
        self._failures_told = len(self.state.failures)

    @property
    def is_worth_resuming(self) -> bool:
        return bool((self.state.rounds and self.saved_trials) or self.settings.resume)

    def play(self) -> Summary:
        """What `--json` prints. However it ends, the file has every finished trial."""
        state = self.state
        self._began, self._is_testing = monotonic() - state.searched, False
        if not state.result:
            try:
                state.result = self.run(self._play)
            except RefereeError:
                if self.path and not self.is_worth_resuming:
                    self.path.unlink(missing_ok=True)
                raise
            try:
                self._save()
            except RefereeError as error:
                self.warn(str(error))
        return state.summary(self._start, self.path, self._seconds) | {"warnings": self.warnings}

    def write_gain(self, summary: Summary) -> None:
        """Put better options into `bot.toml` if that was asked for, and note it in the summary."""
        if self.manifest and summary["gained"]:
            self.manifest.write(summary["options"])
            summary["written"] = True

    async def _play(self) -> Result:
        async with self.open_executor() as executor:
            begun = str(self.path) if self.state.rounds else None
            self.state.header = when_built(self.state.header, self.ready, begun)
            runner = TrialRunner(self, executor)
            self._began = monotonic() - self.state.searched  # Building the bots is not timed.
            search = Search(runner, self.state, self._ranges, self._start, self._save)
            with self.display.playing(self.bots[0].name, 0, MAX_GAMES, self._standing, "hands"):
                return await self._tune(search)

    async def _tune(self, search: Search) -> Result:
        state = self.state
        await search.warm_up()
        await search.run((1 - _TEST_SHARE) * state.time - self._seconds)
        if not state.rounds:
            if state.failures:
                # The time is used up, so a plain resume would only say this again.
                raise RefereeError(
                    f"every trial failed, the last with {describe_failure(state.failures[-1])}; "
                    "narrow the ranges under [tune], fix the bot, or raise --time to try more"
                )
            raise RefereeError(f"no trial fitted into {state.time:g}s; raise --time")
        model = search.model()
        options, mattered = model.conclude()
        self._is_testing = True
        tests: list[MatchTally] = []
        if options != self._start:
            # A resumed tuning whose search was over needs the time for a whole test.
            least = _TEST_SHARE * state.time if self.settings.resume else 0
            tests = await search.test(options, max(state.time - self._seconds, least))
        # The last save comes after the copies are gone.
        state.header, self.ready = as_played(state.header, self.ready), {}
        games = sum(test.totals.games for test in tests)
        rate, too_few = _pooled(tests) if tests else Interval(0.5, 0.5, 0.5), None
        if not model.has_enough_trials:
            rate, too_few = UNKNOWN, "trials"
        elif tests and (games < _FEWEST_TEST_GAMES or rate.value is None):
            rate, too_few = UNKNOWN, "games"
        for test in tests:
            for name, faults in zip(test.lineup, test.totals.faults, strict=False):
                if count := faults.total():
                    self.warn(f"{name} forfeited {count_of(count, 'game')} of the test")
        if void := sum(test.totals.void_games for test in tests):
            partner = self.header.partner
            self.warn(f"the test leaves out {count_of(void, 'game')} that {partner} forfeited")
        return {
            "options": options,
            "mattered": mattered,
            "elo": elo_interval(rate)._asdict(),
            "gained": (rate.low or 0) > 0.5,
            "games": games,
            "too_few": too_few,
        }

    @property
    def _seconds(self) -> float:
        return monotonic() - self._began

    def _standing(self) -> str:
        stage = "testing" if self._is_testing else count_of(self.state.trials, "trial")
        return f"{stage}, {max(0, self.state.time - self._seconds):,.0f}s left"

    def _save(self) -> None:
        if not self._is_testing:
            self.state.searched = round(self._seconds, 3)
        self.state.header = as_played(self.state.header, self.ready)
        if self.path:
            self.state.save(self.path)
        self.saved_trials = self.state.trials
        for failure in self.state.failures[self._failures_told : _FAILURES_SHOWN]:
            self.display.say(f"Failed with {describe_failure(failure)}")
        self._failures_told = len(self.state.failures)

    def _check_trials(self) -> None:
        tried = [options for one in self.state.rounds for options in one.options]
        tried += [failure["options"] for failure in self.state.failures]
        tried += [self.state.result["options"]] if self.state.result else []
        if any(options.keys() != self._ranges.keys() for options in tried):
            raise InputError(f"{self.path} has trials of other options; start a new tuning")


def describe_failure(failure: Failure) -> str:
    values = ", ".join(f"{key}={value:.15g}" for key, value in failure["options"].items())
    return printable(f"{values} ({failure['reason']})")


def _ranges_of(bot: BotSpec, given: object) -> dict[str, Range]:
    if bot.kind is not SpecKind.CLASS:
        if given is not None:
            raise InputError(f"ranges is for a class; put {bot.name}'s under [tune] in {MANIFEST}")
        if bot.cwd and (ranges := read_manifest(bot.cwd / MANIFEST).ranges):
            return ranges
        raise InputError(
            f"{bot.name} has nothing to tune; give a folder whose {MANIFEST} has [options], "
            "and under [tune] a range like boldness = [0.0, 2.0]"
        )
    if not (isinstance(given, Mapping) and given and given.keys() <= bot.options.keys()):
        raise InputError(
            "to tune a class, give each option a range and a start, like "
            f'ranges={{"boldness": (0.0, 2.0)}}, options={{"{bot.name}": {{"boldness": 1.0}}}}'
        )
    table = {key: list(ends) if isinstance(ends, tuple) else ends for key, ends in given.items()}
    # The starting values are checked with those of any other bot.
    return read_ranges(table, dict.fromkeys(table, 0), "ranges")


def _starting_options(bot: BotSpec, ranges: Mapping[str, Range]) -> Options:
    start = {}
    for key, span in ranges.items():
        text = bot.options.get(key, "")
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not span.low <= value <= span.high or (span.is_whole and not value.is_integer()):
            kind = "whole number" if span.is_whole else "number"
            raise InputError(
                f"the option {quoted(key)} starts at {quoted(text)}, which is no {kind} in {span}; "
                "change it, or its range under [tune]"
            )
        start[key] = int(value) if span.is_whole else value
    return start


def _pooled(tests: Sequence[MatchTally]) -> Interval:
    """The mean of independent win rates."""
    values, below, above = [], [], []
    for test in tests:
        value, low, high = best_estimate(test.totals).win_rate()
        if value is None or low is None or high is None:
            return UNKNOWN
        values.append(value)
        below.append(value - low)
        above.append(high - value)
    total, count = sum(values), len(tests)
    low, high = total - math.hypot(*below), total + math.hypot(*above)
    return Interval(total / count, low / count, high / count)
