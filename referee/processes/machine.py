"""What this process may use of the machine."""

from __future__ import annotations

import gc
import os
from pathlib import Path


def usable_cores() -> int:
    """The cores that this process may use, within a container's CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    try:
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return max(1, min(cores or 1, int(quota) // int(period)))
    except (OSError, ValueError):
        return cores or 1


def relax_garbage_collector() -> None:
    """For a process that the referee owns. Open games are many long-lived objects."""
    gc.set_threshold(50_000, 10, 10)
