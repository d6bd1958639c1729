"""The CPU time of a process and its descendants. Only Linux tells it."""

from __future__ import annotations

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from referee.processes.reaper import numbered

# Finding the descendants costs far more than reading their clocks.
_SEARCH_SECONDS = 2.0
_PARENT, _CHILDREN_TICKS = 1, slice(13, 15)
_parents: dict[int, int] = {}


class CpuClock:
    def __init__(self, pid: int) -> None:
        self._family, self._ended_seconds, self._searched = [pid], 0.0, -_SEARCH_SECONDS

    def seconds(self) -> float | None:
        with suppress(OSError):
            if time.monotonic() - self._searched < _SEARCH_SECONDS:
                return self._read()
        with suppress(OSError):
            self._search()
            return self._read()
        return None

    def _read(self) -> float:
        if sys.platform != "linux":
            raise OSError
        # This is the clock that clock_getcpuclockid names, which Python lacks.
        return self._ended_seconds + sum(time.clock_gettime(~pid << 3 | 2) for pid in self._family)

    def _search(self) -> None:
        global _parents
        if sys.platform != "linux":
            raise OSError
        pids = numbered("/proc")
        _parents = {p: _parents[p] if p in _parents else int(_stat(p)[_PARENT]) for p in pids}
        family, unclaimed = self._family[:1], dict(_parents)
        while children := [pid for pid, parent in unclaimed.items() if parent in family]:
            family += [pid for pid in children if unclaimed.pop(pid)]
        ticks = sum(int(count) for pid in family for count in _stat(pid)[_CHILDREN_TICKS])
        self._family, self._ended_seconds = family, ticks / os.sysconf("SC_CLK_TCK")
        self._searched = time.monotonic()


def _stat(pid: int) -> list[bytes]:
    """The fields after its name, or zeros if it is gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split() or [b"0"] * 2
    except OSError:
        return [b"0"] * 2
