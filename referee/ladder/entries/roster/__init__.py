"""Reading a class list. Names are public, so a list that is not clear is refused."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from referee.errors import InputError
from referee.ladder.entries.accounts import owner_name
from referee.ladder.entries.roster.columns import find_heading, name_columns
from referee.ladder.entries.roster.sheet import Row, read_sheet, split
from referee.ladder.entries.roster.words import is_address, is_label, is_private, is_summary
from referee.ladder.store.queries import name_key
from referee.text import quoted, shorten

MAX_ROWS = 5000
_MOST_PROBLEMS = 10


@dataclass(frozen=True)
class Student:
    name: str
    cells: dict[str, str]
    """The row's other cells, by heading."""


@dataclass(frozen=True)
class Roster:
    students: list[Student]
    notes: list[str]
    """What was left out, and which column was taken if none had a heading."""


def read_roster(path: Path, reserved: tuple[str, ...], chosen: Sequence[str] = ()) -> Roster:
    """The students in a file. No heading of their other cells is among the `reserved` ones.

    `chosen` are the headings or the numbers of the names' columns, if the host gave any.
    """
    heading, rows = _read_table(path, chosen)
    notes, body = [], []
    if heading and heading != rows[0]:
        notes.append(f"line {heading.line} was read as the heading, and all above it as a title")
    for row in rows[rows.index(heading) + 1 :] if heading else rows:
        if is_summary(row.filled[0]) or (heading and row.filled == heading.filled):
            notes.append(f"line {row.line}, {quoted(shorten(row.filled[0]))}, was left out")
        else:
            body.append(row)
    if not 0 < len(body) <= MAX_ROWS:
        raise InputError(f"{path} lists {len(body):,} students; a roster has 1 to {MAX_ROWS:,}")
    if heading:
        _check_widths(heading, body, path)
    parts = name_columns(heading, body, chosen, path)
    names = _checked(body, [_joined(row, parts) for row in body], path)
    if not heading and not chosen:
        notes.append(f"names were read from column {parts[0] + 1}, from {quoted(names[0])} on")
    titles = heading or Row(0, [])
    columns = range(max(len(row.cells) for row in (titles, *body)))
    kept = [n for n in columns if [n] != parts and any(row[n] for row in (titles, *body))]
    carried = _distinct({n: titles[n] or f"column {n + 1}" for n in kept}, reserved)
    students = [
        Student(name, {title: row[n] for title, n in carried.items()})
        for name, row in zip(names, body, strict=True)
    ]
    return Roster(students, notes[:_MOST_PROBLEMS])


def _read_table(path: Path, chosen: Sequence[str]) -> tuple[Row | None, list[Row]]:
    """The heading, if there is one, and all the rows."""
    text, separator = read_sheet(path)
    rows = split(text, separator, path)
    if heading := find_heading(rows, chosen):
        is_table = len(heading.cells) > 1
    else:
        has_data = any(len(row.cells) > 1 and any(map(is_private, row.cells)) for row in rows)
        is_table = has_data or all(len(row.cells) > 1 for row in rows)
    if not is_table and separator == "," and any(len(row.filled) > 1 for row in rows):
        rows = split(text, "\t", path)  # In a single column, the comma of "Lee, Sam" is the name's.
    return find_heading(rows, chosen), rows


def _check_widths(heading: Row, body: list[Row], path: Path) -> None:
    """A longer row may have shifted, unless its address stands in the last headed column."""
    headed = max(n for n, cell in enumerate(heading.cells, 1) if cell)
    for row in body:
        in_place = headed > 1 and [*filter(is_address, row.cells)] == [row[headed - 1]]
        if len(row.cells) > len(heading.cells) and any(row.cells[headed:]) and not in_place:
            raise InputError(
                f"{path}: line {row.line}: it has more cells than the heading; "
                "head every column, and put quotation marks around a cell that holds a comma"
            )


def _joined(row: Row, parts: list[int]) -> str:
    """A name from its columns. One of them may hold the whole name already."""
    cells = [row[n].strip(",; ") for n in parts if row[n]]
    for whole in cells:
        if cells.count(whole) == 1 and all(f" {part} " in f" {whole} " for part in cells):
            return whole
    return " ".join(cells)


def _checked(body: list[Row], names: list[str], path: Path) -> list[str]:
    """The names as the ladder keeps them. All faults are told at once."""
    tidied, problems = [], []
    lines: dict[str, int] = {}
    has_labels = sum(map(is_label, names)) * 2 > len(names)  # Such as teams called "1st".
    for row, name in zip(body, names, strict=True):
        first, why = lines.setdefault(name_key(name), row.line), ""
        if not name:
            why = "it has no name; add one, or remove the row"
        elif is_private(name):
            why = "holds a number or an address, and names are public; take that out"
        elif is_label(name) and not has_labels and not any(map(is_private, row.cells)):
            why = "does not look like a name; remove the row, or invite it by name"
        elif first != row.line:
            why = f"is on line {first} too; remove one row, or add an initial to the newer name"
        try:
            tidied.append(name if why else owner_name(name))
        except InputError as error:
            why = f"cannot be used: {error}"
        if why:
            shown = f"{quoted(shorten(name))} " if name else ""
            problems.append(f"line {row.line}: {shown}{why}")
    if problems:
        more = len(problems) - _MOST_PROBLEMS
        shown_all = problems[:_MOST_PROBLEMS] + [f"and {more:,} more"] * (more > 0)
        raise InputError("\n  ".join([f"nobody was invited; mend {path} first:", *shown_all]))
    return tidied


def _distinct(headings: dict[int, str], reserved: tuple[str, ...]) -> dict[str, int]:
    """The columns by heading. A mail merge needs each heading once, in any letter case."""
    columns, taken = {}, set(reserved)
    for column, heading in headings.items():
        while heading.lower() in taken:
            heading += f" {column + 1}"
        taken.add(heading.lower())
        columns[heading] = column
    return columns
