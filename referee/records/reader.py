"""Streaming the games of a record, whoever wrote it and however it was saved."""

from __future__ import annotations

import codecs
import gzip
import json
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from io import BufferedIOBase
from pathlib import Path
from typing import Any, Self

from referee.errors import InputError, RefereeError
from referee.records.header import FORMAT, VERSION, Header
from referee.records.lines import GameLine, checked_game
from referee.text import describe
from referee.validation import MAX_NUMBER, ShapeError

MAX_LINE_BYTES = 32 * 1024 * 1024
GZIP_MAGIC = b"\x1f\x8b"


class RecordError(RefereeError):
    """A record is damaged, or tells of a game that cannot have happened."""


class GameNumbers:
    """A set of game numbers at about a bit each, also when there are gaps among them."""

    _BLOCK = 4096

    def __init__(self) -> None:
        self._blocks: dict[int, int] = {}

    def add(self, game: int) -> None:
        block, bit = divmod(game, self._BLOCK)
        self._blocks[block] = self._blocks.get(block, 0) | 1 << bit

    def __contains__(self, game: int) -> bool:
        block, bit = divmod(game, self._BLOCK)
        return bool(self._blocks.get(block, 0) >> bit & 1)

    def within(self, games: range) -> Iterator[int]:
        """Those that are in a range, however long it is."""
        for block, bits in self._blocks.items():
            first = block * self._BLOCK
            for game in range(max(first, games.start), min(first + self._BLOCK, games.stop)):
                if bits >> game - first & 1:
                    yield game

    def __len__(self) -> int:
        return sum(bits.bit_count() for bits in self._blocks.values())


class RecordReader:
    """Reads the header at once, and the games, in file order, when iterated. One pass only.

    Raises `InputError` for a file that is no record that this version can read, and
    `RecordError` for a damaged one.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.seen = GameNumbers()
        """The games read so far."""
        self.torn_line: int | None = None
        """The number of a last line that was never finished, once the end is reached."""
        self.intact_bytes = 0
        """The length of the lines read so far, unzipped and without a torn one."""
        self._line_number = 0
        with ExitStack() as files:
            try:
                file = files.enter_context(path.open("rb"))
                self.gzipped = file.peek(2).startswith(GZIP_MAGIC)
            except OSError as error:
                raise InputError(f"cannot read {path}: {error.strerror}") from None
            self._file: BufferedIOBase = (
                files.enter_context(gzip.GzipFile(fileobj=file)) if self.gzipped else file
            )
            self.header = self._read_header()
            self._files = files.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._files.close()

    def __iter__(self) -> Iterator[GameLine]:
        while line := self._next_line():
            if len(line) > MAX_LINE_BYTES:
                raise self._damage(f"longer than the limit of {MAX_LINE_BYTES >> 20} MiB")
            try:
                data = _parse(line)
            except ValueError as error:
                if line.endswith(b"\n"):
                    raise self._damage(str(error)) from None
                self.torn_line = self._line_number
                self.intact_bytes -= len(line)
                return
            if not isinstance(data, dict):
                raise self._damage(f"must be a JSON object, not {describe(data)}")
            if "game" in data:
                yield self._accept_game(data)
            elif data.get("format") == FORMAT:
                raise self._damage("a second header; keep each record in a file of its own")

    def _accept_game(self, data: dict[str, Any]) -> GameLine:
        number = data["game"]
        try:
            game = checked_game(data)
        except ShapeError as error:
            named = type(number) is int and 0 <= number <= MAX_NUMBER
            raise self._damage(f"game {number}: {error}" if named else str(error)) from None
        if number in self.seen:
            raise self._damage(f"game {number} is there twice; remove one of its lines")
        self.seen.add(number)
        return game

    def _read_header(self) -> Header:
        line = self._next_line()
        if not line:
            raise InputError(f"{self.path} is empty, so it is not a record")
        if line.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise InputError(f"{self.path} is UTF-16, but a record is UTF-8; save it as UTF-8")
        try:
            data = _parse(line)
        except ValueError as error:
            if FORMAT.encode() in line[:100]:
                raise self._damage(f"the header is {error}") from None
            data = None
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise InputError(
                f"{self.path} is not a record: its first line must be a JSON object "
                f'with "format": "{FORMAT}"'
            )
        version = data.get("version")
        if type(version) is int and version > VERSION:
            raise InputError(
                f"{self.path} is a record of version {describe(version)}, but this referee "
                f"reads up to version {VERSION}; upgrade spades-referee"
            )
        try:
            return Header.from_json(data)
        except ShapeError as error:
            raise self._damage(f"the header's {error}") from None

    def _next_line(self) -> bytes:
        """The next line that is not blank, cut just past the limit. Empty at the end."""
        while True:
            try:
                line = self._file.readline(MAX_LINE_BYTES + 1)
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                problem = "cut short" if isinstance(error, EOFError) else "damaged"
                raise RecordError(
                    f"{self.path}: the gzip data is {problem} after line {self._line_number}; "
                    "copy the file again, or save what is left with gzip -dc"
                ) from None
            except OSError as error:
                raise RefereeError(f"cannot read {self.path}: {error.strerror}") from None
            self._line_number += 1
            self.intact_bytes += len(line)
            if not line or len(line) > MAX_LINE_BYTES or line.removeprefix(codecs.BOM_UTF8).strip():
                return line

    def _damage(self, problem: str) -> RecordError:
        return RecordError(f"{self.path}, line {self._line_number}: {problem}")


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
