"""Bots' names where there is little room. What tells two names apart is the last thing cut."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import takewhile

from referee.text import printable, shorten

MAX_NAME = 80


def display_name(name: str) -> str:
    return printable(shorten(name, MAX_NAME))


def stem_of(name: str, rivals: Iterable[str]) -> str:
    """The start of a name that another one shares: `bot-` for `bot-v12` beside `bot-v13`."""
    shared = max((_shared_length(name, each) for each in rivals if each != name), default=0)
    # The word where they part stays whole, if it is short.
    return re.sub(r"[^\W_]{1,4}$", "", name[: min(shared, len(name) - 1)])


def fitted_name(name: str, rivals: Iterable[str], limit: int) -> str:
    """A name in `limit` characters, which are 10 or more."""
    stem = stem_of(name, rivals)
    rest = name.removeprefix(stem)
    return shorten(shorten(stem, max(4, limit - len(rest))) + rest, limit)


def _shared_length(first: str, second: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, first, second)))
