"""Phrases and plain tables that several reports share."""

from __future__ import annotations

from collections.abc import Container

from rich.cells import cell_len

from referee.text import printable
from spades_sdk import GameEnd

ENDINGS = {
    GameEnd.TARGET: "at the target",
    GameEnd.FLOOR: "at the floor",
    GameEnd.MAX_HANDS: "at the hand limit",
    GameEnd.FORFEIT: "by forfeit",
}


def interval_text(low: float | None, high: float | None, form: str) -> str:
    if low is None:
        return "too few games" if high is None else f"at most {high:{form}}"
    return f"at least {low:{form}}" if high is None else f"{low:{form}} to {high:{form}}"


def columns(rows: list[list[str]], flush_left: Container[int]) -> str:
    """A table that is never cut to fit the terminal, as a Rich table would be."""
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    text = ""
    for row in rows:
        cells = []
        for column, (cell, width) in enumerate(zip(row, widths, strict=True)):
            pad = " " * (width - cell_len(cell))
            cells.append(cell + pad if column in flush_left else pad + cell)
        text += "  ".join(cells).rstrip() + "\n"
    return text
