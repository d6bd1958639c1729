"""Gives each match and each build a CPU to itself, across all the referees of a host."""

from __future__ import annotations

import errno
import itertools
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from referee.sandbox.limits import SandboxError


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
                claim.bind(f"\0spades-referee/cpu/{cpu}/{rank}")
            except OSError as error:
                if error.errno != errno.EADDRINUSE:
                    raise SandboxError(f"cannot claim a CPU: {error.strerror}") from None
            else:
                yield cpu
                return
