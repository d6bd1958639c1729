"""Quoting a value from a TOML or JSON file in an error message."""

from __future__ import annotations

import json

from referee.text import printable, shorten


def describe(value: object) -> str:
    """The value as its file spells it, in a few characters on one line."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "a table"
    if isinstance(value, int) and value.bit_length() > 100:
        return "a number so large"
    if isinstance(value, str):
        value = shorten(value, 40)
    return printable(json.dumps(value, ensure_ascii=False, default=str))
