"""`referee verify` and `referee replay`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer

from referee.errors import InputError
from referee.text import count_of, printable, shorten

Record = Annotated[Path, typer.Argument(metavar="RECORD", help="A record, plain or gzipped.")]


def verify(record: Record) -> None:
    """Re-run every game of a record through the rules."""
    from referee.records.verify import verify_record

    found = verify_record(record)
    if found.torn_line is not None:
        print(
            f"warning: line {found.torn_line} is torn (a run stopped while writing it) "
            "and was left out",
            file=sys.stderr,
        )
    if found.missing_games:
        print(
            f"note: the record is missing {found.missing_games:,} of "
            f"{count_of(found.games + found.missing_games, 'scheduled game')}",
            file=sys.stderr,
        )
    print(
        f"{printable(str(record))}: verified {count_of(found.games, 'game')} "
        f"({count_of(found.hands, 'hand')}, {count_of(found.forfeits, 'forfeit')})"
    )


def replay(
    record: Record,
    game: Annotated[
        int | None,
        typer.Option(metavar="G", help="The game's number, from 0. Default: the lowest."),
    ] = None,
    seat: Annotated[
        str | None,
        typer.Option(metavar="N|E|S|W", help="Show only what this seat knew."),
    ] = None,
) -> None:
    """Show one game of a record: deals, bids, tricks, notes and scores."""
    from rich.console import Console

    from referee.game.state import SEATS
    from referee.records.find import find_game
    from referee.viewer.terminal import print_replay

    if seat is not None and seat.upper() not in SEATS:
        raise InputError(f"--seat is N, E, S or W, not {shorten(seat)!r}")
    header, line = find_game(record, game)
    viewer = None if seat is None else SEATS.index(seat.upper())
    print_replay(Console(highlight=False), line, header.rules, viewer)
