"""Running a `referee` command, and catching it at a chosen moment.

A moment is either an amount of CPU time or a step: a change to a file, a commit or the start of a
process. Time alone would hardly ever fall between two steps that are microseconds apart.
Commands are forked from a process that has done their imports, which would be half of the cost.
"""

from __future__ import annotations

import math
import multiprocessing
import os
import sys
import tempfile
import threading
import traceback
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from pathlib import Path
from random import Random
from typing import Any

from sqlalchemy import Engine, event

import referee
from referee.cli import main
from referee.ladder.engine import jobs
from referee.records.writer import RecordWriter

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    [
        "benchmarks.kills.commands",
        "benchmarks.kills.ladders",
        "referee.api",
        "referee.cli.app",
        "referee.cli.closing",
        "referee.ladder.admin.commands",
        "referee.ladder.server",
    ]
)

_PRODUCT = f"{Path(referee.__file__).parent}{os.sep}"
_EVENTS = {"open", "subprocess.Popen"} | {
    f"os.{name}" for name in ("link", "mkdir", "remove", "rename", "rmdir", "truncate")
}
_MOST_CALLS = 2000


@dataclass(frozen=True)
class Step:
    """So many function calls after the product has come to this place so many times."""

    place: str
    times: int
    calls: int

    def __str__(self) -> str:
        return f"{self.calls} calls after {self.place} (time {self.times})"


@dataclass(frozen=True)
class Course:
    """What an unbroken run went through."""

    cpu_seconds: float
    places: Mapping[str, int]

    def draw(self, random: Random, share: float, *, by_time: bool) -> Step | float:
        """For a run that has this share of the work to do."""
        if by_time or random.random() < 0.5:
            return random.uniform(0, share * self.cpu_seconds)
        # A loop must not crowd out the steps that come only once.
        places = sorted(self.places)
        [place] = random.choices(places, [math.sqrt(self.places[each]) for each in places])
        calls = int(_MOST_CALLS ** random.random() ** 2) - 1
        return Step(place, random.randint(1, math.ceil(share * self.places[place])), calls)


class Command:
    """A running command. At its `step`, that thread waits for `release`."""

    def __init__(
        self, words: Sequence[str], cwd: Path, env: Mapping[str, str], logs: Path, step: Step | None
    ) -> None:
        self._files = [logs / name for name in ("stdout", "stderr", "places")]
        for file in self._files:
            file.write_bytes(b"")
        self._pipe, theirs = FORKS.Pipe()
        arguments = (words, cwd, env, self._files, step, theirs)
        self._process = FORKS.Process(target=_run, args=arguments)
        self._process.start()
        self.kill, self.terminate = self._process.kill, self._process.terminate
        self._lock = threading.Lock()
        theirs.close()

    @property
    def status(self) -> int | None:
        with self._lock:  # It comes down a pipe, which only one thread can read it from.
            return self._process.exitcode

    def has_ended(self, seconds: float = 0) -> bool:
        """Waits so long at most."""
        wait([self._process.sentinel], seconds)
        return self.status is not None

    def is_at_step(self, seconds: float) -> bool:
        """Waits so long at most."""
        try:
            return self._pipe.poll(seconds) and bool(self._pipe.recv())
        except (EOFError, OSError):
            self.has_ended(seconds)
            return False

    def release(self) -> None:
        self._pipe.close()

    @property
    def stdout(self) -> str:
        return self._files[0].read_text("utf-8", "replace")

    @property
    def stderr(self) -> str:
        return self._files[1].read_text("utf-8", "replace")

    @property
    def places(self) -> Counter[str]:
        return Counter(self._files[2].read_text("utf-8").splitlines())


def _run(
    words: Sequence[str],
    cwd: Path,
    env: Mapping[str, str],
    files: Sequence[Path],
    step: Step | None,
    pipe: Connection,
) -> None:
    stdout, stderr, places = (os.open(file, os.O_WRONLY | os.O_APPEND) for file in files)
    os.dup2(stdout, 1)
    os.dup2(stderr, 2)
    os.set_inheritable(pipe.fileno(), False)
    os.chdir(cwd)
    os.environ.update(env)
    tempfile.tempdir, sys.argv = None, ["referee", *words]
    # At the lowest priority, a ladder's review would never end on a busy host.
    jobs._NICENESS = 0
    _Steps(places, step, pipe).watch()
    main()


class _Steps:
    """Inside the command."""

    def __init__(self, places: int, step: Step | None, pipe: Connection) -> None:
        self._places, self._step, self._pipe = places, step, pipe
        self._times = self._calls = 0

    def watch(self) -> None:
        append = RecordWriter.append

        def noted_append(*arguments: Any) -> None:
            self._take("append")
            append(*arguments)

        RecordWriter.append = noted_append  # type: ignore[method-assign, assignment]
        event.listen(Engine, "commit", lambda _: self._take("commit"))
        sys.addaudithook(self._audit)

    def _audit(self, name: str, arguments: tuple[Any, ...]) -> None:
        if name in _EVENTS and (name != "open" or arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            self._take(name)

    def _take(self, name: str) -> None:
        own = (
            f"{frame.f_code.co_filename.removeprefix(_PRODUCT)}:{line}"
            for frame, line in traceback.walk_stack(sys._getframe())
            if frame.f_code.co_filename.startswith(_PRODUCT)
        )
        place = f"{name} in {next(own, '')} from {next(own, '')}"
        os.write(self._places, f"{place}\n".encode())
        if self._step and place == self._step.place:
            self._times += 1
            if self._times == self._step.times:
                sys.setprofile(self._count_call)

    def _count_call(self, frame: Any, *_: object) -> None:
        assert self._step
        self._calls += frame.f_code.co_filename != __file__
        if self._calls > self._step.calls:
            sys.setprofile(None)
            try:
                self._pipe.send(True)
                self._pipe.recv()
            except (EOFError, OSError):
                pass
