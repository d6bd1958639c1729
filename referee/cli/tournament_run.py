"""From the bots and flags of `tournament` to its schedule."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

from referee.bots.naming import resolve_bots
from referee.bots.spec import BotSpec
from referee.cli.flags import RunFlags
from referee.cli.running import run_schedule
from referee.errors import InputError
from referee.game.schedule import Lineup
from referee.records.header import Header
from referee.reports.csv_files import check_csv_path, write_csv
from referee.reports.tournament import print_report, tournament_summary
from referee.stats.standings import MAX_BOTS, Standings
from referee.text import count_of


@dataclass(frozen=True, kw_only=True)
class TournamentFlags(RunFlags):
    gauntlet: bool = False
    csv: Path | None = None

    @property
    def tournament(self) -> str:
        return "gauntlet" if self.gauntlet else "round_robin"

    def unrecorded(self, header: Header) -> list[str]:
        words = ["--gauntlet"] if self.gauntlet else []
        return words + (["--csv", str(self.csv)] if self.csv else []) + super().unrecorded(header)

    def new_header(
        self, bots: Sequence[BotSpec], lineups: tuple[Lineup, ...], say: Callable[[str], None]
    ) -> Header:
        return replace(super().new_header(bots, lineups, say), tournament=self.tournament)


def run_tournament(typed_bots: Sequence[str], flags: TournamentFlags) -> None:
    if not 2 <= len(typed_bots) <= MAX_BOTS:
        raise InputError(
            f"a tournament takes 2 to {MAX_BOTS} bots, but got {count_of(len(typed_bots), 'bot')}; "
            "put a command that has spaces in quotes"
        )
    if flags.csv:
        check_csv_path(flags.csv, flags.resume or flags.out)
    bots = resolve_bots(typed_bots, flags.option or ())
    names = [bot.name for bot in bots]
    pairings = (
        [(names[0], name) for name in names[1:]] if flags.gauntlet else combinations(names, 2)
    )
    lineups = tuple(pairing * 2 for pairing in pairings)

    def report(standings: Standings, record: Path, logs: Mapping[str, Path], as_json: bool) -> None:
        summary = tournament_summary(standings, record, logs)
        try:
            print_report(summary, as_json)
        finally:
            if flags.csv:
                write_csv(flags.csv, summary)

    run_schedule("tournament", typed_bots, bots, lineups, flags, Standings, report)
