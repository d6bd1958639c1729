"""Ending a program with all that it started, while the adapter lives on.

The program gets no process group of its own, since the referee ends a bot by the adapter's group.
"""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from spades_sdk.stdio import activity


def kill_tree(pid: int | None, tag: str) -> None:
    """On Linux a process whose parent has gone is found too, by the variable `tag`."""
    if sys.platform == "win32":
        if pid:
            with suppress(OSError):
                subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True)
        return
    # All are stopped first, so that none starts another or leaves an orphan meanwhile.
    stopped: set[int] = set()
    while found := _members(pid, tag) - stopped:
        _send(found, signal.SIGSTOP)
        stopped |= found
    _send(stopped, signal.SIGKILL)


def _members(pid: int | None, tag: str) -> set[int]:
    roots, parents = [pid] if pid else [], activity.parents()
    for each in parents:
        with suppress(OSError):
            if tag.encode() in Path(f"/proc/{each}/environ").read_bytes():
                roots.append(each)
    return set(activity.with_descendants(roots, parents))


def _send(pids: set[int], number: int) -> None:
    for pid in pids:
        with suppress(OSError):
            os.kill(pid, number)
