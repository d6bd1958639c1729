"""Streaming the lines of a record, whoever wrote it and however it was saved."""

from __future__ import annotations

import codecs
import gzip
import json
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from io import BufferedIOBase
from pathlib import Path
from typing import Any

from spades_sdk.rules import ALLOWED, CHOICES

FORMAT = "spades-record"
VERSION = 1
MAX_LINE_BYTES = 32 * 1024 * 1024
MAX_IDLE_LINES = 10_000
"""Blank lines, and others that hold no game, between two games."""
GZIP_MAGIC = b"\x1f\x8b"


class NotARecordError(ValueError):
    """A file is no record that this version can read."""


class DamagedRecordError(ValueError):
    """A record's bytes are not what a referee would write."""


class RecordFile:
    """Reads the header at once, and the game lines, in file order, when iterated. One pass only."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.torn_line: int | None = None
        """The number of a last line that was never finished, once the end is reached."""
        self.intact_bytes = 0
        """The length of the lines read so far, unzipped and without a torn one."""
        self._line_number = 0
        self._last_game_at = 0, 0
        with ExitStack() as files:
            file = files.enter_context(path.open("rb"))
            is_gzipped = file.peek(2).startswith(GZIP_MAGIC)
            self._file: BufferedIOBase = (
                files.enter_context(gzip.GzipFile(fileobj=file)) if is_gzipped else file
            )
            self.header = self._read_header()
            self.close = files.pop_all().close

    def __iter__(self) -> Iterator[dict[str, Any]]:
        while line := self._next_line():
            try:
                data = _parse(line)
            except ValueError as error:
                if line.endswith(b"\n") or len(line) > MAX_LINE_BYTES:
                    raise DamagedRecordError(self.here(str(error))) from None
                self.torn_line = self._line_number
                self.intact_bytes -= len(line)
                return
            if not isinstance(data, dict):
                raise DamagedRecordError(self.here("must be a JSON object"))
            if "game" in data:
                self._last_game_at = self._line_number, self.intact_bytes
                yield data
            elif data.get("format") == FORMAT:
                problem = "a second header; keep each record in a file of its own"
                raise DamagedRecordError(self.here(problem))

    def here(self, problem: str) -> str:
        """A message about the line that was read last."""
        return f"{self.path}, line {self._line_number}: {problem}"

    def _read_header(self) -> dict[str, Any]:
        line = self._next_line()
        if not line:
            raise NotARecordError(f"{self.path} is empty, so it is not a record")
        if line.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise NotARecordError(f"{self.path} is UTF-16, but a record is UTF-8; save it as UTF-8")
        try:
            data = _parse(line)
        except ValueError as error:
            if FORMAT.encode() in line[:100]:
                raise DamagedRecordError(self.here(f"the header is {error}")) from None
            data = None
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise NotARecordError(
                f"{self.path} is not a record: its first line must be a JSON object "
                f'with "format": "{FORMAT}"'
            )
        version = data.get("version")
        if type(version) is int and version > VERSION:
            raise NotARecordError(
                f"{self.path} is a record of version {str(version)[:20]}, but this referee "
                f"reads up to version {VERSION}; install a newer spades-referee"
            )
        if unknown := _unknown_rule(data.get("rules")):
            raise NotARecordError(
                f"{self.path} was played under the rule {unknown[:60]!r}, which this version "
                "does not know; install a newer spades-referee, or the program that wrote it"
            )
        return data

    def _next_line(self) -> bytes:
        """The next line that is not blank, cut just past the limit. Empty at the end."""
        while True:
            lines, size = self._last_game_at
            if (
                self._line_number - lines > MAX_IDLE_LINES
                or self.intact_bytes - size > 2 * MAX_LINE_BYTES
            ):
                limit = f"{MAX_IDLE_LINES:,} lines or {MAX_LINE_BYTES >> 19} MiB"
                raise DamagedRecordError(self.here(f"over {limit} in a row hold no game"))
            try:
                line = self._file.readline(MAX_LINE_BYTES + 1)
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                problem = "cut short" if isinstance(error, EOFError) else "damaged"
                raise DamagedRecordError(
                    f"{self.path}: the gzip data is {problem} after line {self._line_number}; "
                    "copy the file again, or save what is left with gzip -dc"
                ) from None
            self._line_number += 1
            self.intact_bytes += len(line)
            if not line or len(line) > MAX_LINE_BYTES or line.removeprefix(codecs.BOM_UTF8).strip():
                return line


def _unknown_rule(rules: object) -> str | None:
    """Other unknown keys are ignored, but without a rule the games would be another game's."""
    if not isinstance(rules, dict):
        return None
    for key, value in rules.items():
        if key not in ALLOWED or (key in CHOICES and value not in ALLOWED[key]):
            return f"{key} = {value}"
    return None


def _parse(line: bytes) -> object:
    """Raises `ValueError` with a phrase that says what the line is instead."""
    if len(line) > MAX_LINE_BYTES:
        raise ValueError(f"longer than the limit of {MAX_LINE_BYTES >> 20} MiB")
    try:
        return json.loads(line.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError("not UTF-8; save the record as UTF-8") from None
    except json.JSONDecodeError as error:
        if b"}\r{" in line:
            raise ValueError("ended by a bare CR; save the record with LF or CRLF") from None
        raise ValueError(f"not one whole JSON value (at character {error.pos + 1})") from None
    except (ValueError, RecursionError):
        raise ValueError("not readable: a number is too long or the nesting too deep") from None
