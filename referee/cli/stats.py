"""`referee stats`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from referee.cli import options as opt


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
    settings = opt.settings_from(locals(), "records", "past_gaps")
    from referee.analysis.summarise import summarise_records
    from referee.cli.closing import print_summary
    from referee.reports.match import show_match
    from referee.reports.tournament import show_tournament

    summary = summarise_records(records, past_gaps, settings)
    print_summary(summary, show_tournament if "tournament" in summary else show_match, as_json)
