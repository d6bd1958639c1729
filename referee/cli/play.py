"""`referee play`."""

from __future__ import annotations

import signal
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from referee.cli import options as opt
from referee.errors import InputError
from referee.processes.system import shell_word
from referee.text import say

if TYPE_CHECKING:
    from referee.playing.browser import BrowserGame


def play(
    bots: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[BOT]...",
            help="One bot for the other three seats, or three, in the order N E S W. "
            "With --web, four fill the table, and human leaves a seat for a friend. "
            "Default: mason.",
        ),
    ] = None,
    seat: Annotated[str | None, opt.text("--seat", "N|E|S|W", "Your seat. Default: S.")] = None,
    web: Annotated[bool, typer.Option("--web", help="Play in a browser.")] = False,
    port: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=65535, help="With --web. Default: any that is free."),
    ] = None,
    host: Annotated[
        str | None,
        opt.text("--host", "ADDRESS", "With --web; 0.0.0.0 lets other machines in."),
    ] = None,
    seed: opt.Seed = None,
    rules: opt.RulesFile = None,
    target: opt.Target = None,
    deals: opt.DealsFile = None,
    option: opt.BotOptions = None,
    startup_time: opt.StartupTime = None,
    rebuild: opt.Rebuild = False,
    out: opt.Out = None,
) -> None:
    """Take a seat and play a game with three bots, at the terminal or in a browser.

    Input may be piped, one answer of up to 200 characters a line. NO_COLOR=1 turns colour off,
    and suits are letters in a locale that is not UTF-8.

    Typing quit, or the end of the input, is recorded as your forfeit, with exit status 0.
    Ctrl-C records the game so far as a forfeit by the seat on turn, with exit status 130.
    With --web, the review stays open after the game until Ctrl-C, with exit status 0.
    """
    settings = opt.settings_from(locals(), "bots", "seat", "web", "port", "host")
    from referee.cli import closing
    from referee.playing.terminal import TerminalGame

    game: TerminalGame | BrowserGame
    if web:
        game = _browser_game()(bots or ["mason"], seat, settings, host or "127.0.0.1", port or 0)
    elif port is not None or host is not None:
        raise InputError("--port and --host are for the table in the browser; add --web")
    else:
        if hasattr(sys.stdin, "reconfigure"):
            sys.stdin.reconfigure(errors="replace")
        game = TerminalGame(bots or ["mason"], seat, settings)
    recording = game.context.recording
    try:
        closing.interrupt_on_signals()
        _stop_with_the_terminal()
        game.play()
    except KeyboardInterrupt as interruption:
        if not game.is_over:
            closing.exit_interrupted(interruption, "\nInterrupted.")
    finally:
        if recording.games:
            say(f"To see all the cards: referee replay {shell_word(str(recording.path))}")
        else:
            say("No game was recorded.")


def _stop_with_the_terminal() -> None:
    """Closing its window is as Ctrl-C, and so keeps the game. Under nohup the game goes on."""
    hang_up = getattr(signal, "SIGHUP", None)
    if hang_up and signal.getsignal(hang_up) is signal.SIG_DFL:

        def stop(number: int, _: object) -> None:
            signal.signal(number, signal.SIG_IGN)
            signal.raise_signal(signal.SIGTERM)

        signal.signal(hang_up, stop)


def _browser_game() -> type[BrowserGame]:
    try:
        from referee.playing.browser import BrowserGame
    except ModuleNotFoundError as error:
        raise InputError(
            f"--web needs {error.name}; install the extra: pip install 'spades-referee[ladder]'"
        ) from None
    return BrowserGame
