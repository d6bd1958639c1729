"""Bots as child processes: started apart from the terminal, logged, and never left behind."""

from __future__ import annotations

import asyncio
import contextlib
import secrets
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from referee.processes import reaper
from referee.processes.logs import LastLines
from referee.processes.system import IS_WINDOWS, ProcessTree

_LONGEST_LINE_BYTES = 65536


class Reaper:
    """The referee's end of the process that cleans up after bots. Windows needs none."""

    def __init__(self) -> None:
        self._mark = secrets.token_hex(8)
        self._marks_given = 0
        self._process = None if IS_WINDOWS else self._start()

    def _start(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-I", "-S", reaper.__file__, self._mark],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )

    def new_mark(self) -> str:
        self._marks_given += 1
        return f"{self._mark}-{self._marks_given}."

    def tell(self, verb: str, pid: int, mark: str) -> None:
        if self._process and self._process.stdin:
            with contextlib.suppress(OSError):
                self._process.stdin.write(f"{verb} {pid} {mark}\n".encode())

    def close(self) -> None:
        if self._process:
            self._process.communicate()


class BotProcess:
    """One running command. Raises `OSError` if it cannot be started."""

    def __init__(
        self,
        argv: Sequence[str],
        cwd: Path | None,
        env: Mapping[str, str],
        on_output: Callable[[bytes], None],
        cleaner: Reaper,
        stdin: int = subprocess.DEVNULL,
        pass_fds: Sequence[int] = (),
    ) -> None:
        self._loop = asyncio.get_running_loop()
        self._on_output = on_output
        self._reaper = cleaner
        self._mark = cleaner.new_mark()
        self._tail = LastLines()
        self._unfinished_line = b""
        self._ended = False
        self.exited: asyncio.Future[int] = self._loop.create_future()
        env = {**env, reaper.MARK_VARIABLE: self._mark}
        self._tree = ProcessTree(argv, cwd, env, stdin=stdin, pass_fds=pass_fds)
        self._popen = self._tree.popen
        self.pid = self._popen.pid
        cleaner.tell("watch", self.pid, self._mark)
        self._tree.watch(self._read_output)
        threading.Thread(target=self._await_exit, daemon=True).start()

    def describe_exit(self) -> str:
        status = self.exited.result()
        if status > 0xFFFF:  # Windows names its crashes in hexadecimal.
            return f"exited with status 0x{status:X}"
        if status >= 0:
            return f"exited with status {status}"
        return f"was killed by signal {-status} ({signal.strsignal(-status)})"

    def log_tail(self) -> str:
        """The last lines that it printed."""
        self._drain_output()
        return str(self._tail)

    def end(self) -> None:
        """Kill it and all that it started."""
        if self._ended:
            return
        self._tree.kill()
        self._reaper.tell("end", self._popen.pid, self._mark)
        self._drain_output()
        self._ended = True
        self._tree.close()

    def _drain_output(self) -> None:
        # Bounded, as a child may go on flooding the pipe.
        for _ in range(32):
            if self._ended or not self._read_output():
                break
        if self._unfinished_line:
            self._pass_on(b"\n")

    def _read_output(self) -> bool:
        if not (data := self._tree.read()):
            return False
        self._tail.write(data)
        self._pass_on(data)
        return True

    def _pass_on(self, data: bytes) -> None:
        """Whole lines only, as several processes share a log. A very long one is broken."""
        lines, newline, self._unfinished_line = (self._unfinished_line + data).rpartition(b"\n")
        if newline:
            self._on_output(lines + newline)
        if len(self._unfinished_line) > _LONGEST_LINE_BYTES:
            self._pass_on(b"\n")

    def _await_exit(self) -> None:
        status = self._popen.wait()
        with contextlib.suppress(RuntimeError):  # The loop may have closed by now.
            self._loop.call_soon_threadsafe(self.exited.set_result, status)
