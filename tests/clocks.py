"""Clocks that count instead of measuring, so that a slow or busy machine changes no result.

Each is a fixture of the same name. `command_on` gives the `referee` command on one of them.
"""

import os
import sys
import threading
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from referee.cli import main
from referee.processes import builds, loop
from referee.seats import clock, launch
from tests import forks
from tests.seating import seated_inside

TICK_SECONDS = 0.02
# For the top of a bot: `spend` returns when the idle clock has gone on by so much.
SPEND = f"""
def spend(seconds):
    due = os.path.getsize(os.environ["TICKS"]) + seconds / {TICK_SECONDS}
    while os.path.getsize(os.environ["TICKS"]) < due:
        time.sleep(0.01)
"""


def command_on(name):
    return [sys.executable, "-P", __file__, name]


@contextmanager
def work_clock():
    """A tuning's time is the work that it has handed out."""
    from referee.analysis.tune import run, search, trials

    now, play = 0.0, trials.TrialRunner._play

    async def play_and_count(self, shard, ended):
        nonlocal now
        now += 20 + len(shard.games) * (1 if shard.starts else 10)
        await play(self, shard, ended)

    never_cut_short = SimpleNamespace(timeout=lambda _: nullcontext())
    with (
        patch.object(trials.TrialRunner, "_play", play_and_count),
        patch.object(run, "monotonic", lambda: now),
        patch.multiple(search, monotonic=lambda: now, asyncio=never_cut_short),
    ):
        yield


@contextmanager
def idle_clock():
    """Time to move, start and build passes only while all the processes of the run are asleep.

    So a bot that hangs runs into the tightest limit, and one that waits for a processor into none.
    """
    family, tick, ticks = _Family(), clock.BotClock._tick, Path(".ticks").absolute()
    now = 0.0

    def tick_and_count(self):
        nonlocal now
        if not family.is_busy():
            now += TICK_SECONDS
            file.write(b".")
        tick(self)

    async def wait_while_busy(futures, seconds):
        while not (done := await loop.wait_for_any(futures, seconds)) and family.is_busy():
            pass
        return done

    with ExitStack() as undo:
        file = undo.enter_context(ticks.open("wb", buffering=0))
        undo.enter_context(patch.dict(os.environ, TICKS=str(ticks)))
        undo.enter_context(patch.multiple(clock, monotonic=lambda: now, _TICK_SECONDS=TICK_SECONDS))
        undo.enter_context(patch.object(clock.BotClock, "_tick", tick_and_count))
        for module in (launch, builds):
            undo.enter_context(patch.object(module, "wait_for_any", wait_while_busy))
        yield


class _Family:
    """This process, and those that it starts from now on."""

    def __init__(self):
        self._seen = {name for name in os.listdir("/proc") if name.isdigit()}  # noqa: PTH208
        self._members = {str(os.getpid())}

    def is_busy(self):
        new = {name for name in os.listdir("/proc") if name.isdigit()} - self._seen  # noqa: PTH208
        self._seen |= new
        parents = {pid: _status(f"/proc/{pid}")[1] for pid in new}
        while children := {pid for pid in new - self._members if parents[pid] in self._members}:
            self._members |= children
        asking = str(threading.get_native_id())
        for pid in self._members:
            with suppress(OSError):
                for thread in Path(f"/proc/{pid}/task").iterdir():
                    if thread.name != asking and _status(thread)[0] in ("R", "D"):
                        return True
        return False


def _status(folder):
    """The state and the parent."""
    try:
        return Path(folder, "stat").read_bytes().rpartition(b") ")[2].decode().split(maxsplit=2)
    except OSError:
        return "", ""


if __name__ == "__main__":
    forks.install()
    with globals()[sys.argv.pop(1)](), seated_inside(os.environ.get("INSIDE", "").split()):
        main()
