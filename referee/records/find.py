"""Picking one game out of a record."""

from __future__ import annotations

from pathlib import Path

from referee.errors import InputError
from referee.records.header import Header
from referee.records.lines import GameLine
from referee.records.reader import RecordReader
from referee.text import count_of


def find_game(path: Path, number: int | None = None) -> tuple[Header, GameLine]:
    """The game with this number, or else the lowest-numbered one. Reads no further than it must."""
    lowest: GameLine | None = None
    highest = 0
    with RecordReader(path) as reader:
        for line in reader:
            if line["game"] == (number or 0):
                return reader.header, line
            if lowest is None or line["game"] < lowest["game"]:
                lowest = line
            highest = max(highest, line["game"])
    if lowest is None:
        raise InputError(f"{path} holds no finished game")
    if number is not None:
        raise InputError(
            f"{path} has no game {number}; it holds {count_of(len(reader.seen), 'game')}, "
            f"numbered from {lowest['game']} to {highest}"
        )
    return reader.header, lowest
