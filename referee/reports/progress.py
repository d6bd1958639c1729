"""Progress and messages on standard error."""

from __future__ import annotations

import os
import sys
from collections import Counter
from collections.abc import Callable
from time import monotonic
from typing import Self, TextIO

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

from referee.game.schedule import MAX_GAMES
from referee.matches.forfeits import Forfeit
from referee.text import printable, shorten

_FAULTS_SHOWN = 3
_PLAIN_LINE_SECONDS = 10


def say(message: str) -> None:
    """A message that nobody can read is no reason to stop a match."""
    try:
        print(printable(message, keep_lines=True), file=sys.stderr, flush=True)
    except OSError:
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Give up on a broken stream, so that Python does not fail on it again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class ProgressDisplay:
    """A bar on a terminal, and an occasional line anywhere else."""

    def __init__(
        self, title: str, done: int, total: int | None, standing: Callable[[], str], show_logs: bool
    ) -> None:
        console = Console(stderr=True, soft_wrap=True)
        total = None if total == MAX_GAMES else total  # An SPRT with no cap.
        self._standing, self._show_logs = standing, show_logs
        self._of_total = f"/{total:,} games" if total else " games"
        self._bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(bar_width=20),
            TextColumn("{task.completed:,}" + self._of_total),
            TextColumn("{task.fields[standing]}", markup=False),
            TimeRemainingColumn() if total else TimeElapsedColumn(),
            console=console,
            transient=True,
            refresh_per_second=5,
            redirect_stdout=False,
            disable=not console.is_terminal,
        )
        self._task = self._bar.add_task(
            printable(shorten(title, 30)), total=total, completed=done, standing=self._standing()
        )
        self._last_line_at = monotonic()
        self._faults: Counter[str] = Counter()

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def advanced(self, games: int) -> None:
        if not self._bar.disable:
            self._bar.update(self._task, completed=games, standing=self._standing())
        elif monotonic() - self._last_line_at > _PLAIN_LINE_SECONDS:
            self._last_line_at = monotonic()
            say(f"{games:,}{self._of_total}  {self._standing()}".rstrip())

    def forfeited(self, forfeit: Forfeit) -> None:
        self._faults[forfeit.bot] += 1
        if self._faults[forfeit.bot] <= _FAULTS_SHOWN:
            say(str(forfeit))
        elif self._faults[forfeit.bot] == _FAULTS_SHOWN + 1:
            say(f"Further faults by {forfeit.bot} are in the record.")

    def waiting_for(self, bots: list[str]) -> None:
        if bots:
            say(f"Waiting for {', '.join(bots)}")

    def bot_printed(self, bot: str, data: bytes) -> None:
        if self._show_logs:
            lines = data.decode(errors="replace").splitlines()
            say("\n".join(f"{bot} {line}" for line in lines))
