"""Plain tables that are never cut to fit the terminal, as a Rich table would be."""

from __future__ import annotations

from collections.abc import Container

from rich.cells import cell_len

from referee.text import printable


def columns(rows: list[list[str]], flush_left: Container[int]) -> str:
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
