"""One piece of work, broken a few times and taken up again as a user would, until it is done."""

from __future__ import annotations

import os
import re
import signal
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Any, ClassVar, Self

import psutil

from benchmarks.kills.machine import BOT, CHILD, DISK, REFEREE, SERVER, Machine
from benchmarks.kills.moments import Command, Course, Step
from referee.processes.machine import one_thread_each
from referee.records.lines import GameLine, tables_of
from referee.records.reader import RecordReader

BOT_SOURCE = Path(__file__).with_name("bot.py").read_text("utf-8")
NO_ROOM = re.compile(r"No space left|disk is full|MB is free")
_MOST_RUNS = 12
# A resumed run has less left to do, and a moment after its end would hit nothing.
_SHARE_LEFT = 0.8
_MOST_SECONDS = 600
_SEARCH_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "spades-referee")


class LossError(Exception):
    """The product broke a promise."""


def require(condition: object, loss: str) -> None:
    if not condition:
        raise LossError(loss)


def wait_for(condition: Callable[[], object], seconds: float = _MOST_SECONDS) -> bool:
    began = time.monotonic()
    while not condition():
        if (waited := time.monotonic() - began) > seconds:
            return False
        time.sleep(min(0.01 + waited / 20, 0.2))
    return True


class Trial:
    """A scenario says what the user types, and what must hold after each run and at the end."""

    main: ClassVar[str] = REFEREE
    kills: ClassVar[tuple[int, int]] = (1, 5)
    """The fewest and the most times that it is hit, each time in a new run."""
    others: ClassVar[tuple[str, ...]] = (BOT, BOT, DISK)
    """One of these is hit last, as the command may outlive that."""
    may_leave: ClassVar[str] = ""
    """A pattern for files that are in order, although an unbroken run did not leave them."""
    seconds_to_end: ClassVar[float] = 60
    """For the processes of a command that has ended."""

    course: Course
    """Of the last run."""
    files: set[str]
    """What was there in the end, with any number as N."""

    def __init__(self, machine: Machine, seed: str, unbroken: Callable[[type[Any]], Any]) -> None:
        self.machine, self.seed, self.unbroken_of = machine, seed, unbroken
        self.home = machine.disk / "home"
        self.hit: list[str] = []
        self.story: list[str] = []
        self._random: Random | None = None

    @property
    def unbroken(self) -> Self:
        """The same work, done in one go."""
        found: Self = self.unbroken_of(type(self)) if self._random else self
        return found

    def prepare(self) -> None:
        """Write the user's files."""

    def words(self) -> list[str]:
        """What the user types next."""
        raise NotImplementedError

    def attend(self, command: Command) -> None:
        """What the user does meanwhile, on another thread."""

    def is_done(self, command: Command, victim: str | None) -> bool:
        """Look at what a run has left."""
        raise NotImplementedError

    def check_work(self) -> None:
        raise NotImplementedError

    def play(self, random: Random | None = None) -> None:
        """Without `random`, nothing is broken."""
        self._random, victims = random, []
        if random:
            course = self.unbroken.course
            fatal = [self.main] * 4 + [DISK] * (self.main == REFEREE)
            victims = random.choices(fatal, k=random.randint(*self.kills))
            victims.append(random.choice(self.others))
        self.start_afresh()
        self.prepare()
        for _ in range(_MOST_RUNS):
            victim = victims.pop(0) if victims else None
            share, by_time = _SHARE_LEFT ** len(self.hit), victim in (BOT, CHILD)
            moment = course.draw(random, share, by_time=by_time) if random else 0.0
            began = self.machine.cpu_seconds()
            command, victim = self.run(self.words(), victim, moment)
            self.course = Course(self.machine.cpu_seconds() - began, command.places)
            if self.is_done(command, victim):
                self.check()
                return
        raise LossError(f"the work was not done after {_MOST_RUNS} runs")

    def start_afresh(self) -> None:
        self.machine.clear()
        for name in ("home", "tmp", "cache"):
            (self.machine.disk / name).mkdir()

    def run(
        self, words: list[str], victim: str | None = None, moment: Step | float = 0.0
    ) -> tuple[Command, str | None]:
        """The command once it has ended, and the victim if it was hit."""
        disk, began = self.machine.disk, self.machine.cpu_seconds()
        env = {"TMPDIR": str(disk / "tmp"), "XDG_CACHE_HOME": str(disk / "cache")}
        env |= {"SPADES_SEARCH_CACHE": str(_SEARCH_CACHE / "search"), **one_thread_each()}
        step = moment if isinstance(moment, Step) else None
        command = Command(words, self.home, env, self.machine.folder, step)
        with ThreadPoolExecutor(1) as user:
            attending = user.submit(self.attend, command)
            try:
                at = moment if isinstance(moment, Step) else began + moment
                is_hit: object = victim and self._strike(command, victim, at)
                command.release()
                require(command.has_ended(_MOST_SECONDS), "the command hangs")
            finally:
                command.kill()
                blow = f"  [{victim}: {moment}]\n" if victim else ""
                self.story.append(f"$ referee {' '.join(words)}\n{blow}{command.stderr[-3000:]}")
        attending.result()
        if victim == self.main:
            is_hit = is_hit and command.status == -signal.SIGKILL
        elif victim == DISK:
            # A failure that does not name the disk then has no excuse.
            is_hit = is_hit and NO_ROOM.search(command.stderr)
        self.hit += [victim] if victim and is_hit else []
        self.story[-1] += f"  [{'hit; ' if is_hit else ''}status {command.status}]"
        self._check_processes()
        require(not re.search(r'File ".*", line \d', command.stderr), "a traceback")
        return command, victim if is_hit else None

    def _strike(self, command: Command, victim: str, moment: Step | float) -> bool:
        assert self._random
        if not self._reach(command, moment):
            return False
        if victim in (REFEREE, SERVER):
            command.kill()
            return True
        if victim == DISK:
            return self._fill_disk(command)
        while not (found := self.machine.processes(victim)):
            # Not the first instant at which there is one, which is always its start.
            command.release()
            later = self._random.uniform(0, self.unbroken.course.cpu_seconds / 2)
            if not self._reach(command, self.machine.cpu_seconds() + later):
                return False
        with suppress(psutil.NoSuchProcess):
            self._random.choice(found).kill()
            return True
        return False

    def _reach(self, command: Command, moment: Step | float) -> bool:
        """Whether the command is still at work then."""
        deadline = time.monotonic() + _MOST_SECONDS
        while not command.has_ended() and time.monotonic() < deadline:
            if isinstance(moment, Step):
                if command.is_at_step(0.2):
                    return self.is_at_work
            elif (left := moment - self.machine.cpu_seconds()) > 0:
                command.has_ended(min(0.005 + left / 2, 0.5))
            else:
                return self.is_at_work
        return False

    @property
    def is_at_work(self) -> bool:
        """A server also runs for a moment after its work."""
        return True

    def _fill_disk(self, command: Command) -> bool:
        """Until the command has ended, or has complained and had some time to make it worse."""
        assert self._random
        with self.machine.full(pages_left=self._random.choice((0, 0, 1, 3, 10))):
            command.release()
            wait_for(lambda: command.has_ended() or NO_ROOM.search(command.stderr))
            command.has_ended(self._random.uniform(0, 3))
        return True

    def check(self) -> None:
        self.check_work()
        self._check_processes()
        disk = self.machine.disk
        paths = [path.relative_to(disk).as_posix() for path in disk.rglob("*")]
        self.files = {re.sub(r"\d+", "N", path) for path in paths}
        left = [path for path in paths if re.search(r"(^tmp|/scratch|/copies/\d+)/", path)]
        left += [x for x in self.files - self.unbroken.files if not re.fullmatch(self.may_leave, x)]
        require(not left, f"files are left: {sorted(set(left))[:5]}")

    def _check_processes(self) -> None:
        if not wait_for(lambda: not self.machine.processes(), self.seconds_to_end):
            left = [each.as_dict(["cmdline", "status"]) for each in self.machine.processes()]
            raise LossError(f"processes are left: {left[:3]}")

    def compare(self, games: Mapping[int, GameLine], wanted: Mapping[int, GameLine]) -> int:
        """Require the same games, but for crashes where a bot was killed. Returns their number."""
        require(games.keys() == wanted.keys(), f"lost games: {set(games) ^ set(wanted)}")
        forfeits = 0
        for number, game in games.items():
            faults = [fault for table in tables_of(game) for fault in table["faults"]]
            require(all(fault["kind"] == "crash" for fault in faults), f"forfeits: {faults}")
            require(faults or _moves(game) == _moves(wanted[number]), f"game {number} differs")
            forfeits += len(faults)
        require(forfeits <= self.hit.count(BOT), "a bot that was not killed has forfeited")
        return forfeits


def games_in(record: Path) -> dict[int, GameLine]:
    """The product's reader refuses a game that is there twice."""
    with RecordReader(record) as reader:
        return {line["game"]: line for line in reader}


def _moves(game: GameLine) -> object:
    tables = [(table["seats"], table["hands"]) for table in tables_of(game)]
    return tables, game["winner"], game["end"]
