"""Starting or resuming a schedule, and reporting how it ended."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import typer

from referee.bots.build import ensure_built
from referee.bots.spec import BotSpec
from referee.cli.flags import RunFlags
from referee.cli.progress import ProgressDisplay, say
from referee.cli.report import print_summary
from referee.errors import RefereeError
from referee.game.schedule import Lineup, team_names
from referee.matches.coordinator import Coordinator, Interrupted
from referee.matches.resume import bots_for_resume, check_resumed_options
from referee.records.reader import RecordError, RecordReader
from referee.records.writer import RecordWriter
from referee.text import count_of

RECORDS_FOLDER = Path("records")


def run_schedule(
    command: str,
    typed_bots: Sequence[str],
    specs: Sequence[BotSpec],
    lineups: tuple[Lineup, ...],
    flags: RunFlags,
) -> None:
    bots = list({spec.name: spec for spec in specs}.values())
    title = " vs ".join(team_names(lineups[0])) if command == "match" else command
    if flags.resume:
        coordinator, writer = _resume(flags.resume, bots, lineups, flags)
    else:
        coordinator, writer = _begin(title, bots, lineups, flags)
    total = coordinator.schedule.total_games
    try:
        with writer:
            for bot in bots:
                ensure_built(bot, say)
            with ProgressDisplay(title, coordinator.games_recorded, total) as display:
                coordinator.run(writer, display)
    except (Interrupted, KeyboardInterrupt) as interruption:
        print_summary(writer.path, coordinator, flags.as_json)
        again = shlex.join(["referee", command, *typed_bots, "--resume", str(writer.path)])
        kept = count_of(coordinator.games_recorded, "finished game")
        say(f"Interrupted, with {kept} in the record. To go on:\n  {again}")
        raise typer.Exit(getattr(interruption, "exit_status", 130)) from None
    except RefereeError:
        if coordinator.games_recorded or flags.resume:
            say(f"{writer.path} keeps {count_of(coordinator.games_recorded, 'finished game')}.")
        else:
            # It holds nothing, and would block the same --out once the bot is mended.
            writer.path.unlink(missing_ok=True)
        for name, path in coordinator.log_paths.items():
            say(f"Log of {name}: {path}")
        raise
    print_summary(writer.path, coordinator, flags.as_json)


def _begin(
    title: str, bots: list[BotSpec], lineups: tuple[Lineup, ...], flags: RunFlags
) -> tuple[Coordinator, RecordWriter]:
    header = flags.new_header(bots, lineups, say)
    coordinator = Coordinator(header, {bot.name: bot for bot in bots}, flags.run_options())
    if flags.out:
        return coordinator, RecordWriter.create(flags.out, header)
    name = re.sub(r"[^\w+-]+", "-", title)[:48]
    stem = f"{datetime.now():%Y%m%d-%H%M%S}-{name}"
    return coordinator, RecordWriter.create_new(RECORDS_FOLDER, stem, header)


def _resume(
    path: Path, bots: list[BotSpec], lineups: tuple[Lineup, ...], flags: RunFlags
) -> tuple[Coordinator, RecordWriter]:
    with RecordReader(path) as reader:
        header = reader.header
        resumed = bots_for_resume(path, header, bots, lineups)
        check_resumed_options(path, header, flags.option or ())
        flags.check_against(header)
        coordinator = Coordinator(header, resumed, flags.run_options())
        for line in reader:
            if line["game"] >= coordinator.schedule.total_games:
                raise RecordError(f"{path}: game {line['game']} is not in its schedule")
            coordinator.count(line)
    writer = RecordWriter.reopen(path, reader.intact_bytes)
    if reader.torn_line:
        say(f"Dropped the torn last line of {path}; its game will be played again.")
    say(f"Resuming {path} after {count_of(coordinator.games_recorded, 'game')}.")
    return coordinator, writer
