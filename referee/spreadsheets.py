"""CSV that is safe to open in a spreadsheet."""

from __future__ import annotations

import codecs
import csv
from collections.abc import Iterable
from pathlib import Path

from referee.files import written_whole
from referee.text import printable


def save_rows(path: Path, rows: Iterable[Iterable[object]]) -> None:
    with written_whole(path) as file:
        csv.writer(codecs.getwriter("utf-8")(file)).writerows(rows)


def as_text(cell: str) -> str:
    """The cell, marked as text if a spreadsheet would take it for a formula."""
    cell = printable(cell)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
