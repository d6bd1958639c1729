"""A scheduled run, and a match: from its bots and settings to its summary."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Generic, TypeVar

from referee.bots.naming import BotLike, resolve_lineup
from referee.bots.spec import BotSpec
from referee.errors import InputError, RefereeError
from referee.game.schedule import Lineup, lineup_of, team_names
from referee.matches.context import RunContext
from referee.matches.coordinator import Coordinator, Tally
from referee.matches.forfeits import Forfeit
from referee.matches.recording import Recording
from referee.matches.resume import Resumption
from referee.matches.settings import Settings
from referee.records.header import Header
from referee.records.lines import GameLine
from referee.records.reader import RecordReader
from referee.records.writer import RecordWriter
from referee.seats.listener import Listener
from referee.stats.summary import Summary, match_summary, repeat_warnings
from referee.stats.tally import MatchTally
from referee.text import count_of

T = TypeVar("T", bound=Tally)

_RESUMED_BY = {
    None: "a match; resume it with referee match",
    "round_robin": "a round robin; resume it with referee tournament, "
    "without --gauntlet or --mixed",
    "gauntlet": "a gauntlet; resume it with referee tournament --gauntlet",
    "mixed": "a mixed tournament; resume it with referee tournament --mixed",
}


class Run(RunContext, Generic[T]):
    """Making one checks the input and opens the record. Then `play` it, once."""

    def __init__(
        self,
        title: str,
        tournament: str | None,
        bots: Sequence[BotSpec],
        lineups: tuple[Lineup, ...],
        settings: Settings,
        display: Listener,
        new_tally: Callable[[Header], T],
    ) -> None:
        self._title = title
        if settings.resume is None:
            super().__init__(bots, settings, display, lineups)
            self.header = replace(self.header, tournament=tournament)
            self.tally = new_tally(self.header)
            self._coordinator = Coordinator(self, self.tally)
            self.open_record(title, can_resume=True)
            return
        with RecordReader(settings.resume) as reader:
            if reader.header.tournament != tournament:
                raise InputError(f"{reader.path} holds {_RESUMED_BY[reader.header.tournament]}")
            resumption = Resumption(settings, reader.header, bots, lineups)
            super().__init__(resumption.bots, settings, display, header=resumption.header)
            self.tally = new_tally(self.header)
            self._coordinator = Coordinator(self, self.tally)
            games = self._count_recorded(filter(None, map(resumption.convert, reader)))
        self._reopen(reader, resumption, games)

    def play(self) -> None:
        """Block until the schedule is played. However it ends, every finished game is kept."""
        self.run(self._play, self._coordinator.withdraw)

    async def _play(self) -> None:
        done = self.recording.games
        total = done + self._coordinator.missing_games
        with self.display.playing(self._title, done, total, self.tally.standing):
            await self._coordinator.play()

    def _count_recorded(self, lines: Iterable[GameLine]) -> int:
        games = 0
        for line in lines:
            games += 1
            if self._coordinator.is_strict and (forfeit := Forfeit.of(line)):
                raise RefereeError(
                    f"{self.settings.resume} holds a fault, which --strict forbids; "
                    f"add --no-strict to play on. It was: {forfeit}"
                )
            self._coordinator.count(line)
        return games

    def _reopen(self, reader: RecordReader, resumption: Resumption, games: int) -> None:
        path, say = reader.path, self.display.say
        writer = RecordWriter.reopen(path, reader.file.intact_bytes)
        if self.header != reader.header:
            with ExitStack() as undo:
                undo.enter_context(writer)
                writer.rewrite(self.header, resumption.convert if self.header.tournament else None)
                undo.pop_all()
        self.recording = Recording(writer, self.header, can_resume=True)
        self.recording.go_on_after(games, self.tally.seconds)
        resumption.announce(say)
        for warning in repeat_warnings(self.header, path):
            self.warn(warning)
        if reader.torn_line:
            say(f"Dropped the torn last line of {path}; its game will be played again.")
        say(f"Resuming {path} after {count_of(games, 'game')}.")


class Match(Run[MatchTally]):
    def __init__(self, bots: Sequence[BotLike], settings: Settings, display: Listener) -> None:
        if settings.gauntlet or settings.mixed or settings.csv:
            raise InputError("gauntlet, mixed and csv belong to a tournament; leave them out")
        third = [] if settings.against is None else [settings.against]
        given = [] if settings.partner is None else [settings.partner]
        if given and len(bots) == 4:
            raise InputError("--partner fills two of the four seats; give two bots, not four")
        seated = resolve_lineup(bots, settings.options, third + given)
        lineup = tuple(bot.name for bot in seated[:4])
        title = " vs ".join(team_names(lineup))
        if given:
            partner = seated[-1].name
            title += f" beside {partner}"
            lineup = lineup_of(lineup[0], lineup[1], partner)
        lineups: tuple[Lineup, ...] = (lineup,)
        if third:
            name = seated[4].name
            title += f" against {name}"
            lineups = tuple((lineup[team], name, lineup[team + 2], name) for team in (0, 1))
        super().__init__(title, None, seated, lineups, settings, display, MatchTally)

    def summary(self) -> Summary:
        summary = match_summary(self.tally, self.recording.path, self.recording.logs.paths)
        return summary | {"warnings": self.warnings}
