"""The time control, and a stopwatch that leaves out the referee's own delays."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass
from types import TracebackType

from referee.processes.system import monotonic

_TICK_SECONDS = 0.005
_SLACK_SECONDS = 0.002
_PAUSE_SECONDS = 5.0


@dataclass(frozen=True)
class TimeControl:
    """Seconds for each reply, and each seat's reserve for a game."""

    move_time: float = 1.0
    time_bank: float = 5.0


class BotClock:
    """Wall time that stands still whenever the referee could not have heard a reply.

    The referee's known work runs inside `with clock:`. Anything else that holds up the event
    loop (a suspended process, a slow disk, a busy core) shows as a late tick.
    """

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._reading = 0.0
        self._read_at = monotonic()
        self._stops = 0
        self._ticked_at = self._read_at
        self._pauses = 0
        self._tick()

    def now(self) -> float:
        if self._stops:
            return self._reading
        return self._reading + min(monotonic() - self._read_at, _TICK_SECONDS + _SLACK_SECONDS)

    @property
    def pauses(self) -> int:
        """How often the referee has been away for so long that a bot may have given up on it."""
        return self._pauses + (monotonic() - self._ticked_at > _PAUSE_SECONDS)

    def close(self) -> None:
        self._timer.cancel()

    def __enter__(self) -> None:
        self._reading = self.now()
        self._stops += 1

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self._read_at = monotonic()
        self._stops -= 1

    def _tick(self) -> None:
        self._reading, self._pauses = self.now(), self.pauses
        self._read_at = self._ticked_at = monotonic()
        self._timer: asyncio.TimerHandle = self._loop.call_later(_TICK_SECONDS, self._tick)


def format_seconds(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"
