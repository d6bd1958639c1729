"""What a process is doing, where /proc tells. Elsewhere it is never busy, and waits for nothing."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

IS_VISIBLE = Path("/proc/self/task").is_dir()


def threads_of(pid: int) -> list[Path]:
    """The folders in /proc of its threads, and of its descendants' threads."""
    threads: list[Path] = []
    with suppress(OSError):
        threads += Path(f"/proc/{pid}/task").iterdir()
    children = [child for thread in threads for child in _read(thread, "children").split()]
    return threads + [thread for child in children for thread in threads_of(int(child))]


def is_busy(pid: int) -> bool:
    states = (_read(thread, "stat").rpartition(b") ")[2][:1] for thread in threads_of(pid))
    return any(state in (b"R", b"D") for state in states)


def awaits_input(thread: Path) -> bool:
    """Whether it sleeps until a pipe has something to read, alone or among other events."""
    place = _read(thread, "wchan")
    return b"pipe_read" in place or b"poll" in place


def _read(thread: Path, name: str) -> bytes:
    try:
        with open(f"{thread}/{name}", "rb", buffering=0) as file:  # noqa: PTH123
            return file.read(4096)
    except OSError:
        return b""
