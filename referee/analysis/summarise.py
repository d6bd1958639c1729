"""Summarising records that are already written."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

from referee.analysis.tune.state import is_tuning, saved_summary
from referee.errors import InputError
from referee.matches.plan import sprt_of
from referee.matches.settings import Settings
from referee.records.lines import GameLine, help_taken
from referee.records.reader import RecordError, RecordReader
from referee.stats.pool import Pool
from referee.stats.standings import Standings
from referee.stats.summary import (
    Summary,
    match_summary,
    repeat_warnings,
    summarise,
)
from referee.stats.tally import MatchTally
from referee.stats.tournament_summary import tournament_summary
from referee.text import count_of, say


@dataclass
class _Remarks:
    say: Callable[[str], None]
    warnings: list[str] = field(default_factory=list)


def summarise_records(
    records: Sequence[Path], past_gaps: bool, settings: Settings, say: Callable[[str], None] = say
) -> Summary:
    """A match, a tournament, a tuning, or matches added up. `settings` may ask for an SPRT."""
    remarks = _Remarks(say)
    summary = _summarise(records, past_gaps, settings, remarks)
    for warning in remarks.warnings:
        say(f"warning: {warning}")
    return summary | {"warnings": remarks.warnings}


def _summarise(
    records: Sequence[Path], past_gaps: bool, settings: Settings, remarks: _Remarks
) -> Summary:
    has_sprt = (settings.sprt, settings.alpha, settings.beta) != (None, None, None)
    if has_sprt and (past_gaps or len(records) > 1):
        raise InputError("--sprt needs the games in order: give one record, without --past-gaps")
    if tuning := next(filter(is_tuning, records), None):
        if past_gaps or has_sprt or len(records) > 1:
            raise InputError(f"{tuning} is a tuning, which holds no games; give it on its own")
        return saved_summary(tuning)
    if len(records) > 1:
        return _pooled(records, past_gaps, remarks)
    with RecordReader(records[0]) as reader:
        if reader.header.tournament:
            if past_gaps or has_sprt:
                raise InputError(f"{records[0]} is a tournament; leave out --sprt and --past-gaps")
            return _tournament(reader, remarks)
        header = replace(reader.header, sprt=sprt_of(settings, reader.header.sprt))
        tally = MatchTally(header, past_gaps=past_gaps)
        _read(reader, tally, reader, remarks)
    if not tally.lineup:
        raise InputError(f"{records[0]} holds no finished game")
    return match_summary(tally, records[0], {})


def _tournament(reader: RecordReader, remarks: _Remarks) -> Summary:
    path = reader.path
    try:
        standings = Standings(reader.header)
    except RecordError as error:
        raise RecordError(f"{path}: {error}") from None
    for line in reader:
        standings.add(line)
    remarks.warnings += _warnings_of(reader)
    if left_out := standings.games_after_gaps:
        remarks.say(
            f"note: left out {count_of(left_out, 'game')} after a gap in a pairing: "
            "short games finish first, so they could bias the result"
        )
    return tournament_summary(standings, path, {})


def _pooled(records: Sequence[Path], past_gaps: bool, remarks: _Remarks) -> Summary:
    pool: Pool | None = None
    seconds, games, games_seen, seeds = 0.0, 0, 0, set()
    for path in records:
        with RecordReader(path) as reader:
            tally = MatchTally(reader.header, past_gaps=past_gaps)
            lines = iter(reader)
            # Without a schedule, only a game says who played.
            if first := next(lines, None):
                tally.learn_lineup(first)
                pool = pool or Pool(str(path), tally)
                pool.follow(str(path), tally)
            _read(reader, tally, chain([first] if first else [], lines), remarks)
        if pool and pool.totals.games > games:
            seconds, games = seconds + tally.seconds, pool.totals.games
        games_seen += tally.games_seen
        seeds.add(tally.header.seed)
    if pool is None:
        raise InputError("these records hold no finished game")
    if pool.repeated_games:
        repeats = count_of(pool.repeated_games, "game")
        remarks.say(f"note: left out {repeats} on deals that an earlier record has already counted")
    return {
        "record": str(records[0]),
        "records": list(map(str, records)),
        "seed": seeds.pop() if len(seeds) == 1 else None,
        "seconds": round(seconds, 3),
        "games_left_out": games_seen - pool.totals.games,
        **summarise(pool.lineup, pool.totals, None),
        "logs": {},
    }


def _read(
    reader: RecordReader, tally: MatchTally, lines: Iterable[GameLine], remarks: _Remarks
) -> None:
    path, schedule = reader.path, reader.header.schedule
    if reader.header.tournament or (schedule and len(schedule.lineups) > 1):
        raise InputError(f"{path} is a tournament, which cannot be pooled; give it on its own")
    for line in lines:
        try:
            tally.add(line)
        except RecordError as error:
            raise RecordError(f"{path}: {error}") from None
        if taken := help_taken(line):
            remarks.warnings.append(f"in game {line['game']} of {path}, {taken}")
    tally.finish()
    remarks.warnings += _warnings_of(reader)
    if tally.games < tally.games_seen:
        left_out = count_of(tally.games_seen - tally.games, "game")
        remarks.say(f"note: left out {left_out} of {path} {_why(tally)}")


def _warnings_of(reader: RecordReader) -> list[str]:
    warnings = repeat_warnings(reader.header, reader.path)
    if reader.torn_line:
        warnings.append(f"line {reader.torn_line} of {reader.path} is torn and was left out")
    return warnings


def _why(tally: MatchTally) -> str:
    if tally.is_decided:
        return "from after the SPRT's verdict"
    if not tally.has_whole_samples_waiting:
        return "for want of the pair's other game"
    return (
        "from its first gap on: short games finish first, so they could bias the result. "
        "--past-gaps counts every whole pair."
    )
