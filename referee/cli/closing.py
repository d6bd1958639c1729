"""How a command ends: with its summary, after Ctrl-C, or on an error."""

from __future__ import annotations

import json
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NoReturn

import typer
from rich.console import Console

from referee.errors import RefereeError
from referee.matches.plan import most_games
from referee.matches.run import Run
from referee.matches.tournament import Tournament
from referee.reports.commands import command_to_paste, pinned_bots, resume_flags
from referee.stats.summary import Summary
from referee.text import count_of, discard, say

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def interrupt_on_signals() -> None:
    """Ctrl-C and SIGTERM raise `KeyboardInterrupt`, once, so that the clean-up is undisturbed."""

    def interrupt(number: int, _: object) -> None:
        for each in _STOP_SIGNALS:
            signal.signal(each, signal.SIG_IGN)
        raise KeyboardInterrupt(128 + number)

    for number in _STOP_SIGNALS:
        signal.signal(number, interrupt)


def exit_interrupted(interruption: KeyboardInterrupt, message: str = "Interrupted.") -> NoReturn:
    say(message)
    raise typer.Exit(interruption.args[0] if interruption.args else 130) from None


def print_summary(
    summary: Summary, show: Callable[[Console, Summary], None], as_json: bool
) -> None:
    try:
        if as_json:
            print(json.dumps(summary, allow_nan=False))
        else:
            show(Console(highlight=False, markup=False, emoji=False), summary)
        sys.stdout.flush()
    except OSError as error:
        discard(sys.stdout)
        if isinstance(error, BrokenPipeError):
            raise
        raise RefereeError(
            f"cannot print the summary: {error.strerror}; the games are in {summary['record']}"
        ) from None


def print_if_possible(report: Callable[[], None]) -> None:
    """Ctrl-C also ends the reader of a pipe, such as tee. Rich exits when it meets that."""
    with suppress(RefereeError, BrokenPipeError, SystemExit):
        report()


def examine_and_report(
    play: Callable[[], None], report: Callable[[], None], games: Callable[[], int], done: str
) -> None:
    """Go through a record's games. If that stops early, report on the `games` that are `done`."""
    try:
        interrupt_on_signals()
        play()
    except (KeyboardInterrupt, RefereeError) as stop:
        if games():
            print_if_possible(report)
        if isinstance(stop, RefereeError):
            raise
        exit_interrupted(stop, f"Interrupted, with {count_of(games(), 'game')} {done}.")
    report()


def play_and_report(
    run: Run[Any], bots: Sequence[str], report: Callable[[], None], as_json: bool
) -> None:
    """Play a match or a tournament. If it stops early, say how to go on."""
    recording, is_tournament = run.recording, bool(run.header.tournament)
    flags = ["--resume", str(recording.path), *resume_flags(run.settings, run.header)]
    command = "tournament" if is_tournament else "match"
    bots = pinned_bots(bots, run.header)
    again = command_to_paste(command, bots, flags + ["--json"] * as_json)
    try:
        interrupt_on_signals()
        run.play()
    except KeyboardInterrupt as interruption:
        print_if_possible(report)
        if run.tally.games < recording.games:
            stop = f"game {run.tally.games}, the first unfinished one"
            stop = "each pairing's first unfinished game" if is_tournament else stop
            say(
                f"The summary stops at {stop}: "
                "short games finish first, so the later ones would bias it."
            )
        kept = count_of(recording.games, "finished game")
        exit_interrupted(
            interruption, f"Interrupted, with {kept} in the record. To go on:\n  {again}"
        )
    except RefereeError:
        for name, path in recording.logs.paths.items():
            say(f"Log of {name}: {path}")
        if recording.games or run.settings.resume:
            kept = count_of(recording.games, "finished game")
            say(f"{recording.path} keeps {kept}. To go on:\n  {again}")
        else:
            say("No game was recorded, so there is nothing to resume.")
        raise
    report()
    if isinstance(run, Tournament) and run.broken_bots:
        names = ", ".join(run.broken_bots)
        if recording.games or run.settings.resume:
            say(f"To play the pairings of {names} after a fix:\n  {again}")
        raise RefereeError(f"the tournament ended without {names}")
    if run.header.sprt and not run.tally.is_decided:
        if (games := min(2 * recording.games, most_games(run.header))) > recording.games:
            more = [*flags, "--games", str(games)] + ["--json"] * as_json
            say(f"The SPRT reached its cap. To go on:\n  {command_to_paste(command, bots, more)}")
        else:
            say("The SPRT has used every given deal. Start a new record with more deals.")
