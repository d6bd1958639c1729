"""What a process is doing. /proc tells all, `ps` whether it is busy, and Windows nothing."""

from __future__ import annotations

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

IS_VISIBLE = Path("/proc/self/task").is_dir()


def parents() -> dict[int, int]:
    """Each process's parent."""
    if not IS_VISIBLE:
        return {pid: int(parent) for pid, parent in _listed("ppid").items()}
    states = {int(folder.name): _status(folder) for folder in Path("/proc").glob("[0-9]*")}
    return {pid: int(status[1]) for pid, status in states.items() if status}


def with_descendants(pids: list[int], parents: dict[int, int]) -> list[int]:
    family = pids[:]
    for member in family:
        family += [pid for pid, parent in parents.items() if parent == member and pid not in family]
    return family


def threads_of(pid: int) -> list[Path]:
    """The folders in /proc of its threads, and of its descendants' threads."""
    threads: list[Path] = []
    for member in with_descendants([pid], parents()) if IS_VISIBLE else ():
        with suppress(OSError):
            threads += Path(f"/proc/{member}/task").iterdir()
    return threads


def is_busy(pid: int) -> bool:
    if not IS_VISIBLE:
        family, states = with_descendants([pid], parents()), _listed("state")
        return any(states.get(member, "").startswith(("R", "D", "U")) for member in family)
    return any(_status(thread)[:1] in (["R"], ["D"]) for thread in threads_of(pid))


def awaits_input(thread: Path) -> bool:
    """Whether it sleeps until a pipe has something to read, alone or among other events."""
    place = _read(thread, "wchan")
    return b"pipe_read" in place or b"poll" in place


def _listed(column: str) -> dict[int, str]:
    """A column of `ps`, by process."""
    if sys.platform != "win32":
        with suppress(OSError, ValueError):
            listing = subprocess.run(["ps", "-Ao", "pid=", "-o", f"{column}="], capture_output=True)
            rows = map(str.split, listing.stdout.decode().splitlines())
            return {int(pid): value for pid, value in rows}
    return {}


def _status(folder: Path) -> list[str]:
    """Its state, its parent and the rest; nothing if it has gone."""
    return _read(folder, "stat").rpartition(b") ")[2].decode().split(maxsplit=2)


def _read(thread: Path, name: str) -> bytes:
    try:
        with open(f"{thread}/{name}", "rb", buffering=0) as file:  # noqa: PTH123
            return file.read(4096)
    except OSError:
        return b""
