"""What `import referee` offers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import TypedDict, Unpack

from referee.analysis.hand_rows import hands
from referee.api.results import MatchResult, TournamentResult
from referee.bots.naming import BotLike
from referee.matches.run import Match, Tournament
from referee.matches.settings import Settings
from referee.records.games import read_record
from referee.reports.csv_files import check_csv_path, write_csv
from referee.reports.progress import ProgressDisplay
from referee.seats.listener import Listener
from spades_sdk import Rules

__all__ = ["MatchResult", "TournamentResult", "hands", "match", "read_record", "tournament"]

_Path = str | PathLike[str]


class Keywords(TypedDict, total=False):
    """The flags of both commands. Times are seconds, or text like `"250ms"`."""

    games: int
    seed: str | int
    rules: Rules | _Path
    target: int
    deals: _Path
    no_duplicate: bool
    options: Mapping[str, Mapping[str, object]]
    move_time: float | str
    time_bank: float | str
    startup_time: float | str
    no_clock: bool
    strict: bool
    rebuild: bool
    out: _Path
    resume: _Path
    concurrency: int
    tables: int
    shared_process: bool
    cluster: str
    show_logs: bool
    trace: bool


class MatchKeywords(Keywords, total=False):
    sprt: tuple[float, float]
    alpha: float
    beta: float
    hand_pairs: bool
    against: BotLike


class TournamentKeywords(Keywords, total=False):
    gauntlet: bool
    csv: _Path


def match(*bots: BotLike, progress: bool = False, **keywords: Unpack[MatchKeywords]) -> MatchResult:
    """Play two bots, one for each partnership, or four, for N, E, S and W.

    A bot is anything that `referee match` takes, or a `Bot` subclass, which plays in this process
    with no clock. Keywords are the flags with underscores. Without `out`, no file is left.
    Raises `InputError` for bad input, and `RefereeError` if the run fails.
    """
    settings = Settings.read(keywords)
    run = Match(bots, settings, _display(settings, progress))
    run.play()
    return MatchResult.from_dict(run.summary())


def tournament(
    bots: Iterable[BotLike], *, progress: bool = False, **keywords: Unpack[TournamentKeywords]
) -> TournamentResult:
    """Play every bot against every other on the same deals, and rate them. See `match`."""
    settings = Settings.read(keywords)
    check_csv_path(settings.csv, settings.resume or settings.out)
    listed = list(bots) if isinstance(bots, Iterable) and not isinstance(bots, str) else [bots]
    run = Tournament(listed, settings, _display(settings, progress))
    run.play()
    summary = run.summary()
    write_csv(settings.csv, summary)
    return TournamentResult.from_dict(summary)


def _display(settings: Settings, progress: bool) -> Listener:
    return ProgressDisplay(settings.show_logs) if progress or settings.show_logs else Listener()
