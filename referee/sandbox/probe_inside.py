"""The probe's script, which runs inside a sandbox and cannot import the referee."""

import fcntl
import importlib.util
import json
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

_WAIT_FOR_WATCHDOG_SECONDS = 10


def _fails(action: Callable[[], object]) -> bool:
    try:
        action()
    except OSError:
        return True
    return False


def _lock_twice() -> None:
    with Path(__file__).open("rb") as first, Path(__file__).open("rb") as second:
        for file in (first, second):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _is_installed(package: str) -> bool:
    found = importlib.util.find_spec(package)
    return bool(found and found.origin and os.access(found.origin, os.R_OK))


def _is_in_sight(folder: str, device: int, inode: int) -> bool:
    try:
        found = Path(folder).stat()
    except OSError:
        return False
    return (found.st_dev, found.st_ino) == (device, inode)


def _look(host: dict[str, Any]) -> dict[str, bool]:
    status = Path("/proc/self/status").read_text(encoding="utf-8")
    scratch = os.statvfs("/tmp")
    folders = ("/", "/bot", "/dev", "/proc", "/usr/bin", __file__)
    return {
        "python": all(map(_is_installed, ("grpc", "spades_sdk", "spades_bots"))),
        "files": not _is_in_sight(*host["private"])
        and all(os.statvfs(folder).f_flag & os.ST_RDONLY for folder in folders),
        "network": _fails(lambda: socket.create_connection(("127.0.0.1", host["port"]), 5)),
        "privileges": os.getuid() != 0
        and "CapPrm:\t0000000000000000" in status
        and "NoNewPrivs:\t1" in status
        and Path("/proc/self/ns/pid").stat().st_ino != host["pid_namespace"],
        "locks": not _fails(_lock_twice),
        "cpu": len(os.sched_getaffinity(0)) == 1
        and _fails(lambda: os.sched_setaffinity(0, os.sched_getaffinity(0)))
        and _fails(lambda: os.kill(os.getpid(), signal.SIGCONT)),
        "disk": scratch.f_blocks * scratch.f_frsize == host["scratch_mb"] * 1024**2,
    }


def _main(task: str) -> None:
    if task == "look":
        print(json.dumps(_look(json.loads(sys.argv[2]))))
        return
    ballast = b"x" * (32 * 1024**2 if task == "memory" else 0)
    for _ in range(6 if task == "threads" else 0):
        threading.Thread(target=threading.Event().wait, daemon=True).start()
    time.sleep(_WAIT_FOR_WATCHDOG_SECONDS)
    del ballast


if __name__ == "__main__":
    _main(sys.argv[1])
