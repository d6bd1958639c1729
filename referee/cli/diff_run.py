"""Starting a diff, and reporting how it ended."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import typer

from referee.analysis.diff.differences import DiffTally, Stage
from referee.analysis.diff.run import Bots, Diff
from referee.analysis.diff.summary import AskCommand, summarise_diff
from referee.bots.build import ensure_built
from referee.bots.naming import resolve_bots
from referee.cli.closing import command_to_paste, print_or_explain
from referee.cli.flags import RunFlags
from referee.cli.running import RECORDS_FOLDER
from referee.errors import InputError, RefereeError
from referee.matches.coordinator import log_folder
from referee.matches.forfeits import Forfeit
from referee.matches.signals import ignore_stop_signals, raise_on_stop_signals
from referee.records.header import Header
from referee.records.writer import RecordWriter
from referee.reports.diff import STAGE_WORDS, show_diff
from referee.reports.progress import ProgressDisplay, say
from referee.text import count_of


class _Display(ProgressDisplay):
    def __init__(self, diff: Diff, games: int) -> None:
        super().__init__("diff", 0, games, lambda: count_of(diff.decisions, "decision"), False)
        self._faulty: set[str] = set()

    def faulted(self, stage: Stage, fault: Forfeit) -> None:
        """Each bot's first fault, with its trace. The summary counts the rest."""
        if fault.bot not in self._faulty:
            self._faulty.add(fault.bot)
            say(f"A fault {STAGE_WORDS[stage]}: {fault}")


def run_diff(typed_bots: Sequence[str], flags: RunFlags, top: int) -> None:
    bots = Bots(*resolve_bots(typed_bots, flags.option or ()))
    if any(bot.is_manual for bot in bots):
        raise InputError("diff starts its bots itself; to debug one decision, use referee ask")
    lineup = (bots.old.name, bots.against.name) * 2
    header = flags.new_header([bots.old, bots.against], (lineup,), say)
    assert header.schedule
    diff = Diff(header, bots, flags.run_options(header).concurrency, DiffTally(top))
    writer = _create_record(flags.out, header, bots)
    record = writer.path
    ask_command = _ask_commands(typed_bots, bots, record)

    def summarise() -> None:
        summary = {"record": str(record), "logs": str(log_folder(record))}
        show_diff(summary | summarise_diff(diff, ask_command), flags.as_json)

    try:
        raise_on_stop_signals()
        with writer:
            for bot in bots:
                ensure_built(bot, say)
            with _Display(diff, header.schedule.games) as display:
                diff.run(writer, display)
    except KeyboardInterrupt as interruption:
        ignore_stop_signals()
        if diff.tally.games:
            # Ctrl-C also ends the reader of a pipe, such as tee. Rich exits when it meets that.
            with suppress(RefereeError, BrokenPipeError, SystemExit):
                print_or_explain(record, summarise)
        say(f"Interrupted. {_keep_or_remove(record, diff.tally.games)}")
        raise typer.Exit(getattr(interruption, "exit_status", 130)) from None
    except RefereeError:
        if log_folder(record).is_dir():
            say(f"The bots' logs are in {log_folder(record)}")
        say(_keep_or_remove(record, diff.tally.games))
        raise
    print_or_explain(record, summarise)


def _create_record(out: Path | None, header: Header, bots: Bots) -> RecordWriter:
    if out is None:
        name = re.sub(r"[^\w+-]+", "-", bots.old.name)[:24]
        stem = f"{datetime.now():%Y%m%d-%H%M%S}-diff-{name}"
        return RecordWriter.create_new(RECORDS_FOLDER, stem, header)
    # The writer's own refusal advises --resume, which a diff does not have.
    with suppress(OSError):
        if out.is_file():
            raise InputError(f"{out} exists and is never overwritten; choose another name")
    return RecordWriter.create(out, header)


def _keep_or_remove(record: Path, games: int) -> str:
    if games:
        return f"{record} keeps the {count_of(games, 'game')} that were compared."
    # It holds nothing, and would block the same --out next time.
    record.unlink(missing_ok=True)
    return "No game was compared, so no record is kept."


def _ask_commands(typed_bots: Sequence[str], bots: Bots, record: Path) -> AskCommand:
    naming = {}
    for typed, bot in zip(typed_bots, bots, strict=True):
        (alone,) = resolve_bots([typed])
        # Keep a name like mason-2, or `ask` would take the bot for its namesake in the record.
        text = typed if alone.name == bot.name else f"{bot.name}={typed}"
        options = [
            word
            for key, value in bot.options.items()
            if alone.options.get(key) != value
            for word in ("--option", f"{bot.name}.{key}={value}")
        ]
        naming[bot.name] = [text, str(record)], options

    def command(name: str, game: int, hand: int, decision: int) -> str:
        arguments, options = naming[name]
        flags = ["--game", str(game), "--hand", str(hand), "--decision", str(decision), *options]
        return command_to_paste("ask", arguments, flags)

    return command
