"""A tournament's standings for a spreadsheet."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from referee.errors import InputError, RefereeError
from referee.files import is_stream
from referee.reports.tournament import own_gains
from referee.spreadsheets import as_text, save_rows
from referee.text import printable

_COLUMNS = ("rank", "name", "rating", "low", "high", "games", "wins", "draws", "losses", "score")
_FIRST_BYTES = ",".join(_COLUMNS).encode()


def check_csv_path(path: Path | None, record: Path | None) -> None:
    """Before any game is played. Earlier standings are replaced, but no other file is."""
    if path is None:
        return
    try:
        if record and path.resolve() == record.resolve():
            raise InputError(f"--csv {path} is the record itself; choose another name")
        if path.is_dir():
            raise InputError(f"--csv {path} is a folder; name a file")
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(len(_FIRST_BYTES) + 3)
            if start and _FIRST_BYTES not in start:
                raise InputError(f"--csv {path} holds something else; choose another name")
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}; choose another --csv") from None
    needed = [path] if is_stream(path) else [path, path.resolve().parent]
    if not all(os.access(place, os.W_OK) for place in needed if place.exists()):
        raise InputError(f"cannot write {path}: permission denied; choose another --csv")


def write_csv(path: Path | None, summary: dict[str, Any]) -> None:
    if path is None:
        return
    bots = summary["bots"]
    names = [bot["name"] for bot in bots]
    rows: list[list[object]] = [[*_COLUMNS, "faults", *(printable(f"vs {name}") for name in names)]]
    for bot in bots:
        rating = bot["rating"]
        cells = {**bot, **rating, "rating": rating["value"], "name": as_text(bot["name"])}
        scores = [bot["opponents"].get(name, {}).get("score") for name in names]
        rows.append([*(cells[key] for key in _COLUMNS), sum(bot["faults"].values()), *scores])
    if gains := own_gains(summary["partnerships"]):
        rows[0] += ["own_gain", "own_gain_low", "own_gain_high"]
        for row, name in zip(rows[1:], names, strict=True):
            row += [(gains[name] or {}).get(key) for key in ("value", "low", "high")]
    if summary["withdrawn"]:
        blanks = [""] * (len(rows[0]) - 2)
        rows = [[*rows[0], "withdrawn"], *([*row, ""] for row in rows[1:])]
        for bot in summary["withdrawn"]:
            reason = bot["reason"].partition("\n")[0]
            rows.append(["", as_text(bot["name"]), *blanks, as_text(reason)])
    try:
        save_rows(path, rows)
    except OSError as error:
        raise RefereeError(
            f"cannot write {path}: {error.strerror}; the games are in {summary['record']}"
        ) from None
