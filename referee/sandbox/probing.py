"""Finds out which protections work on this host, by starting sandboxes."""

from __future__ import annotations

import asyncio
import json
import os
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from referee.files import is_folder, real
from referee.sandbox.box import lone_sandbox
from referee.sandbox.layout import BOT_FOLDER, read_only
from referee.sandbox.limits import Limits, SandboxError

_INSIDE = Path(__file__).with_name("probe_inside.py")
_PATIENCE_SECONDS = 30
_SMALL_MEMORY_MB, _FEW_PROCESSES = 24, 4


@dataclass(frozen=True)
class Protection:
    """The sandbox works if every essential protection does."""

    name: str
    works: bool
    detail: str
    essential: bool


class _Outcome(NamedTuple):
    output: str
    ending: str


def probe(limits: Limits) -> list[Protection]:
    """Try each protection. This blocks for about a second, in an event loop or outside one."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(lambda: asyncio.run(_probe(limits))).result()


async def _probe(limits: Limits) -> list[Protection]:
    try:
        found = await _look_around(limits)
        memory = await _run(replace(limits, memory_mb=_SMALL_MEMORY_MB), "memory")
        threads = await _run(replace(limits, processes=_FEW_PROCESSES), "threads")
    except (SandboxError, OSError) as error:
        return [Protection("sandbox", False, str(error), True)]
    found["memory"] = "MB of memory" in memory.ending
    found["processes"] = "processes and threads" in threads.ending
    promises = {
        "python": "Python bots find the SDK and gRPC",
        "files": "a bot sees its own files and the toolchains, read-only",
        "network": "a bot has no network",
        "privileges": "a bot is not root, has no capabilities and sees no other process",
        "locks": "partners cannot signal through file locks",
        "cpu": "a bot cannot leave its CPU, nor wake itself off its turn",
        "memory": f"a bot is killed above {limits.memory_mb:,} MB",
        "processes": f"a bot is killed above {limits.processes:,} processes and threads",
        "disk": f"a bot's scratch space holds {limits.scratch_mb:,} MB",
    }
    return [
        Protection("sandbox", True, "bubblewrap starts sandboxes", True),
        *(
            Protection(name, found[name], text if found[name] else f"not true here: {text}", True)
            for name, text in promises.items()
        ),
        _spare_cpu(),
    ]


def _spare_cpu() -> Protection:
    cpus = len(os.sched_getaffinity(0))
    if cpus > 1:
        detail = f"up to {cpus} matches and builds at once have a CPU each"
    else:
        detail = "with one CPU, a build or a second match can slow a bot that is thinking"
    return Protection("cores", cpus > 1, detail, False)


async def _look_around(limits: Limits) -> dict[str, bool]:
    # Nothing is written, or a full disk would pass for a sandbox that does not work.
    private = real(next(filter(is_folder, (os.environ.get("TMPDIR", ""), "/tmp", "/"))))
    with socket.create_server(("127.0.0.1", 0)) as server:
        facts = {
            "private": [str(private), private.stat().st_dev, private.stat().st_ino],
            "port": server.getsockname()[1],
            "scratch_mb": limits.scratch_mb,
            "pid_namespace": os.stat("/proc/self/ns/pid").st_ino,  # noqa: PTH116
        }
        outcome = await _run(limits, "look", json.dumps(facts))
    try:
        return dict(json.loads(outcome.output.splitlines()[-1]))
    except (ValueError, IndexError):
        raise SandboxError(
            f"Python {outcome.ending} in a sandbox ({' '.join(outcome.output.split())}); "
            "check that every user may read its installation"
        ) from None


async def _run(limits: Limits, *arguments: str) -> _Outcome:
    script = BOT_FOLDER / _INSIDE.name
    argv, mounts = [sys.executable, str(script), *arguments], read_only(_INSIDE, script)
    box = lone_sandbox(argv, limits, is_seat=True, on_output=lambda _: None, mounts=mounts)
    async with box as sandbox:
        sandbox.release()
        await asyncio.wait([sandbox.exited], timeout=_PATIENCE_SECONDS)
        ending = sandbox.describe_exit() if sandbox.exited.done() else "did not finish"
        return _Outcome(sandbox.log_tail(), ending)
