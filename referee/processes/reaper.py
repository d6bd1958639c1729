"""Ends bots and their children, even after the referee was killed.

This runs as a process of its own, on the standard library alone. The referee writes
`watch PID MARK` and `end PID MARK` to its input; when the input closes, everything ends.
A child that left its bot's process group is found, on Linux, by the mark that it inherited.
"""

import contextlib
import os
import signal
import sys

MARK_VARIABLE = "SPADES_PROCESS"


def _kill_marked(mark_prefix: str) -> None:
    needle = f"{MARK_VARIABLE}={mark_prefix}".encode()
    killed: set[int] = set()
    # Look again until nothing new turns up: a process may fork while the list is read.
    while found := {pid for pid in numbered("/proc") if needle in _environment(pid)} - killed:
        for pid in found:
            with contextlib.suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        killed |= found


def numbered(folder: os.PathLike[str] | str) -> list[int]:
    """The processes or threads in a folder of /proc; none if it has gone."""
    try:
        return [int(name) for name in os.listdir(folder) if name.isdigit()]  # noqa: PTH208
    except OSError:
        return []


def _environment(pid: int) -> bytes:
    try:
        with open(f"/proc/{pid}/environ", "rb") as file:  # noqa: PTH123
            return file.read()
    except OSError:
        return b""


def _main(common_mark: str) -> None:
    # A service manager signals a whole tree at once; this must outlive the referee.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    groups: set[int] = set()
    for line in sys.stdin:
        verb, pid, mark = line.split()
        if verb == "watch":
            groups.add(int(pid))
        else:
            groups.discard(int(pid))
            _kill_marked(mark)
    for group in groups:
        with contextlib.suppress(OSError):
            os.killpg(group, signal.SIGKILL)
    _kill_marked(common_mark)


if __name__ == "__main__":
    _main(sys.argv[1])
