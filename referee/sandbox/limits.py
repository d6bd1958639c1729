"""What a sandbox is given: its limits, and a CPU of its own."""

from __future__ import annotations

import errno
import itertools
import os
import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from referee.errors import RefereeError

MB = 1024**2
_CLAIM = "spades-referee/cpu"


@dataclass(frozen=True, kw_only=True)
class Limits:
    """The caps on each seat and each build. Threads count as processes."""

    memory_mb: int = 512
    processes: int = 128
    scratch_mb: int = 64
    build_memory_mb: int = 3072
    build_disk_mb: int = 2048
    build_seconds: float = 900
    extra_paths: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    """Folders that stay invisible even if they lie under a readable one."""


class SandboxError(RefereeError):
    """The host cannot provide a sandbox. No bot is to blame."""


@contextmanager
def claim_cpu() -> Iterator[int]:
    """A CPU that nobody else has claimed or, if there is none, one with the fewest claims.

    A claim is a name in the abstract socket namespace: it ends with its process, and no
    sandbox can see it.
    """
    if not hasattr(os, "sched_getaffinity"):
        raise SandboxError("the sandbox needs Linux")
    cpus = sorted(os.sched_getaffinity(0), reverse=True)
    with socket.socket(socket.AF_UNIX) as claim:
        for rank, cpu in ((rank, cpu) for rank in itertools.count() for cpu in cpus):
            try:
                claim.bind(f"\0{_CLAIM}/{cpu}/{rank}")
            except OSError as error:
                if error.errno != errno.EADDRINUSE:
                    raise SandboxError(f"cannot claim a CPU: {error.strerror}") from None
            else:
                yield cpu
                return


def claimed_cpus() -> set[int]:
    """It only reads the names, as trying one could turn a claimant away from a free CPU."""
    names = Path("/proc/self/net/unix").read_text(errors="replace")
    return set(map(int, re.findall(rf" @{_CLAIM}/(\d+)/", names)))
