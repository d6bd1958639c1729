"""Starting or resuming a schedule, and reporting how it ended."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TypeVar

import typer

from referee.bots.build import ensure_built
from referee.bots.spec import BotSpec
from referee.cli.closing import command_to_paste, print_or_explain
from referee.cli.flags import RunFlags
from referee.errors import InputError, RefereeError
from referee.game.schedule import Lineup, team_names
from referee.matches.coordinator import Coordinator, RunOptions, Tally
from referee.matches.forfeits import Forfeit
from referee.matches.resume import bots_for_resume, check_resumed_options
from referee.matches.signals import ignore_stop_signals, raise_on_stop_signals
from referee.records.header import Header
from referee.records.reader import RecordError, RecordReader
from referee.records.writer import RecordWriter
from referee.reports.progress import ProgressDisplay, say
from referee.seats.debugging import DebugLauncher
from referee.text import count_of

RECORDS_FOLDER = Path("records")

_RESUMED_BY = {
    None: "a match; resume it with referee match",
    "round_robin": "a round robin; resume it with referee tournament, without --gauntlet",
    "gauntlet": "a gauntlet; resume it with referee tournament --gauntlet",
}

T = TypeVar("T", bound=Tally)


def run_schedule(
    command: str,
    typed_bots: Sequence[str],
    specs: Sequence[BotSpec],
    lineups: tuple[Lineup, ...],
    flags: RunFlags,
    new_tally: Callable[[Header], T],
    print_summary: Callable[[T, Path, Mapping[str, Path], bool], None],
) -> None:
    bots = list({spec.name: spec for spec in specs}.values())
    title = " vs ".join(team_names(lineups[0])) if command == "match" else command
    if flags.resume:
        coordinator, tally, writer = _resume(flags.resume, bots, lineups, flags, new_tally)
    else:
        coordinator, tally, writer = _begin(title, bots, lineups, flags, new_tally)

    def summarise() -> None:
        print_summary(tally, writer.path, coordinator.log_paths, flags.as_json)

    resume_flags = ["--resume", str(writer.path), *flags.unrecorded(coordinator.header)]
    again = command_to_paste(command, typed_bots, resume_flags)
    total = coordinator.schedule.total_games
    try:
        raise_on_stop_signals()
        with writer:
            for bot in () if flags.cluster else bots:
                ensure_built(bot, say)
            with ProgressDisplay(
                title, coordinator.games_recorded, total, tally.standing, flags.show_logs
            ) as display:
                coordinator.run(writer, display)
    except KeyboardInterrupt as interruption:
        ignore_stop_signals()
        # Ctrl-C also ends the reader of a pipe, such as tee. Rich exits when it meets that.
        with suppress(RefereeError, BrokenPipeError, SystemExit):
            print_or_explain(writer.path, summarise)
        if coordinator.tally.games < coordinator.games_recorded:
            stop = f"game {coordinator.tally.games}, the first unfinished one"
            if coordinator.header.tournament:
                stop = "each pairing's first unfinished game"
            say(
                f"The summary stops at {stop}: "
                "short games finish first, so the later ones would bias it."
            )
        kept = count_of(coordinator.games_recorded, "finished game")
        say(f"Interrupted, with {kept} in the record. To go on:\n  {again}")
        raise typer.Exit(getattr(interruption, "exit_status", 130)) from None
    except RefereeError:
        for name, path in coordinator.log_paths.items():
            say(f"Log of {name}: {path}")
        if coordinator.games_recorded or flags.resume:
            kept = count_of(coordinator.games_recorded, "finished game")
            say(f"{writer.path} keeps {kept}. To go on:\n  {again}")
        else:
            # It holds nothing, and would block the same --out once the bot is mended.
            writer.path.unlink(missing_ok=True)
            say("No game was recorded, so there is nothing to resume.")
        raise
    print_or_explain(writer.path, summarise)


def _run_options(flags: RunFlags, header: Header, bots: Sequence[BotSpec]) -> RunOptions:
    options = flags.run_options(header)
    if not (flags.trace or any(bot.is_manual for bot in bots)):
        return options
    if flags.cluster:
        raise InputError("--trace and manual seats work on this machine only; leave out --cluster")
    return replace(options, launcher=partial(DebugLauncher, say=say, trace=flags.trace))


def _begin(
    title: str,
    bots: list[BotSpec],
    lineups: tuple[Lineup, ...],
    flags: RunFlags,
    new_tally: Callable[[Header], T],
) -> tuple[Coordinator, T, RecordWriter]:
    header = flags.new_header(bots, lineups, say)
    tally = new_tally(header)
    by_name = {bot.name: bot for bot in bots}
    coordinator = Coordinator(header, by_name, _run_options(flags, header, bots), tally)
    if flags.out:
        return coordinator, tally, RecordWriter.create(flags.out, header)
    name = re.sub(r"[^\w+-]+", "-", title)[:48]
    stem = f"{datetime.now():%Y%m%d-%H%M%S}-{name}"
    return coordinator, tally, RecordWriter.create_new(RECORDS_FOLDER, stem, header)


def _resume(
    path: Path,
    bots: list[BotSpec],
    lineups: tuple[Lineup, ...],
    flags: RunFlags,
    new_tally: Callable[[Header], T],
) -> tuple[Coordinator, T, RecordWriter]:
    with RecordReader(path) as reader:
        header = reader.header
        if header.tournament != getattr(flags, "tournament", None):
            raise InputError(f"{path} holds {_RESUMED_BY[header.tournament]}")
        resumed = bots_for_resume(path, header, bots, lineups)
        check_resumed_options(path, header, flags.option or ())
        flags.check_against(header)
        options = _run_options(flags, header, bots)
        tally = new_tally(header)
        coordinator = Coordinator(header, resumed, options, tally)
        for line in reader:
            if line["game"] >= coordinator.schedule.total_games:
                raise RecordError(f"{path}: game {line['game']} is not in its schedule")
            if options.strict and (forfeit := Forfeit.of(line)):
                raise RefereeError(
                    f"{path} holds a fault, which --strict forbids; add --no-strict to play on. "
                    f"It was: {forfeit}"
                )
            coordinator.count(line)
    writer = RecordWriter.reopen(path, reader.intact_bytes)
    if reader.torn_line:
        say(f"Dropped the torn last line of {path}; its game will be played again.")
    say(f"Resuming {path} after {count_of(coordinator.games_recorded, 'game')}.")
    return coordinator, tally, writer
