"""`referee play`."""

from __future__ import annotations

import sys
from typing import Annotated

import typer

from referee.cli import options as opt
from referee.processes.system import shell_word
from referee.text import say


def play(
    bots: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[BOT]...",
            help="One bot for the other three seats, or three, in the order N E S W. "
            "Default: mason.",
        ),
    ] = None,
    seat: Annotated[
        str, typer.Option(metavar="N|E|S|W", help="Your seat. Default: S.", show_default=False)
    ] = "S",
    seed: opt.Seed = None,
    rules: opt.RulesFile = None,
    target: opt.Target = None,
    deals: opt.DealsFile = None,
    option: opt.BotOptions = None,
    startup_time: opt.StartupTime = None,
    rebuild: opt.Rebuild = False,
    out: opt.Out = None,
) -> None:
    """Take a seat and play a game with three bots.

    Input may be piped, one answer of up to 200 characters a line. NO_COLOR=1 turns colour off,
    and suits are letters in a locale that is not UTF-8.

    Typing quit, or the end of the input, is recorded as your forfeit, with exit status 0.
    Ctrl-C records the game so far as a forfeit by the seat on turn, with exit status 130.
    """
    settings = opt.settings_from(locals(), "bots", "seat")
    from referee.cli.closing import exit_interrupted
    from referee.playing.game import PersonGame

    if hasattr(sys.stdin, "reconfigure"):
        sys.stdin.reconfigure(errors="replace")
    game = PersonGame(bots or ["mason"], seat, settings)
    recording = game.context.recording
    try:
        game.play()
    except KeyboardInterrupt as interruption:
        exit_interrupted(interruption, "\nInterrupted.")
    finally:
        if recording.games:
            say(f"To see all the cards: referee replay {shell_word(str(recording.path))}")
        else:
            say("No game was recorded.")
