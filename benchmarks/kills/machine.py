"""A worker's own small disk and its own list of processes, which bubblewrap gives it.

Whatever runs there was started by the worker, so a process that is left cannot hide, and nothing
else can be hit.
"""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

VICTIMS = REFEREE, SERVER, CHILD, BOT, DISK = "referee", "server", "child", "bot", "disk"
"""A child is the process in which a server plays a match, an audit or a review."""

# A ladder starts no work with less than 64 MB free.
_DISK_BYTES = 96 * 1024**2
_PAGE_BYTES = 4096
_FOLDER_VARIABLE = "KILLS_FOLDER"
_COMMANDS = {
    BOT: re.compile(r"\S*python\S* (\S*bot\.py|-m spades_bots)"),
    CHILD: re.compile(r"\S*python\S* -P -m referee\."),
}


def confined(folder: Path, *command: str) -> list[str]:
    """The command, in a machine. `folder` is for what must outlast a full disk."""
    (disk := folder.resolve() / "disk").mkdir(parents=True)
    return [
        *("bwrap", "--dev-bind", "/", "/", "--die-with-parent", "--unshare-pid", "--proc", "/proc"),
        *("--size", str(_DISK_BYTES), "--tmpfs", str(disk)),
        *("--setenv", _FOLDER_VARIABLE, str(disk.parent), "--setenv", "TMPDIR", str(disk.parent)),
        *command,
    ]


class Machine:
    """Make it once the worker's own processes run."""

    def __init__(self) -> None:
        self.folder = Path(os.environ[_FOLDER_VARIABLE])
        self.disk = self.folder / "disk"
        is_small = self.disk.is_mount() and shutil.disk_usage(self.disk).total == _DISK_BYTES
        if not is_small or psutil.Process(1).name() != "bwrap":
            raise RuntimeError(
                "a worker fills its disk and kills processes, so it must be confined"
            )
        self._own = set(psutil.pids())

    def clear(self) -> None:
        """Leave no process and no file from the last trial."""
        while left := self.processes():
            for process in left:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        for entry in self.disk.iterdir():
            shutil.rmtree(entry)

    def processes(self, victim: str | None = None) -> list[psutil.Process]:
        """The living ones that the product started."""
        found = []
        for pid in sorted(set(psutil.pids()) - self._own):
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                is_wanted = victim is None or _COMMANDS[victim].match(" ".join(process.cmdline()))
                if is_wanted and process.status() != psutil.STATUS_ZOMBIE:
                    found.append(process)
        return found

    def cpu_seconds(self, *, with_worker: bool = False) -> float:
        """Of all that has run here: a clock that a busy host does not speed up."""
        seconds = 0.0
        for pid in psutil.pids():
            if with_worker or pid != os.getpid():
                with suppress(psutil.Error):
                    seconds += sum(psutil.Process(pid).cpu_times()[:4])
        return seconds

    @contextmanager
    def full(self, pages_left: int) -> Iterator[None]:
        ballast = self.disk / "ballast"
        try:
            with ballast.open("wb", buffering=0) as file:
                with suppress(OSError):
                    while True:
                        file.write(bytes(1024**2))
                file.truncate(max(0, file.tell() - pages_left * _PAGE_BYTES))
            yield
        finally:
            ballast.unlink()
