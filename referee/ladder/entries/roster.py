"""Reading a class list, as spreadsheets save it."""

from __future__ import annotations

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from referee.bots.spec import quoted
from referee.errors import InputError
from referee.ladder.entries.accounts import owner_name
from referee.ladder.store.queries import name_key
from referee.text import read_text, shorten

MAX_BYTES, MAX_ROWS, MAX_COLUMNS = 1024 * 1024, 5000, 100
_MOST_PROBLEMS = 10
_MOST_TITLE_ROWS = 5
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")

# Matched against a heading's letters and digits, in lower case.
_PERSON = "(students?|pupils?|participants?|authors?)"
_HEADINGS = {
    "name": f"(full|display|{_PERSON})?names?|{_PERSON}|nom|naam",
    "first": f"{_PERSON}?((first|given|fore)(names?)?)|vorname|prénom|nombre|voornaam",
    "last": f"{_PERSON}?((last|family|sur)(names?)?)|nachname|nomdefamille|apellidos?|achternaam",
    "team": "teams?(name)?",
}


@dataclass(frozen=True)
class Student:
    name: str
    cells: dict[str, str]
    """The row's other cells, by heading."""


@dataclass(frozen=True)
class Roster:
    students: list[Student]
    notes: list[str]
    """What was inferred about the file, for the host to check."""


class _Row(NamedTuple):
    line: int
    cells: list[str]


def read_roster(path: Path, reserved: tuple[str, ...]) -> Roster:
    """The students in a file. No heading of their other cells is among the `reserved` ones."""
    rows = _read_rows(path)
    notes: list[str] = []
    at = _find_heading(rows)
    headings, body = ([], rows) if at is None else (rows[at].cells, rows[at + 1 :])
    if at:
        notes.append(f"line {rows[at].line} was read as the heading, and all above it as a title")
    if not 0 < len(body) <= MAX_ROWS:
        raise InputError(f"{path} lists {len(body):,} students; a roster has 1 to {MAX_ROWS:,}")
    width = max(len(row.cells) for row in rows)
    if width > MAX_COLUMNS:
        raise InputError(f"{path} has more than the limit of {MAX_COLUMNS} columns; remove some")
    if (
        at is None
        and len(body[0].cells) == 1
        and 2 * sum(len(r.cells) > 1 for r in body) >= len(body)
    ):
        raise InputError(
            f"{path}: line {body[0].line}: {quoted(shorten(body[0].cells[0]))} may be a title or "
            "a student; remove it, or put a heading such as Name above the students"
        )
    # Under a heading, a longer row has shifted, and could send a token to the wrong address.
    if headings and (longer := [row for row in body if len(row.cells) > len(headings)]):
        raise InputError(
            f"{path}: line {longer[0].line}: it has more cells than the heading; "
            "head every column, and put quotation marks around a cell that holds a comma"
        )
    headings, table = _padded(headings, width), [_padded(row.cells, width) for row in body]
    columns = list(zip(*table, strict=True))
    if not (parts := _headed_names(headings)):
        parts = _likely_names(columns, path)
        first = quoted(shorten(_joined(table[0], parts)))
        notes.append(
            f"no column is headed Name, so names were read from column "
            f"{' and '.join(str(part + 1) for part in parts)}, starting with {first}"
        )
    names = [_joined(cells, parts) for cells in table]
    names = _checked(dict(zip((row.line for row in body), names, strict=True)), path)
    kept = [n for n in range(width) if [n] != parts and (headings[n] or any(columns[n]))]
    carried = _distinct({n: headings[n] or f"column {n + 1}" for n in kept}, reserved)
    students = [
        Student(name, {heading: cells[n] for heading, n in carried.items()})
        for name, cells in zip(names, table, strict=True)
    ]
    return Roster(students, notes)


def _read_rows(path: Path) -> list[_Row]:
    if path.suffix.lower() in _WORKBOOKS:
        raise InputError(f"{path} is a workbook; save it as CSV, and give that file")
    text = read_text(path, MAX_BYTES)
    # Names such as "Lee, Sam" hold commas, so a comma wins no tie.
    delimiter = max("\t;,", key=lambda mark: _fit(_split(text, mark, path, strict=False)))
    return _split(text, delimiter, path, strict=True)


