"""The ranges under `[tune]` in a `bot.toml`."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass

from referee.errors import InputError
from referee.text import describe, printable, quoted, suggestion

MAX_RANGES = 20
MAX_END = 10**15


@dataclass(frozen=True)
class Range:
    """Both ends are included. A value's share is its place in the range, from 0 to 1."""

    low: float
    high: float

    @property
    def is_whole(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)

    def share_of(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)

    def value_at(self, share: float) -> float:
        """Rounded to a thousandth of the range or less, so that people can read it."""
        width = self.high - self.low
        value = self.low + float(share) * width
        if self.is_whole:
            return min(self.high, max(self.low, round(value)))
        value = round(value, 3 - math.floor(math.log10(width)))
        return min(self.high, max(self.low, value)) + 0.0

    def __str__(self) -> str:
        return f"[{self.low}, {self.high}]"


def read_ranges(
    table: Mapping[str, object], options: Mapping[str, object], where: str
) -> dict[str, Range]:
    if len(table) > MAX_RANGES:
        raise InputError(f"{where}: [tune] has at most {MAX_RANGES} ranges; tune some at a time")
    ranges = {}
    for key, ends in table.items():
        what = f"{where}: [tune] {quoted(key)}"
        if key not in options:
            fix = suggestion(key, options) if options else "add it there, with its starting value"
            raise InputError(f"{what} is not under [options]; {printable(fix)}")
        if not (isinstance(ends, list) and len(ends) == 2 and all(map(_is_number, ends))):
            raise InputError(f"{what} must be two numbers within ±1e15, like [0.0, 2.0] or [1, 8]")
        if ends[0] >= ends[1]:
            raise InputError(f"{what} is {ends}; put the lower end first, and make them differ")
        if not _is_number(options[key]):
            raise InputError(f"{what} needs a number under [options], not {describe(options[key])}")
        ranges[key] = Range(*ends)
    return ranges


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) <= MAX_END
