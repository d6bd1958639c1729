"""Rules from a flat TOML file, or from any other table of the same keys."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, get_args

from referee.errors import InputError
from referee.game.describe import describe
from referee.text import printable, read_toml, shorten, suggestion
from spades_sdk import Rules
from spades_sdk.rules import FailedNilTricks

RULE_KEYS = tuple(field.name for field in fields(Rules))

_MAX_POINTS = 1_000_000
_RANGES = {
    "target": (1, _MAX_POINTS),
    "floor": (-_MAX_POINTS, _MAX_POINTS - 1),
    "max_hands": (1, 1000),
    "blind_nil_min_deficit": (0, _MAX_POINTS),
    "bag_limit": (1, 1000),
    "bag_penalty": (0, _MAX_POINTS),
}
_OPTIONAL = ("floor", "blind_nil_min_deficit")


def load_rules(path: Path) -> Rules:
    return parse_rules(read_toml(path), str(path))


def parse_rules(table: Mapping[str, object], source: str) -> Rules:
    """The rules that a table sets. Raises `InputError`, naming `source` and the key."""
    try:
        rules = Rules(**{key: _checked(key, value) for key, value in table.items()})
    except ValueError as error:
        raise InputError(f"{source}: {error}") from None
    if rules.floor is not None and rules.floor >= rules.target:
        raise InputError(f"{source}: floor ({rules.floor}) must be below target ({rules.target})")
    return rules


def _checked(key: str, value: object) -> Any:
    if key not in RULE_KEYS:
        if isinstance(value, dict):
            raise ValueError(f"rules have no sections; remove [{printable(shorten(key))}]")
        raise ValueError(f"unknown key {shorten(key)!r}; {suggestion(key, RULE_KEYS)}")
    if key in _RANGES:
        low, high = _RANGES[key]
        if (type(value) is int and low <= value <= high) or (value is None and key in _OPTIONAL):
            return value
        wanted = f"a whole number from {low} to {high}" + (" or left out" * (key in _OPTIONAL))
    elif key == "failed_nil_tricks":
        if isinstance(value, str) and value.strip().lower() in get_args(FailedNilTricks):
            return value.strip().lower()
        wanted = '"bags", "partner" or "ignored"'
    elif isinstance(value, bool):
        return value
    else:
        wanted = "true or false"
    raise ValueError(f"{key} must be {wanted}, not {describe(value)}")
