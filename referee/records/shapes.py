"""Checks that parsed JSON has the shape that the code after them relies on.

A check returns nothing or raises `ShapeError`. The path to a bad value is only put together
on the way out, so good values cost little.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from referee.game.describe import describe
from referee.text import shorten

Check = Callable[[Any], None]

MAX_NUMBER = 2**53 - 1
"""The largest whole number that every JSON reader holds exactly."""


class ShapeError(ValueError):
    """What is wrong, and the keys and indexes that lead to it."""

    def __init__(self, problem: str, *path: str | int) -> None:
        super().__init__(problem, *path)
        self.problem = problem
        self.path = path

    def under(self, step: str | int) -> ShapeError:
        return ShapeError(self.problem, step, *self.path)

    def __str__(self) -> str:
        steps = (f".{shorten(s)}" if isinstance(s, str) else f"[{s}]" for s in self.path)
        return f"{''.join(steps).removeprefix('.')} {self.problem}".lstrip()


def mismatch(wanted: str, value: object) -> ShapeError:
    return ShapeError(f"must be {wanted}, not {describe(value)}")


def text(value: Any) -> None:
    if type(value) is not str:
        raise mismatch("text", value)


def flag(value: Any) -> None:
    if type(value) is not bool:
        raise mismatch("true or false", value)


def seconds(value: Any) -> None:
    if type(value) not in (int, float) or not 0 <= value <= MAX_NUMBER:
        raise mismatch("a number of seconds", value)


def whole(low: int, high: int = MAX_NUMBER) -> Check:
    def check(value: Any) -> None:
        if type(value) is not int:
            raise mismatch("a whole number", value)
        if not low <= value <= high:
            raise mismatch(f"at least {low}" if value < low else f"at most {high}", value)

    return check


def one_of(*choices: str | None) -> Check:
    def check(value: Any) -> None:
        if value not in choices:
            raise mismatch("one of " + ", ".join(map(describe, choices)), value)

    return check


def nullable(inner: Check) -> Check:
    return lambda value: None if value is None else inner(value)


def list_of(item: Check, shortest: int = 0, longest: int = MAX_NUMBER) -> Check:
    def check(value: Any) -> None:
        if type(value) is not list:
            raise mismatch("a list", value)
        if not shortest <= len(value) <= longest:
            bound = f"least {shortest}" if len(value) < shortest else f"most {longest}"
            raise ShapeError(f"must have a length of at {bound}, not {len(value)}")
        for index, entry in enumerate(value):
            try:
                item(entry)
            except ShapeError as error:
                raise error.under(index) from None

    return check


def table(required: Mapping[str, Check], optional: Mapping[str, Check] | None = None) -> Check:
    """An object with these keys. Any others are ignored."""
    entries = [*required.items(), *(optional or {}).items()]

    def check(value: Any) -> None:
        if type(value) is not dict:
            raise mismatch("an object", value)
        for key, inner in entries:
            if key in value:
                try:
                    inner(value[key])
                except ShapeError as error:
                    raise error.under(key) from None
            elif key in required:
                raise ShapeError("is missing", key)

    return check


def keyed(keys: Sequence[str], inner: Check, *, partial: bool = False) -> Check:
    """An object by seat or by team. Other keys are removed, so that it is safe to loop over."""
    checks = dict.fromkeys(keys, inner)
    check_known = table({}, checks) if partial else table(checks)

    def check(value: Any) -> None:
        check_known(value)
        if partial or len(value) > len(keys):
            for unknown in value.keys() - keys:
                del value[unknown]

    return check


def values_of(inner: Check) -> Check:
    """An object with any keys."""
    return lambda value: table(dict.fromkeys(value if type(value) is dict else (), inner))(value)


count = whole(0)
_each_count = list_of(count)


def counts(value: Any) -> None:
    """`list_of(count)` without a call for each entry: timings are most of a record's values."""
    if not (
        type(value) is list
        and set(map(type, value)) == {int}
        and min(value) >= 0
        and sum(value) <= MAX_NUMBER
    ):
        _each_count(value)
