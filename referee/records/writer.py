"""Appending games to a record, so that a run that is cut short keeps all that it finished."""

from __future__ import annotations

import codecs
import itertools
import json
import os
import shutil
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from io import FileIO
from pathlib import Path
from typing import Self

from referee.errors import InputError, RefereeError
from referee.files import FULL_DISK, remove_abandoned_drafts, sync_file, write_new
from referee.processes.system import IS_WINDOWS, lock_writers_out
from referee.records.header import Header
from referee.records.lines import GameLine
from spades_sdk.record_file import GZIP_MAGIC, MAX_LINE_BYTES

_MAKE_ROOM = "the disk or a quota is full, so make room"


def encode_line(line: Mapping[str, object]) -> bytes:
    """One line of a record, with its newline."""
    return json.dumps(line, separators=(",", ":")).encode() + b"\n"


class RecordWriter:
    """The only writer of one record. Get one from `create`, `create_new` or `reopen`."""

    def __init__(self, path: Path, file: FileIO) -> None:
        self.path = path
        self._file = file

    @classmethod
    def create(cls, path: Path, header: Header) -> Self:
        """Start a record at a path where there is nothing yet."""
        if path.suffix.lower() == ".gz":
            raise InputError(f"{path}: records are written as plain text; gzip it afterwards")
        if writer := cls._create_if_absent(path, header):
            return writer
        if not path.is_file():
            raise InputError(f"{path} exists and is not a file; give the record a new file's name")
        raise InputError(
            f"{path} exists and is never overwritten; "
            f"choose another name, or continue it with --resume {path}"
        )

    @classmethod
    def create_new(cls, folder: Path, stem: str, header: Header) -> Self:
        """Start `STEM.jsonl` in the folder, or the first of `STEM-2.jsonl`, ... that is free."""
        numbers = itertools.count(2)
        name = stem
        while not (writer := cls._create_if_absent(folder / f"{name}.jsonl", header)):
            name = f"{stem}-{next(numbers)}"
        return writer

    @classmethod
    def reopen(cls, path: Path, intact_bytes: int) -> Self:
        """Continue a record that a `RecordReader` has read to its end, without its torn line."""
        with ExitStack() as undo:
            try:
                remove_abandoned_drafts(path.parent)
                writer = cls(path, undo.enter_context(FileIO(path, "r+")))
                writer._lock()
                if not os.path.samestat(os.fstat(writer._file.fileno()), path.stat()):
                    raise InputError(f"{path} changed while it was being read; try again")
                writer._drop_torn_line(intact_bytes)
                with suppress(OSError):
                    _draft_of(path).unlink()
            except OSError as error:
                raise InputError(f"cannot write {path}: {error.strerror}") from None
            undo.pop_all()
        return writer

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        try:
            self.close()
        except RefereeError:
            # The error that is already on its way says more.
            if kind is None:
                raise

    def append(self, line: GameLine | bytes) -> None:
        """Add a game, or the bytes that `encode_line` made of one."""
        self._write(line if isinstance(line, bytes) else encode_line(line))

    def rewrite(
        self, header: Header, convert: Callable[[GameLine], GameLine | None] | None = None
    ) -> None:
        """Change the header, and change or drop games. A kill leaves the old record or the new."""
        target, draft = self.path.resolve(), _draft_of(self.path)
        try:
            with ExitStack() as undo:
                draft.unlink(missing_ok=True)
                undo.callback(draft.unlink, missing_ok=True)
                new = type(self)(self.path, undo.enter_context(FileIO(draft, "x")))
                shutil.copymode(target, draft)
                new._lock()
                with target.open("rb") as old:
                    lines = (line for line in old if line.removeprefix(codecs.BOM_UTF8).strip())
                    new._write(encode_line(json.loads(next(lines)) | header.to_json()))
                    for line in lines:
                        if not convert or "game" not in (game := json.loads(line)):
                            new.append(line)
                        elif converted := convert(game):
                            new.append(converted)
                sync_file(new._file.fileno())
                if IS_WINDOWS:  # There, an open file cannot be renamed or replaced.
                    new._file.close()
                    self._file.close()
                draft.replace(target)
                undo.pop_all()
            self._file.close()
            self._file = new._file
            if new._file.closed:
                self._file = FileIO(target, "a")
                self._lock()
        except OSError as error:
            raise self._failure(error) from None

    def close(self) -> None:
        if self._file.closed:
            return
        try:
            with self._file:
                sync_file(self._file.fileno())
        except OSError as error:
            raise self._failure(error) from None

    @classmethod
    def _create_if_absent(cls, path: Path, header: Header) -> Self | None:
        first_line = _within_limit(encode_line(header.to_json()), path)
        try:
            # If a file has the folder's name, opening says so more clearly.
            with suppress(FileExistsError):
                path.parent.mkdir(parents=True)
            # An empty file could neither be resumed nor be begun again.
            write_new(path, first_line)
        except FileExistsError:
            return None
        except OSError as error:
            if error.errno in FULL_DISK:
                raise RefereeError(f"cannot write {path}: {error.strerror}; {_MAKE_ROOM}") from None
            raise InputError(f"cannot create {path}: {error.strerror}") from None
        return cls.reopen(path, len(first_line))

    def _lock(self) -> None:
        # Some network file systems have no locks. That is no reason not to play.
        with suppress(OSError):
            if not lock_writers_out(self._file.fileno()):
                raise InputError(
                    f"another referee is writing {self.path}; wait for it to end, or stop it"
                )

    def _drop_torn_line(self, intact_bytes: int) -> None:
        file = self._file
        if file.read(2) == GZIP_MAGIC:
            raise InputError(f"{self.path} is gzipped; unzip it to add games")
        file.seek(intact_bytes - 1)
        last, torn = file.read(1), file.read(MAX_LINE_BYTES)
        # The record was read before it was locked, so another run may have added games since.
        if not last or b"\n" in torn:
            raise InputError(f"{self.path} changed while it was being read; try again")
        file.truncate(intact_bytes)
        file.seek(intact_bytes)
        if last != b"\n":
            self._write(b"\n")

    def _write(self, data: bytes) -> None:
        data, written = _within_limit(data, self.path), 0
        try:
            while written < len(data):
                written += self._file.write(data[written:])
        except OSError as error:
            # Take back the part that fitted, or a later line would be joined to it.
            with suppress(OSError):
                self._file.truncate(self._file.seek(-written, os.SEEK_CUR))
            raise self._failure(error) from None

    def _failure(self, error: OSError) -> RefereeError:
        advice = f"; {_MAKE_ROOM} and then resume" if error.errno in FULL_DISK else ""
        return RefereeError(f"cannot write {self.path}: {error.strerror}{advice}")


def _within_limit(line: bytes, path: Path) -> bytes:
    if len(line) > MAX_LINE_BYTES:
        raise RefereeError(
            f"cannot write {path}: a line is over the limit of {MAX_LINE_BYTES >> 20} MiB"
        )
    return line


def _draft_of(path: Path) -> Path:
    target = path.resolve()
    return target.with_name(f".{target.name}.new")
