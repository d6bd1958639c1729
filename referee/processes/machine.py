"""What this process may use of the machine."""

from __future__ import annotations

import errno
import gc
import os
from pathlib import Path

from referee.errors import RefereeError

_FEWEST_OPEN_FILES = 64
_THREAD_VARIABLES = (
    *(f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "NUMEXPR", "NUMBA")),
    "VECLIB_MAXIMUM_THREADS",
)
_MORE_FILES = "raise the limit, as with ulimit -n 1024, or lower --concurrency"
_SHORTAGES = {
    errno.EMFILE: f"too many files are open; {_MORE_FILES}",
    errno.ENFILE: "the system has too many files open; close other programs",
    errno.ENOMEM: "the machine is out of memory; close other programs, or lower --concurrency",
    errno.ENOSPC: "the disk is full; make room, and run this again",
    errno.EDQUOT: "your disk quota is used up; make room, and run this again",
    errno.EAGAIN: "no more processes may be started; raise ulimit -u, or lower --concurrency",
}


def usable_cores() -> int:
    """The cores that this process may use, within a container's CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    try:
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return max(1, min(cores or 1, int(quota) // int(period)))
    except (OSError, ValueError):
        return cores or 1


def one_thread_each() -> dict[str, str]:
    """Defaults for a bot's environment, lest every process's numeric library take all cores."""
    # The others fall back on OpenMP's, so a default for them would override the user's.
    return {} if "OMP_NUM_THREADS" in os.environ else dict.fromkeys(_THREAD_VARIABLES, "1")


def shortage(error: OSError) -> str | None:
    """What the machine has run out of, with the fix, if that is the error."""
    return _SHORTAGES.get(error.errno or 0)


def require_open_files() -> None:
    """gRPC aborts the process when it runs out of them, so this is asked first."""
    if hasattr(os, "sysconf") and 0 < (most := os.sysconf("SC_OPEN_MAX")) < _FEWEST_OPEN_FILES:
        raise RefereeError(f"only {most} files may be open at once; {_MORE_FILES}")


def relax_garbage_collector() -> None:
    """For a process that the referee owns. Open games are many long-lived objects."""
    gc.set_threshold(50_000, 10, 10)
