"""What `import referee` offers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Unpack

from referee.analysis.diff.run import Diff
from referee.analysis.diff.summary import summarise_diff
from referee.analysis.hand_rows import hands
from referee.analysis.summarise import summarise_records
from referee.analysis.tune.run import Tuning
from referee.api.keywords import (
    DiffKeywords,
    MatchKeywords,
    PathText,
    TournamentKeywords,
    TuneKeywords,
    settings_of,
)
from referee.api.results import DiffResult, MatchResult, TournamentResult, TuneResult
from referee.api.reviews import ReviewResult, review
from referee.bots.naming import BotLike
from referee.errors import InputError, RefereeError
from referee.matches.run import Match
from referee.matches.settings import Settings
from referee.matches.tournament import Tournament
from referee.records.games import read_record
from referee.reports.commands import ask_commands
from referee.reports.csv_files import check_csv_path, write_csv
from referee.reports.progress import ProgressDisplay
from referee.seats.listener import Listener

__all__ = [
    "DiffResult",
    "MatchResult",
    "ReviewResult",
    "TournamentResult",
    "TuneResult",
    "diff",
    "hands",
    "match",
    "read_record",
    "review",
    "summary",
    "tournament",
    "tune",
]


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
    run = Tournament(_listed(bots), settings, _display(settings, progress))
    run.play()
    standings = run.summary()
    write_csv(settings.csv, standings)
    return TournamentResult.from_dict(standings)


def diff(
    old: BotLike,
    new: BotLike,
    *,
    against: BotLike = "mason",
    top: int = 5,
    progress: bool = False,
    **keywords: Unpack[DiffKeywords],
) -> DiffResult:
    """Find where two bots decide differently, and what the new one gains by it. See `match`."""
    settings = settings_of("diff", keywords, DiffKeywords, "against", "top", "progress")
    run = Diff((old, new, against), top, settings, _display(settings, progress))
    ask_command = ask_commands(run.typed, run.bots, run.recording.path)
    run.play()
    return DiffResult.from_dict(summarise_diff(run, ask_command))


def tune(
    bot: BotLike,
    *,
    against: BotLike | Iterable[BotLike] = (),
    time: float | str | None = None,
    write: bool = False,
    ranges: Mapping[str, tuple[float, float]] | None = None,
    progress: bool = False,
    **keywords: Unpack[TuneKeywords],
) -> TuneResult:
    """Search for a bot's best options for five minutes or `time`, and test them. See `match`.

    A folder has its ranges in `bot.toml`. A class takes `ranges={"boldness": (0.0, 2.0)}`, and
    starts from its `options`. A range between two ints holds only whole numbers.
    """
    own = "against", "time", "write", "ranges", "progress"
    settings = settings_of("tune", keywords, TuneKeywords, *own)
    if not isinstance(write, bool):
        raise InputError("write must be True or False")
    display = _display(settings, progress)
    run = Tuning(bot, _listed(against or ()), time, write, settings, display, ranges)
    found = run.play()
    try:
        run.write_gain(found)
    except RefereeError as error:
        raise RefereeError(f"{error}: {found['options']}") from None
    return TuneResult.from_dict(found)


def summary(path: PathText) -> MatchResult | TournamentResult | TuneResult:
    """The result of a saved match, tournament or tuning, as `referee stats` gives it.

    A diff's record holds only the old bot's match against its opponent.
    """
    found = summarise_records([Path(path)], False, Settings(), Listener().say)
    if "trials" in found:
        return TuneResult.from_dict(found)
    return (TournamentResult if "tournament" in found else MatchResult).from_dict(found)


def _listed(bots: BotLike | Iterable[BotLike]) -> list[BotLike]:
    return list(bots) if isinstance(bots, Iterable) and not isinstance(bots, str) else [bots]


def _display(settings: Settings, progress: bool) -> Listener:
    return ProgressDisplay(settings.show_logs) if progress or settings.show_logs else Listener()
