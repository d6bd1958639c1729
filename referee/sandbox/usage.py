"""Measures a sandbox from outside, through its own /proc, which lists its processes alone."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from referee.processes.reaper import numbered
from referee.sandbox.limits import MB

_THREADS = re.compile(rb"^Threads:\s+(\d+)", re.MULTILINE)
_RESIDENT = re.compile(rb"^(?:RssAnon|VmSwap|VmPTE):\s+(\d+)", re.MULTILINE)
_TABLES = re.compile(rb"^VmPTE:\s+(\d+)", re.MULTILINE)
_PROPORTIONAL = re.compile(rb"^(?:Pss_Anon|SwapPss):\s+(\d+)", re.MULTILINE)
# An empty file takes none of a tmpfs's size, but about a kilobyte of the kernel's memory.
_FILES_PER_MB = 128


@dataclass(frozen=True)
class Allowance:
    memory_mb: int
    processes: int
    disk_mb: int

    @property
    def files(self) -> int:
        return max(1024, self.disk_mb * _FILES_PER_MB)


def find_excess(proc: Path, disks: Sequence[Path], allowed: Allowance) -> str | None:
    """The limit that the sandbox has broken, as in "it used ...", or `None`."""
    # Process 1 is bubblewrap's.
    processes = [proc / str(pid) for pid in numbered(proc) if pid != 1]
    too_many = f"more than {allowed.processes:,} processes and threads"
    if len(processes) > allowed.processes:
        return too_many
    statuses = dict(map(_live_status, processes))
    if sum(_total(_THREADS, status) for status in statuses.values()) > allowed.processes:
        return too_many
    allowed_kb = allowed.memory_mb * 1024
    # The quick sum counts a page once for each fork that shares it; the slow one does not.
    if (
        sum(_total(_RESIDENT, status) for status in statuses.values()) > allowed_kb
        and sum(_own_share_kb(*item) for item in statuses.items()) > allowed_kb
    ):
        return f"more than {allowed.memory_mb:,} MB of memory"
    return find_disk_excess(disks, allowed)


def find_disk_excess(disks: Sequence[Path], allowed: Allowance) -> str | None:
    usage = [os.statvfs(disk) for disk in disks]
    if sum(disk.f_files - disk.f_ffree for disk in usage) > allowed.files:
        return f"more than {allowed.files:,} files"
    if sum((disk.f_blocks - disk.f_bfree) * disk.f_frsize for disk in usage) > allowed.disk_mb * MB:
        return f"more than {allowed.disk_mb:,} MB of disk"
    return None


def _live_status(process: Path) -> tuple[Path, bytes]:
    """Once a process's first thread has ended, only the others report its memory."""
    status = _read(process / "status")
    if b"RssAnon" not in status:
        for thread in (process / f"task/{number}" for number in numbered(process / "task")):
            if b"RssAnon" in (other := _read(thread / "status")):
                return thread, other
    return process, status


def _own_share_kb(process: Path, status: bytes) -> int:
    shares = _read(process / "smaps_rollup")
    if b"Pss_Anon" not in shares:  # It has ended, or forbids this look.
        return _total(_RESIDENT, _read(process / "status"))
    return _total(_PROPORTIONAL, shares) + _total(_TABLES, status)


def _total(fields: re.Pattern[bytes], text: bytes) -> int:
    return sum(map(int, fields.findall(text)))


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError:
        return b""
