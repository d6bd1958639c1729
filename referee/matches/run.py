"""A match or a tournament, from its bots and settings to its summary."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Generic, TypeVar

from referee.bots.doubts import doubts_about
from referee.bots.naming import BotLike, resolve_bots, resolve_lineup
from referee.bots.ready import ready_bots
from referee.bots.spec import BotSpec
from referee.errors import InputError, RefereeError
from referee.game.schedule import MAX_GAMES, Lineup, team_names
from referee.matches import plan
from referee.matches.coordinator import Coordinator, Tally
from referee.matches.forfeits import Forfeit
from referee.matches.recording import Observer, Recording
from referee.matches.sequel import Sequel
from referee.matches.settings import Settings
from referee.processes.loop import run_blocking
from referee.records.header import Header
from referee.records.reader import RecordReader
from referee.records.writer import RecordWriter
from referee.stats.standings import MAX_BOTS, Standings
from referee.stats.summary import Summary, match_summary, repeat_warnings, tournament_summary
from referee.stats.tally import MatchTally
from referee.text import count_of

T = TypeVar("T", bound=Tally)

_RESUMED_BY = {
    None: "a match; resume it with referee match",
    "round_robin": "a round robin; resume it with referee tournament, without --gauntlet",
    "gauntlet": "a gauntlet; resume it with referee tournament --gauntlet",
}


class Run(Generic[T]):
    """Making one checks the input and opens the record. Then `play` it, once."""

    header: Header
    tally: T
    recording: Recording

    def __init__(
        self,
        title: str,
        tournament: str | None,
        bots: Sequence[BotSpec],
        lineups: tuple[Lineup, ...],
        settings: Settings,
        observer: Observer,
    ) -> None:
        if settings.cluster is not None and (settings.trace or not all(b.command for b in bots)):
            raise InputError(
                "--trace, manual seats and classes work on this machine only; leave out --cluster"
            )
        self.settings, self._title, self._observer = settings, title, observer
        self.warnings: list[str] = []
        self._bots = list({bot.name: bot for bot in bots}.values())
        if settings.resume:
            self._resume(settings.resume, tournament, lineups)
        else:
            header = plan.new_header(settings, self._bots, lineups, observer.say, self.warn)
            self._set_up(replace(header, tournament=tournament))
            self.recording = Recording.begin(settings, self.header, title, can_resume=True)
        for doubt in doubts_about(self._bots):
            self.warn(doubt)

    def play(self) -> None:
        """Block until the schedule is played. However it ends, every finished game is kept."""
        with self.recording:
            run_blocking(self._play())

    def summary(self) -> Summary:
        """What `--json` prints, of the games so far."""
        raise NotImplementedError

    def warn(self, message: str) -> None:
        """Say what bears on the result. The summary keeps it, for a caller that sees no output."""
        if message not in self.warnings:
            self.warnings.append(message)
            self._observer.say(f"warning: {message}")

    def _new_tally(self) -> T:
        raise NotImplementedError

    def _set_up(self, header: Header) -> None:
        self.header = header
        self.tally = self._new_tally()
        self._coordinator = Coordinator(
            header, self.settings, self.tally, self._observer, self._note_withdrawal
        )

    def _note_withdrawal(self, header: Header, bot: str) -> None:
        self.header = header
        self.recording.withdraw(header.withdrawn)
        self._observer.say(f"Withdrew {bot}: {header.withdrawn[bot]}")

    def _resume(self, path: Path, tournament: str | None, lineups: tuple[Lineup, ...]) -> None:
        with RecordReader(path, resuming=True) as reader:
            if reader.header.tournament != tournament:
                raise InputError(f"{path} holds {_RESUMED_BY[reader.header.tournament]}")
            sequel = Sequel(self.settings, reader.header, self._bots, lineups)
            self._bots, games = sequel.bots, 0
            self._set_up(sequel.header)
            for line in filter(None, map(sequel.convert, reader)):
                games += 1
                if self._coordinator.is_strict and (forfeit := Forfeit.of(line)):
                    raise RefereeError(
                        f"{path} holds a fault, which --strict forbids; add --no-strict to play "
                        f"on. It was: {forfeit}"
                    )
                self._coordinator.count(line)
        writer = RecordWriter.reopen(path, reader.file.intact_bytes)
        if sequel.header != reader.header or sequel.drops_games:
            with ExitStack() as undo:
                undo.enter_context(writer)
                changes_games = tournament or sequel.drops_games
                writer.rewrite(sequel.header, sequel.convert if changes_games else None)
                undo.pop_all()
        self.recording = Recording(writer, self.header, games, can_resume=True)
        say = self._observer.say
        sequel.announce(say)
        for warning in repeat_warnings(self.header, path):
            self.warn(warning)
        if reader.torn_line:
            say(f"Dropped the torn last line of {path}; its game will be played again.")
        say(f"Resuming {path} after {count_of(self.recording.games, 'game')}.")

    async def _play(self) -> None:
        observer, recording = self._observer, self.recording
        is_local = self.settings.cluster is None
        async with ready_bots(
            self._bots,
            observer.say,
            build=is_local,
            rebuild=self.settings.rebuild,
            withdraw=self._coordinator.withdraw,
        ) as bots:
            recording.start(bots, self.tally.seconds)
            total = recording.games + self._coordinator.missing_games
            with observer.playing(self._title, recording.games, total, self.tally.standing):
                await self._coordinator.play(bots, recording)


class Match(Run[MatchTally]):
    def __init__(self, bots: Sequence[BotLike], settings: Settings, observer: Observer) -> None:
        if settings.gauntlet or settings.csv:
            raise InputError("gauntlet and csv belong to a tournament; leave them out")
        third = [] if settings.against is None else [settings.against]
        seated = resolve_lineup(bots, settings.options, third)
        lineup = tuple(bot.name for bot in seated[:4])
        title = " vs ".join(team_names(lineup))
        lineups: tuple[Lineup, ...] = (lineup,)
        if third:
            name = seated[4].name
            title += f" against {name}"
            lineups = tuple((lineup[team], name, lineup[team + 2], name) for team in (0, 1))
        super().__init__(title, None, seated, lineups, settings, observer)

    def summary(self) -> Summary:
        summary = match_summary(self.tally, self.recording.path, self.recording.logs.paths)
        return summary | {"warnings": self.warnings}

    def _new_tally(self) -> MatchTally:
        return MatchTally(self.header)


class Tournament(Run[Standings]):
    def __init__(self, bots: Sequence[BotLike], settings: Settings, observer: Observer) -> None:
        if (settings.sprt, settings.alpha, settings.beta) != (None, None, None):
            raise InputError(
                "--sprt, --alpha and --beta decide between two bots, so a tournament does not "
                "take them; use referee match, or set --games"
            )
        if settings.hand_pairs or settings.against is not None:
            raise InputError(
                "--hand-pairs and --against compare two bots, so a tournament does not take "
                "them; use referee match, or --gauntlet to play one bot against many"
            )
        if not 2 <= len(bots) <= MAX_BOTS:
            raise InputError(
                f"a tournament takes 2 to {MAX_BOTS} bots, but got {count_of(len(bots), 'bot')}; "
                "put a command that has spaces in quotes"
            )
        if (settings.games or 0) > MAX_GAMES // 1000:
            raise InputError(f"--games is at most {MAX_GAMES // 1000:,} for each pairing")
        specs = resolve_bots(bots, settings.options)
        first, *others = names = [bot.name for bot in specs]
        pairings = [(first, x) for x in others] if settings.gauntlet else combinations(names, 2)
        kind = "gauntlet" if settings.gauntlet else "round_robin"
        lineups = tuple(pairing * 2 for pairing in pairings)
        super().__init__("tournament", kind, specs, lineups, settings, observer)

    def summary(self) -> Summary:
        path = self.recording.path  # A new record that got no game has been removed.
        kept = path if path and path.exists() else None
        summary = tournament_summary(self.tally, kept, self.recording.logs.paths)
        return summary | {"warnings": self.warnings}

    @property
    def broken_bots(self) -> list[str]:
        """Those that were withdrawn in this run, not before it."""
        return [bot.name for bot in self._bots if bot.name in self.header.withdrawn]

    def _note_withdrawal(self, header: Header, bot: str) -> None:
        self.tally.header = header
        super()._note_withdrawal(header, bot)

    def _new_tally(self) -> Standings:
        return Standings(self.header)
