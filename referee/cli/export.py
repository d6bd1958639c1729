"""`referee export`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from referee.text import count_of, printable, say


def export(
    records: Annotated[
        list[Path], typer.Argument(metavar="RECORD...", help="For .npz, all with the same rules.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A name that ends in .csv or .npz.")],
    bot: Annotated[
        str | None, typer.Option(metavar="NAME", help="Take only this bot's rows.")
    ] = None,
) -> None:
    """Turn records into a table of hands, or into decisions to learn from.

    A .csv has a row for each seat of each hand. An .npz, for numpy.load, has each decision's
    observation, mask, choice and outcome.
    """
    from referee.analysis.export import export_records

    done = export_records(records, out, bot)
    for path in done.torn:
        say(f"warning: the last line of {path} is torn and was left out")
    if done.forfeits:
        say(f"note: left out {count_of(done.forfeits, 'forfeited game')}")
    if done.second_tables:
        say(f"note: left out the second table of {count_of(done.second_tables, 'game')}")
    held = f"{count_of(done.rows, done.noun)} from {count_of(done.games, 'game')}"
    print(f"{printable(str(out))}: {held}")
