"""Reading text that people typed, and showing text that cannot be trusted."""

from __future__ import annotations

import difflib
import json
import os
import re
import sys
import tomllib
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any, TextIO

from referee.errors import InputError

MAX_TOML_BYTES = 64 * 1024

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_WESTERN = "cp1252"
# A reading that scores this share of the best one's may as well be the true one. Most files that
# are not Unicode are Western, so it takes more to doubt that reading.
_RIVAL_SHARE, _RIVAL_SHARE_OF_WESTERN = 0.65, 0.85

# Strings and comments are matched whole, closed or not, so that only a space outside them is found.
_TOML_SPACE = re.compile(
    r"""
      "{3} (?>\\.|.)*? (?:"{3,5}|\Z) | '{3} .*? (?:'{3,5}|\Z)
    | " (?:\\.|[^"\n])*+ "? | ' [^'\n]*+ '? | \# [^\n]*+
    | (?P<no_break> \xa0 )
    """,
    re.VERBOSE | re.DOTALL,
)


def read_text(path: Path, max_bytes: int) -> str:
    """A file's text with plain newlines, whichever editor saved it."""
    return decode(read_bytes(path, max_bytes), path)[0].replace("\r\n", "\n").replace("\r", "\n")


def read_bytes(path: Path, max_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > max_bytes:
        raise InputError(f"{path} is larger than the limit of {max_bytes // 1024:,} KiB")
    return data


def decode(data: bytes, path: Path, code_pages: Sequence[str] = ()) -> tuple[str, str]:
    """A file's text, without a byte order mark, and its encoding.

    That is Unicode, Western Windows' or one of `code_pages`. Text that could be two is refused.
    """
    import chardet

    guesses = chardet.detect_all(
        data,
        ignore_threshold=True,
        max_bytes=len(data) + 1,
        compat_names=False,
        include_encodings=(*_UNICODE, _WESTERN, *code_pages),
    )
    scores = {guess["encoding"] or "utf-8": guess["confidence"] for guess in guesses}
    best = next(iter(scores))
    try:
        readings = {name: data.decode(name) for name in scores}
    except UnicodeError:
        raise InputError(f"{path} does not read as text; save it as UTF-8") from None
    text = readings[best]
    share = _RIVAL_SHARE_OF_WESTERN if text == readings.get(_WESTERN) else _RIVAL_SHARE
    rivals = [
        x for name, x in readings.items() if x != text and scores[name] >= share * scores[best]
    ]
    if rivals:
        words = zip_longest(text.split(), rivals[0].split(), fillvalue="")
        one, other = next((pair for pair in words if pair[0] != pair[1]), (text, rivals[0]))
        raise InputError(
            f"the encoding of {path} is unclear, so {describe(one)} could be {describe(other)}; "
            "save it as UTF-8, which a spreadsheet calls CSV UTF-8"
        )
    return text, best.replace("ascii", "utf-8")


def toml_text(path: Path) -> str:
    # Text pasted from a web page has no-break spaces, which look like any other.
    return _TOML_SPACE.sub(
        lambda m: " " if m["no_break"] else m[0], read_text(path, MAX_TOML_BYTES)
    )


def read_toml(path: Path) -> dict[str, Any]:
    """A TOML file's table, with its top-level keys in lower case."""
    text = toml_text(path)
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    lowered: dict[str, Any] = {}
    for key, value in table.items():
        if key.lower() in lowered:
            raise InputError(f"{path}: the key {key!r} is given twice; keep one")
        lowered[key.lower()] = value
    return lowered


def suggestion(word: str, known: Iterable[str]) -> str:
    """The fix for a word that is not among the known ones."""
    choices = list(known)
    close = difflib.get_close_matches(word, choices, n=1)
    return f"did you mean {close[0]}?" if close else f"choose from {', '.join(choices)}"


def printable(text: str, *, keep_lines: bool = False) -> str:
    """The text with control characters spelled out, so that it cannot steer a terminal."""
    if text.isprintable():
        return text
    kept = "\n\t" if keep_lines else ""
    return "".join(c if c.isprintable() or c in kept else ascii(c)[1:-1] for c in text)


def shorten(text: str, limit: int = 60) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."


def quoted(text: str) -> str:
    """The user's text, fit to stand in a one-line message."""
    return f"'{printable(shorten(text, 200))}'"


def describe(value: object) -> str:
    """A value as a TOML or JSON file spells it, in a few characters on one line."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "a table"
    if isinstance(value, int) and value.bit_length() > 100:
        return "a number so large"
    if isinstance(value, str):
        value = shorten(value, 40)
    return printable(json.dumps(value, ensure_ascii=False, default=str))


def some_of(names: Sequence[str], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    shown = ", ".join(f"'{printable(shorten(name, 200))}'" for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")


def count_of(number: int, noun: str) -> str:
    """`1 game`, `2,000 games`."""
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def say(message: str) -> None:
    """Print to standard error. A message that nobody can read is no reason to stop a match."""
    try:
        print(printable(message, keep_lines=True), file=sys.stderr, flush=True)
    except OSError:
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Give up on a broken stream, so that Python does not fail on it again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
