"""Which columns of a class list hold the names. Where that is not clear, the host must say."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from referee.errors import InputError
from referee.ladder.entries.roster.sheet import Row
from referee.ladder.entries.roster.words import (
    is_address,
    is_nothing,
    is_private,
    may_be_title,
    role_of,
)
from referee.ladder.store.queries import name_key
from referee.text import quoted, shorten

_MOST_TITLE_ROWS = 20
_MOST_CANDIDATES = 12
# The first of these that a list has makes its names. Beside a first name, "Name" is the family's.
_NAME_PARTS = ("name last", "first last", "first name", "name", "person", "team")


def find_heading(rows: list[Row], chosen: Sequence[str]) -> Row | None:
    """The row with the headings that the host chose, or else the widest that heads a name."""
    top = rows[: _MOST_TITLE_ROWS + 1]
    wanted = {name_key(heading) for heading in chosen if not heading.isdecimal()}
    headings = [row for row in top if wanted and wanted <= set(map(name_key, row.cells))]
    headings = headings or [row for row in top if _heads_a_name(row, top)]
    return max(headings, key=lambda row: (len(row.filled), -row.line), default=None)


def _heads_a_name(row: Row, top: list[Row]) -> bool:
    # A word such as "student" heads nothing beside an address, or in row after row.
    others = [other for other in top if other.cells != row.cells and len(other.filled) > 1]
    return not any(map(is_address, row.cells)) and any(
        role_of(cell) and all(other[n] != cell for other in others)
        for n, cell in enumerate(row.cells)
    )


def name_columns(
    heading: Row | None, body: list[Row], chosen: Sequence[str], path: Path
) -> list[int]:
    """The columns that make a name, in the order in which it is written."""
    why, columns = "no column clearly holds the names", []
    for choice in chosen:
        found = [n for n in _columns(body) if heading and name_key(heading[n]) == name_key(choice)]
        if not found and choice.isdecimal():
            found = [n for n in _columns(body) if choice == str(n + 1)]
        if len(found) != 1:
            why = f"{'more than one' if found else 'no'} column is headed {quoted(choice)}"
            raise _unclear(path, why, heading, body)
        columns += found
    if not chosen and heading:
        columns = _by_heading(heading, body)
    elif not chosen and len(candidates := _candidates(body)) == 1:
        if not _starts_with_student(body, candidates[0]):
            first = quoted(shorten(body[0].filled[0]))
            why = f"line {body[0].line}: {first} may be a title, a heading or a student"
        elif _mostly(body, candidates[0], _has_no_digit):
            columns = candidates
    if not columns:
        raise _unclear(path, why, heading, body)
    return columns


def _by_heading(heading: Row, body: list[Row]) -> list[int]:
    by_role: dict[str, list[int]] = {}
    for n, cell in enumerate(heading.cells):
        role = role_of(cell)
        # Under "Student" there are often numbers or logins.
        if role and _mostly(body, n, _has_no_digit if role == "person" else _could_name):
            by_role.setdefault(role, []).append(n)
    if {"name", "first", "last"} <= by_role.keys():
        by_role = {"name": by_role["name"]}
    for roles in map(str.split, _NAME_PARTS):
        if all(role in by_role for role in roles):
            is_clear = all(len({row[n] for n in by_role[r]}) == 1 for r in roles for row in body)
            # A team stands for its row only if no column was meant to name a student.
            has_students = {role_of(cell) for cell in heading.cells} & {"name", "first", "last"}
            is_clear = is_clear and not (roles == ["team"] and has_students)
            return [by_role[role][0] for role in roles] if is_clear else []
    headed = [n for columns in by_role.values() for n in columns]
    return headed if len(headed) == 1 and headed == _candidates(body) else []


def _starts_with_student(rows: list[Row], column: int) -> bool:
    """Whether the first row of a list without a known heading is like the rows below it."""
    first, *below = rows
    if any(map(is_private, first.cells)):
        return not is_private(first[column]) and len(first.filled) > 1
    for n, cell in enumerate(first.cells):
        is_odd = not is_nothing(cell) and all(row[n] != cell for row in below)
        if is_odd and (may_be_title(cell) or _mostly(below, n, is_private)):
            return False
    if not below:
        return True
    usual = Counter(_shape(row[column]) for row in below).most_common(1)[0][0]
    if all(len(row.filled) == 1 for row in below):
        return _shape(first[column]) == usual and below[0].line == first.line + 1
    return _shape(first[column]) == usual and " " in first[column] and len(first.filled) > 1


def _shape(name: str) -> tuple[bool, bool, bool]:
    """Whether it has several words, whether its last is in lower case, and whether no digit."""
    return " " in name, name.rpartition(" ")[2].islower(), _has_no_digit(name)


def _columns(body: list[Row]) -> range:
    return range(max(len(row.cells) for row in body))


def _candidates(body: list[Row]) -> list[int]:
    varied = (n for n in _columns(body) if len(body) == 1 or len({row[n] for row in body}) > 1)
    return [n for n in varied if _mostly(body, n, _could_name)]


def _mostly(body: list[Row], column: int, test: Callable[[str], bool]) -> bool:
    cells = [row[column] for row in body if row[column]]
    return 2 * sum(map(test, cells)) > len(cells)


def _could_name(cell: str) -> bool:
    return not is_private(cell)


def _has_no_digit(cell: str) -> bool:
    return not is_address(cell) and not any(map(str.isdigit, cell))


def _unclear(path: Path, why: str, heading: Row | None, body: list[Row]) -> InputError:
    lines = [f"{path}: {why}, so nobody was invited."]
    below = [row for row in body if len(row.filled) > 1] or body
    if candidates := _candidates(body)[:_MOST_CANDIDATES]:
        lines.append("Choose with --name-column HEADING, twice to join two. The candidates are:")
        for n in candidates:
            cells = [quoted(shorten(row[n], 40)) for row in below if row[n]][:3]
            title = f", headed {quoted(shorten(heading[n]))}" if heading and heading[n] else ""
            lines.append(f"  column {n + 1}{title}: {', '.join(cells)}")
        if not heading:
            lines.append(
                "If every row is a student's, give the column's number instead. "
                "Or put a heading such as Name above the students."
            )
    else:
        lines.append("Names are public, so numbers and addresses will not do; add a column Name.")
    return InputError("\n  ".join(lines))
