"""Bots' standard output and error, capped in size."""

from __future__ import annotations

import contextlib
import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

HEAD_BYTES = 768 * 1024
TAIL_BYTES = 255 * 1024


class LastLines:
    """The end of a stream of output, for quoting in an error."""

    def __init__(self) -> None:
        self._data = b""

    def write(self, data: bytes) -> None:
        self._data = (self._data + data)[-2048:]

    def __str__(self) -> str:
        return "\n".join(self._data.decode(errors="replace").splitlines()[-20:])


class CappedLog:
    """Passes on the start of a log as it comes, and the end when it is closed."""

    def __init__(self, write: Callable[[bytes], None], already_written: int = 0) -> None:
        self._write = write
        self._room = max(0, HEAD_BYTES - already_written)
        self._tail = bytearray()
        self._dropped = 0

    def write(self, data: bytes) -> None:
        head, rest = data[: self._room], data[self._room :]
        if head:
            self._room -= len(head)
            self._write(head)
        self._tail += rest
        if (excess := len(self._tail) - TAIL_BYTES) > 0:
            self._dropped += excess
            del self._tail[:excess]

    def close(self) -> None:
        if self._dropped:
            self._write(f"\n[{self._dropped:,} bytes left out]\n".encode())
        if self._tail:
            self._write(bytes(self._tail))


class LogFolder:
    """One capped log file for each bot. Without a folder, only each log's end is kept.

    A log that cannot be written never stops a match.
    """

    def __init__(self, folder: Path | None, names: list[str], resumed: bool = False) -> None:
        self.paths: dict[str, Path] = {}
        for name in names if folder else ():
            assert folder
            stem = re.sub(r"[^\w+. -]", "_", name)
            # Two names may differ only in what a file system cannot tell apart.
            while any(path.stem.casefold() == stem.casefold() for path in self.paths.values()):
                stem += "_"
            self.paths[name] = folder / f"{stem}.log"
        self._logs = {name: _open_log(path, resumed) for name, path in self.paths.items()}
        self._tails = defaultdict[str, LastLines](LastLines)

    def write(self, name: str, data: bytes) -> None:
        if name in self._logs:
            self._logs[name].write(data)
        self._tails[name].write(data)

    def tail(self, name: str) -> str:
        return str(self._tails[name])

    def close(self) -> None:
        for log in self._logs.values():
            log.close()


def _open_log(path: Path, resumed: bool) -> CappedLog:
    def append(data: bytes) -> None:
        with contextlib.suppress(OSError), path.open("ab") as file:
            file.write(data)

    size = 0
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            # A resumed match goes on with the same log, and writes a new end for it.
            size = file.truncate(min(file.tell(), HEAD_BYTES) if resumed else 0)
    return CappedLog(append, size)
