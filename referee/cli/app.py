"""The list of commands.

Command modules import the rest of the referee inside their functions, so `--help` is quick.
"""

from __future__ import annotations

from typing import Annotated

import typer

from referee import __version__
from referee.cli import (
    ask,
    audit,
    check,
    deal,
    diff,
    export,
    kits,
    ladder,
    match,
    play,
    records,
    review,
    submit,
    tournament,
    tune,
)

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(match.match)
app.command()(tournament.tournament)
app.command()(tune.tune)
app.command()(records.stats)
app.command()(records.verify)
app.command()(records.replay)
app.command()(export.export)
app.command()(kits.new)
app.command()(check.check)
app.command()(ask.ask)
app.command()(play.play)
app.command()(diff.diff)
app.command()(review.review)
app.command()(audit.audit)
app.command()(deal.deal)
app.command()(kits.proto)
app.command()(submit.submit)
app.add_typer(ladder.ladder_app, name="ladder")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"referee {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Referee Spades games between bots. Start with: referee match mason random"""
