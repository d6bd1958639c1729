"""Signals for all the processes of a sandbox, which form one process group."""

from __future__ import annotations

import contextlib
import ctypes
import os
import signal
from pathlib import Path

from referee.processes.reaper import numbered

_LIBC = ctypes.CDLL(None)


class ProcessGroup:
    def __init__(self, leader: int) -> None:
        self._leader = leader
        self._seen_inside: list[int] = []
        self._members: list[int] = []

    def send(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._leader, number)

    def stop(self, inner_proc: Path) -> None:
        """From its return until SIGCONT, no thread of the group runs its own code.

        The kernel hands a process's SIGSTOP to one thread, and the rest run on until that one
        takes it. A bot can keep that thread from doing so, so every thread gets its own.
        """
        self.send(signal.SIGSTOP)
        inside = numbered(inner_proc)
        if inside != self._seen_inside:
            self._seen_inside = inside
            self._members = [pid for pid in numbered("/proc") if self._is_member(pid)]
        for pid in self._members:
            if pid != self._leader and self._is_member(pid):
                for thread in numbered(f"/proc/{pid}/task"):
                    _LIBC.tgkill(pid, thread, signal.SIGSTOP)

    def move_to(self, cpu: int) -> None:
        """While it is stopped."""
        for pid in filter(self._is_member, self._members):
            for thread in numbered(f"/proc/{pid}/task"):
                with contextlib.suppress(ProcessLookupError):
                    os.sched_setaffinity(thread, {cpu})

    def _is_member(self, pid: int) -> bool:
        try:
            return os.getpgid(pid) == self._leader
        except OSError:
            return False
