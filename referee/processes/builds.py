"""Running a command that builds or installs something, one at a time and within a time limit."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from referee.errors import BuildError
from referee.processes.loop import wait_for_any
from referee.processes.process import BotProcess, Reaper
from referee.text import printable, quoted

BUILD_SECONDS = 15 * 60

_POLL_SECONDS = 0.05


async def take_lock(path: Path, on_wait: Callable[[], None] = lambda: None) -> ExitStack:
    """Wait for a lock file. Closing the result frees and removes it."""
    from filelock import lock_descriptor

    def remove() -> None:
        with suppress(PermissionError):  # Windows removes no open file.
            path.unlink(missing_ok=True)

    has_waited = False
    while True:
        with ExitStack() as held:
            lock = held.enter_context(path.open("ab")).fileno()
            # A file without links is one that its last holder has just removed.
            if lock_descriptor(lock, blocking=False) and os.fstat(lock).st_nlink:
                held.callback(remove)
                return held.pop_all()
        if not has_waited:
            on_wait()
        has_waited = True
        await asyncio.sleep(_POLL_SECONDS)


async def run_build(
    what: str,
    argv: list[str],
    folder: Path,
    *,
    key: str = "build",
    env: Mapping[str, str] = os.environ,
    on_output: Callable[[bytes], None] = lambda _: None,
) -> None:
    """Run the command that `key` gives in a `bot.toml`. Nothing that it starts outlives it."""
    reaper = Reaper()
    try:
        try:
            process = BotProcess(argv, folder, env, on_output, reaper)
        except OSError as error:
            raise BuildError(
                f"{what} cannot run {quoted(argv[0])}: {error.strerror}; "
                f"install it, or change {key} in bot.toml"
            ) from None
        try:
            await await_success(what, process, BUILD_SECONDS)
        finally:
            process.end()
    finally:
        await asyncio.to_thread(reaper.close)


async def await_success(what: str, process: BotProcess, seconds: float) -> None:
    """Raises `BuildError`, with the end of the output, unless the process succeeds in time."""
    await wait_for_any([process.exited], seconds)
    if not process.exited.done():
        limit = f"{seconds / 60:g} minutes" if seconds >= 120 else f"{seconds:g} s"
        problem = f"was stopped at the limit of {limit}"
    elif process.exited.result():
        problem = process.describe_exit()
    else:
        return
    output = process.log_tail().strip()
    ending = f"; its output ended:\n{output}" if output else " and printed nothing"
    raise BuildError(printable(f"{what} {problem}{ending}", keep_lines=True))