def _split(text: str, delimiter: str, path: Path, *, strict: bool) -> list[_Row]:
    """The rows that are not blank, each without its empty last cells."""
    reader = csv.reader(
        io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    rows, line = [], 1
    try:
        for row in reader:
            cells = [" ".join(cell.split()) for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                rows.append(_Row(line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise InputError(f"{path}: line {line}: {error}; check its quotation marks") from None
    return rows


def _fit(rows: list[_Row]) -> tuple[bool, int]:
    """How well a delimiter made a table: whether a heading spans it, and the rows that it split."""
    at = _find_heading(rows)
    spans = at is not None and all(len(row.cells) <= len(rows[at].cells) for row in rows)
    return spans, sum(len(row.cells) > 1 for row in rows)


def _find_heading(rows: list[_Row]) -> int | None:
    top = rows[: _MOST_TITLE_ROWS + 1]
    # A word such as "student" heads nothing beside an address, or in row after row.
    headed = [
        row for row in top if _headed_names(row.cells) and not any(map(_is_address, row.cells))
    ]
    if headed:
        widest = max(reversed(headed), key=lambda row: len(row.cells))
        if (
            len(widest.cells) == 1
            or sum(len(row.cells) == len(widest.cells) for row in headed) == 1
        ):
            return top.index(widest)
    # In other words or languages, a heading is the one row without an address or a number.
    for at, row in enumerate(top[:-1]):
        if len(row.cells) > 1:
            below = zip(row.cells, *(other.cells for other in rows[at + 1 :]), strict=False)
            has_data = any(
                not any(map(_could_name, column[1:])) and all(column) for column in below
            )
            return at if has_data and all(map(_could_name, filter(None, row.cells))) else None
    return None


def _headed_names(headings: list[str]) -> list[int]:
    """The columns that make a name, in the order in which it is written."""
    words = ["".join(filter(str.isalnum, name_key(heading))) for heading in headings]
    found: dict[str, int] = {}
    for role, pattern in _HEADINGS.items():
        for column, word in enumerate(words):
            if re.fullmatch(pattern, word):
                found.setdefault(role, column)
    # Beside a first name and no last name, "Name" is the family's.
    for roles in ("name last", "first last", "first name", "name", "team", "first", "last"):
        if all(role in found for role in roles.split()):
            if roles == "name last" and "first" in found:
                return [found["name"]]
            return [found[role] for role in roles.split()]
    return []


def _likely_names(columns: list[tuple[str, ...]], path: Path) -> list[int]:
    def mostly(count: int) -> bool:
        return 2 * count > len(columns[0])

    wordy = [n for n, cells in enumerate(columns) if mostly(sum(map(_could_name, cells)))]
    if wordy and mostly(sum(" " in cell for cell in columns[wordy[0]])):
        return wordy[:1]
    if len(wordy) in (1, 2):
        return wordy
    raise InputError(
        f"{path}: cannot tell which column holds the names; add a first row that heads it Name, "
        "or heads two columns First name and Last name"
    )


def _is_address(cell: str) -> bool:
    return "@" in cell[1:]


def _could_name(cell: str) -> bool:
    """Whether a cell is neither an address nor a number, such as 1042 or s1042."""
    return not _is_address(cell) and sum(map(str.isalpha, cell)) > sum(map(str.isdigit, cell))


def _padded(cells: list[str], width: int) -> list[str]:
    return cells + [""] * (width - len(cells))


def _joined(cells: list[str], parts: list[int]) -> str:
    """A name from its columns. One of them may hold the whole name already."""
    first, last = cells[parts[0]], cells[parts[-1]]
    for whole, part in ((first, last), (last, first)):
        if len(parts) == 1 or (whole != part and f" {part} " in f" {whole} "):
            return whole
    return f"{first} {last}".strip()


def _checked(names: dict[int, str], path: Path) -> list[str]:
    """The names, which come by line, as the ladder keeps them. All faults are told at once."""
    tidied, problems = [], []
    lines: dict[str, int] = {}
    for line, name in names.items():
        try:
            tidied.append(owner_name(name))
        except InputError as error:
            why = f"{quoted(shorten(name))}: {error}" if name else "it has no name; add one"
            problems.append(f"line {line}: {why}")
            continue
        if (first := lines.setdefault(name_key(name), line)) != line:
            problems.append(
                f"line {line}: {quoted(name)} is on line {first} too; remove one row, "
                "or add an initial to the newer student's name"
            )
    if problems:
        more = len(problems) - _MOST_PROBLEMS
        shown = problems[:_MOST_PROBLEMS] + [f"and {more:,} more"] * (more > 0)
        raise InputError("\n  ".join([f"nobody was invited; mend {path} first:", *shown]))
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
