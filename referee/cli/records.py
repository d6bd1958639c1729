"""`referee stats`, `referee verify` and `referee replay`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer

from referee.cli import options as opt
from referee.errors import InputError
from referee.text import count_of, printable, shorten


def verify(
    record: opt.Record,
    key_hash: Annotated[
        str | None,
        typer.Option(metavar="H", help="Also check the seed against the hash that a ladder gave."),
    ] = None,
) -> None:
    """Re-run every game of a record through the rules."""
    from referee.records.verify import verify_record

    found = verify_record(record, key_hash)
    if found.torn_line is not None:
        print(
            f"warning: line {found.torn_line} is torn (a run stopped while writing it) "
            "and was left out",
            file=sys.stderr,
        )
    for name in found.withdrawn:
        print(f"note: {printable(name)} was withdrawn from the tournament", file=sys.stderr)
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
    print(f"key hash: {found.key_hash}" + (", as promised" if key_hash else ""))


def replay(
    record: opt.Record,
    game: Annotated[
        int | None,
        typer.Option(metavar="G", help="The game's number, from 0. Default: the lowest."),
    ] = None,
    seat: Annotated[
        str | None,
        typer.Option(metavar="N|E|S|W", help="Show only what this seat knew."),
    ] = None,
    html: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the record as a web page that works offline."),
    ] = None,
    open_page: Annotated[
        bool,
        typer.Option("--open", help="Open the page in a browser; alone, from a temporary file."),
    ] = False,
    hand: Annotated[
        int | None, typer.Option(metavar="H", help="Show only this hand of the game, from 0.")
    ] = None,
    worst: Annotated[
        str | None, typer.Option(metavar="BOT", help="List this bot's worst hands in the record.")
    ] = None,
    cause: Annotated[
        str | None,
        typer.Option(
            "--cause",
            metavar="CAUSE",
            help="With --worst: contracts_made, contracts_set, bags, nil, blind_nil or swing.",
        ),
    ] = None,
) -> None:
    """Show a game of a record in the terminal, or watch its games in a browser."""
    from rich.console import Console

    from referee.records.reader import find_game
    from referee.viewer.terminal import print_replay
    from spades_sdk.spelling import SEATS

    if worst is not None:
        from referee.viewer.worst_terminal import print_worst

        if open_page or (game, hand, seat, html) != (None,) * 4:
            raise InputError("--worst takes only --cause; a page has the same lists under Hands")
        print_worst(
            Console(highlight=False, markup=False, emoji=False), record, worst, cause or "all"
        )
        return
    if cause is not None:
        raise InputError("--cause needs --worst BOT")
    if seat is not None and seat.upper() not in SEATS:
        raise InputError(f"--seat is N, E, S or W, not {shorten(seat)!r}")
    viewer = None if seat is None else SEATS.index(seat.upper())
    if html is not None or open_page:
        if hand is not None:
            raise InputError(f"--hand is for the terminal; add #hand={hand} to a page's address")
        _replay_as_page(record, game, viewer, html, open_page)
        return
    header, line = find_game(record, game)
    if hand is not None and hand not in range(count := len(line["hands"])):
        raise InputError(f"game {line['game']} has hands 0 to {count - 1}, and no hand {hand}")
    print_replay(Console(highlight=False), line, header, viewer, hand)


def _replay_as_page(
    record: Path, game: int | None, seat: int | None, html: Path | None, open_page: bool
) -> None:
    import webbrowser

    from referee.viewer.page import render_page
    from referee.viewer.saving import check_page_path, save_page

    if html is not None:
        check_page_path(html, record)
    path = save_page(render_page(record, game=game, seat=seat), html)
    print(printable(str(path)), flush=True)
    if open_page and not webbrowser.open(path.resolve().as_uri()):
        print("note: found no browser to start; open the file in one yourself", file=sys.stderr)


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
    """Summarise a match, a tournament or a tuning from its record."""
    settings = opt.settings_from(locals(), "records", "past_gaps")
    from referee.analysis.summarise import summarise_records
    from referee.cli.closing import print_summary
    from referee.reports.match import show_match
    from referee.reports.tournament import show_tournament
    from referee.reports.tune import show_tuning

    summary = summarise_records(records, past_gaps, settings)
    show = show_tournament if "tournament" in summary else show_match
    print_summary(summary, show_tuning if "trials" in summary else show, as_json)
