"""`referee stats`."""

from __future__ import annotations

from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from referee.cli import options as opt
from referee.errors import InputError
from referee.text import count_of

if TYPE_CHECKING:
    from collections.abc import Iterable

    from referee.records.lines import GameLine
    from referee.records.reader import RecordReader
    from referee.stats.tally import MatchTally


def stats(
    records: Annotated[
        list[Path],
        typer.Argument(metavar="RECORD...", help="Records of the same bots are added together."),
    ],
    past_gaps: Annotated[
        bool,
        typer.Option("--past-gaps", help="Count every whole pair, also after a missing game."),
    ] = False,
    sprt: opt.Sprt = None,
    alpha: opt.Alpha = None,
    beta: opt.Beta = None,
    as_json: opt.AsJson = False,
) -> None:
    """Summarise a match or a tournament from its record."""
    from referee.records.reader import RecordReader
    from referee.reports.match import print_summary
    from referee.stats.tally import MatchTally

    if (past_gaps or len(records) > 1) and (sprt, alpha, beta) != (None, None, None):
        raise InputError("--sprt needs the games in order: give one record, without --past-gaps")
    if len(records) > 1:
        _print_pooled(records, past_gaps, as_json)
        return
    with RecordReader(records[0]) as reader:
        if reader.header.tournament:
            from referee.reports.tournament import report_record

            if past_gaps or (sprt, alpha, beta) != (None, None, None):
                raise InputError(f"{records[0]} is a tournament; leave out --sprt and --past-gaps")
            report_record(reader, as_json)
            return
        header = replace(reader.header, sprt=opt.parse_sprt(sprt, alpha, beta, reader.header.sprt))
        tally = MatchTally(header, past_gaps=past_gaps)
        _read(reader, tally, reader)
    if not tally.lineup:
        raise InputError(f"{records[0]} holds no finished game")
    print_summary(tally, records[0], {}, as_json)


def _print_pooled(records: list[Path], past_gaps: bool, as_json: bool) -> None:
    from referee.records.reader import RecordReader
    from referee.reports.match import show
    from referee.reports.progress import say
    from referee.stats.pool import Pool
    from referee.stats.summary import summarise
    from referee.stats.tally import MatchTally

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
            _read(reader, tally, chain([first] if first else [], lines))
        if pool and pool.totals.games > games:
            seconds, games = seconds + tally.seconds, pool.totals.games
        games_seen += tally.games_seen
        seeds.add(tally.header.seed)
    if pool is None:
        raise InputError("these records hold no finished game")
    if pool.repeated_games:
        repeats = count_of(pool.repeated_games, "game")
        say(f"note: left out {repeats} on deals that an earlier record has already counted")
    summary = {
        "record": str(records[0]),
        "records": list(map(str, records)),
        "seed": seeds.pop() if len(seeds) == 1 else None,
        "seconds": round(seconds, 3),
        "games_left_out": games_seen - pool.totals.games,
        **summarise(pool.lineup, pool.totals, None),
        "logs": {},
    }
    show(summary, as_json)


def _read(reader: RecordReader, tally: MatchTally, lines: Iterable[GameLine]) -> None:
    from referee.records.reader import RecordError
    from referee.reports.progress import say

    path, schedule = reader.path, reader.header.schedule
    if reader.header.tournament or (schedule and len(schedule.lineups) > 1):
        raise InputError(f"{path} is a tournament, which cannot be pooled; give it on its own")
    for line in lines:
        try:
            tally.add(line)
        except RecordError as error:
            raise RecordError(f"{path}: {error}") from None
    tally.finish()
    if reader.torn_line:
        say(f"warning: line {reader.torn_line} of {path} is torn and was left out")
    if tally.games < tally.games_seen:
        left_out = count_of(tally.games_seen - tally.games, "game")
        say(f"note: left out {left_out} of {path} {_why(tally)}")


def _why(tally: MatchTally) -> str:
    if tally.is_decided:
        return "from after the SPRT's verdict"
    if not tally.has_whole_samples_waiting:
        return "for want of the pair's other game"
    return (
        "from its first gap on: short games finish first, so they could bias the result. "
        "--past-gaps counts every whole pair."
    )
