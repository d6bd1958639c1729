"""One running copy of a program, and the lines that it prints."""

from __future__ import annotations

import os
import shutil
import subprocess
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from time import monotonic, sleep

from spades_sdk.stdio import activity
from spades_sdk.stdio.answers import LOG_ADVICE, text_of
from spades_sdk.stdio.tree import kill_tree
from spades_sdk.wire import StdioError

MAX_LINE_BYTES = 65536

_MOST_WAITING_LINES = 16
_UNSEEN_START_SECONDS = 0.3
_QUIET_LOOKS = 3
_MOST_MISSES = 3
# The adapter's own variables, and those that make tools colour what they print to a pipe.
_WITHHELD = (
    "SPADES_ADDRESS", "SPADES_TOKEN",
    "FORCE_COLOR", "CLICOLOR_FORCE", "PY_COLORS", "PYTHON_COLORS", "TTY_COMPATIBLE", "GREP_OPTIONS",
    "DOTNET_SYSTEM_CONSOLE_ALLOW_ANSI_COLOR_REDIRECTION",
)  # fmt: skip
# The adapter writes these into the program's output, so each arrives behind all that was printed.
_MARK, _EXIT = (b"\0" + os.urandom(8).hex().encode() for _ in range(2))


class ExitedError(BaseException):
    """The program has ended. That is no one decision's error, so a session lets it through."""


class Program:
    """Raises `OSError` if it cannot be started."""

    def __init__(self, command: Sequence[str], *, quiet: bool = False) -> None:
        self.unfinished = b""
        """What it has printed since its last newline."""
        self._lines: SimpleQueue[bytes] = SimpleQueue()
        self._readers: list[Path] = []
        self._misses = 0
        self._tag = f"SPADES_PROGRAM_{os.urandom(8).hex()}"
        output, marks = os.pipe()
        self._marks = os.fdopen(marks, "wb", buffering=0)
        self._process = subprocess.Popen(
            command,
            executable=shutil.which(command[0]),
            stdin=subprocess.PIPE,
            stdout=marks,
            stderr=subprocess.DEVNULL if quiet else None,
            env={k: v for k, v in os.environ.items() if k not in _WITHHELD} | {self._tag: "1"},
        )
        assert self._process.stdin
        self.input = self._process.stdin
        threading.Thread(target=self._read, args=(output,), daemon=True).start()
        threading.Thread(target=self._await_exit, daemon=True).start()

    @property
    def is_busy(self) -> bool:
        return activity.is_busy(self._process.pid)

    @property
    def has_exited(self) -> bool:
        return self._process.returncode is not None

    def await_start(self, seconds: float) -> None:
        """Let it load, until it has nothing more to do."""
        deadline, quiet = monotonic() + seconds, 0
        if not activity.IS_VISIBLE:
            sleep(max(0, min(seconds, _UNSEEN_START_SECONDS)))
        while quiet < _QUIET_LOOKS and self._lines.empty() and monotonic() < deadline:
            sleep(0.005)
            quiet = 0 if self.is_busy else quiet + 1
        self._readers = list(filter(activity.awaits_input, activity.threads_of(self._process.pid)))

    def await_reading(self, seconds: float) -> bool:
        """Wait until it is back at its input. False if that cannot be seen."""
        deadline = monotonic() + seconds
        while not all(map(activity.awaits_input, self._readers)):
            if monotonic() > deadline or self.has_exited or not self._lines.empty():
                self._misses += 1
                if self._misses == _MOST_MISSES:  # It works on between decisions.
                    self._readers = []
                return False
            sleep(1e-5)
        self._misses = 0
        return bool(self._readers)

    def send(self, line: bytes) -> None:
        with suppress(OSError, ValueError):  # Its exit will show in its output.
            self.input.write(line)
            self.input.flush()

    def next_line(self, seconds: float | None) -> str | None:
        """Its next line that is not blank, or `None` if none comes in time."""
        try:
            line = self._lines.get(timeout=None if seconds is None else max(0, seconds))
        except Empty:
            return None
        if line == _EXIT:
            self._lines.put(line)
            raise ExitedError
        if len(line) > MAX_LINE_BYTES:
            raise StdioError(f"printed a line of over {MAX_LINE_BYTES:,} bytes; {LOG_ADVICE}")
        return None if line == _MARK else text_of(line)

    def unread_line(self) -> str | None:
        """A line that it has printed by now, even one that is still in the pipe."""
        self._mark(_MARK)
        try:
            return self.next_line(None)
        except ExitedError:
            return None

    def close_input(self) -> None:
        with suppress(OSError):
            self.input.close()

    def wait(self) -> int:
        if not self.has_exited:  # Its child may hold the pipe, with a write stuck in it.
            self.close_input()
        return self._process.wait()

    def kill(self) -> None:
        """End it and all that it started."""
        kill_tree(None if self.has_exited else self._process.pid, self._tag)
        self._process.kill()
        self.close_input()

    def _mark(self, mark: bytes) -> None:
        with suppress(OSError, ValueError):  # Closed, behind the mark of its exit.
            self._marks.write(b"\n" + mark + b"\n")

    def _await_exit(self) -> None:
        self._process.wait()
        self._mark(_EXIT)
        self._marks.close()

    def _read(self, output: int) -> None:
        """Drains the pipe whatever comes, so that a mark can always be written."""
        while chunk := os.read(output, MAX_LINE_BYTES):
            *lines, self.unfinished = (self.unfinished + chunk).split(b"\n")
            if len(self.unfinished) > MAX_LINE_BYTES:
                lines.append(self.unfinished)
                self.unfinished = b""
            for line in lines:
                if line in (_MARK, _EXIT):
                    self._lines.put(line)
                else:
                    self._keep(line)
        os.close(output)

    def _keep(self, line: bytes) -> None:
        if self._lines.qsize() < _MOST_WAITING_LINES and text_of(line):
            self._lines.put(line)
