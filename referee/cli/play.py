"""`referee play`."""

from __future__ import annotations

import shlex
import sys
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from referee.cli import options as opt
from referee.errors import InputError
from referee.text import count_of, printable

if TYPE_CHECKING:
    from referee.bots.spec import BotSpec

PERSON = "you"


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
    out: opt.Out = None,
) -> None:
    """Take a seat and play a game with three bots."""
    import asyncio

    from rich.console import Console

    from referee.bots.build import ensure_built
    from referee.cli.flags import RunFlags
    from referee.cli.running import RECORDS_FOLDER
    from referee.matches.coordinator import log_folder
    from referee.playing.card_table import CardTable
    from referee.playing.game import Stopped, play_game
    from referee.processes.logs import LogFolder
    from referee.records.writer import RecordWriter
    from referee.reports.progress import say
    from spades_sdk.spelling import SEAT_NAMES, read_seat

    try:
        mine = read_seat(seat)
    except ValueError as error:
        raise InputError(f"--seat: {error}") from None
    seated = _seat_bots(bots or ["mason"], option or (), mine)
    specs = {spec.name: spec for spec in seated.values()}
    lineup = tuple(seated[each].name if each in seated else PERSON for each in range(4))
    header = RunFlags(
        games=1,
        no_duplicate=True,
        no_clock=True,
        seed=seed,
        rules=rules,
        target=target,
        deals=deals,
        startup_time=startup_time,
    ).new_header(list(specs.values()), (lineup,), say)
    if out and out.is_file():
        raise InputError(f"{out} exists and is never overwritten; choose another name")
    if out:
        writer = RecordWriter.create(out, header)
    else:
        stem = f"{datetime.now():%Y%m%d-%H%M%S}-play"
        writer = RecordWriter.create_new(RECORDS_FOLDER, stem, header)
    header_bytes = writer.path.stat().st_size
    logs = LogFolder(log_folder(writer.path), list(specs))
    if hasattr(sys.stdin, "reconfigure"):
        sys.stdin.reconfigure(errors="replace")
    screen = CardTable(Console(highlight=False), mine, lineup)
    try:
        with writer:
            for spec in specs.values():
                ensure_built(spec, say)
            screen.say(
                f"You are {SEAT_NAMES[mine]}, and {SEAT_NAMES[mine ^ 2]} is your partner. "
                "Type help or quit at any prompt."
            )
            asyncio.run(play_game(header, seated, screen, writer, logs))
    except (KeyboardInterrupt, Stopped):
        say("\nInterrupted.")
        raise typer.Exit(130) from None
    finally:
        logs.close()
        if writer.path.stat().st_size > header_bytes:
            say(f"To see all the cards: referee replay {shlex.quote(str(writer.path))}")
        else:
            # It holds no game, and would block the same --out next time.
            writer.path.unlink()
            say("No game was recorded.")


def _seat_bots(texts: Sequence[str], options: Sequence[str], person: int) -> dict[int, BotSpec]:
    from referee.bots.naming import resolve_bots

    if len(texts) not in (1, 3):
        raise InputError(
            "play takes one bot (for all three seats) or three (in the order N E S W, without "
            f"your seat), but got {count_of(len(texts), 'bot')}"
        )
    distinct = list(dict.fromkeys(texts))
    specs = dict(zip(distinct, resolve_bots(distinct, options), strict=True))
    for text, spec in specs.items():
        if spec.name == PERSON:
            raise InputError(f"the name {PERSON} is yours; rename {printable(text)} with NAME=BOT")
    others = [seat for seat in range(4) if seat != person]
    return {seat: specs[texts[index % len(texts)]] for index, seat in enumerate(others)}
