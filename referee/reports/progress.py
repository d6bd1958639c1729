"""Progress and messages on standard error."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from time import monotonic

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

from referee.game.schedule import MAX_GAMES
from referee.seats.listener import Listener
from referee.text import printable, say, shorten

_FAULTS_SHOWN = 3
_PLAIN_LINE_SECONDS = 10


class ProgressDisplay(Listener):
    """A bar on a terminal, and an occasional line anywhere else."""

    def __init__(self, show_logs: bool = False) -> None:
        self._show_logs = show_logs
        self._faults: Counter[str] = Counter()

    def say(self, message: str) -> None:
        say(message)

    @contextmanager
    def playing(
        self, title: str, done: int, total: int, standing: Callable[[], str], unit: str = "games"
    ) -> Iterator[None]:
        console = Console(stderr=True, soft_wrap=True)
        cap = None if total == MAX_GAMES else total  # An SPRT need not have one.
        self._standing, self._last_line_at = standing, monotonic()
        self._began, self._done_before, self._cap = monotonic(), done, cap
        self._of_total = f"/{cap:,} {unit}" if cap else f" {unit}"
        self._bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(bar_width=20),
            TextColumn("{task.completed:,}" + self._of_total),
            TextColumn("{task.fields[standing]}", markup=False),
            TimeRemainingColumn() if cap else TimeElapsedColumn(),
            console=console,
            transient=True,
            refresh_per_second=5,
            redirect_stdout=False,
            disable=not console.is_terminal,
        )
        self._task = self._bar.add_task(
            printable(shorten(title, 30)), total=cap, completed=done, standing=standing()
        )
        with nullcontext() if self._bar.disable else self._bar:
            yield

    def advanced(self, games: int) -> None:
        if not self._bar.disable:
            self._bar.update(self._task, completed=games, standing=self._standing())
        elif monotonic() - self._last_line_at > _PLAIN_LINE_SECONDS:
            self._last_line_at = monotonic()
            parts = (f"{games:,}{self._of_total}", self._standing(), self._time_left(games))
            say("  ".join(filter(None, parts)))

    def _time_left(self, games: int) -> str:
        if not self._cap or games <= self._done_before:
            return ""
        minutes = (
            (self._cap - games) / (games - self._done_before) * (monotonic() - self._began) / 60
        )
        return f"about {minutes:,.0f} min left" if minutes >= 1 else ""

    def forfeited(self, bot: str, description: str) -> None:
        self._faults[bot] += 1
        if self._faults[bot] <= _FAULTS_SHOWN:
            say(description)
        elif self._faults[bot] == _FAULTS_SHOWN + 1:
            say(f"Further faults by {bot} are in the record.")

    def waiting_for(self, bots: list[str]) -> None:
        if bots:
            say(f"Waiting for {', '.join(bots)}")

    def bot_printed(self, bot: str, data: bytes) -> None:
        if self._show_logs:
            lines = data.decode(errors="replace").splitlines()
            say(
                "\n".join(
                    line if line.startswith(f"[{bot}] ") else f"{bot} {line}" for line in lines
                )
            )
