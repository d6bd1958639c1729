"""Stopping cleanly on Ctrl-C and SIGTERM."""

from __future__ import annotations

import asyncio
import signal
from collections.abc import Callable, Coroutine
from types import FrameType

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Interrupted(KeyboardInterrupt):
    """A signal stopped the run. Every finished game is in the record."""

    def __init__(self, signal_number: int) -> None:
        self.exit_status = 128 + signal_number


def raise_on_stop_signals() -> None:
    def interrupt(number: int, _: FrameType | None) -> None:
        raise Interrupted(number)

    for number in STOP_SIGNALS:
        signal.signal(number, interrupt)


def ignore_stop_signals() -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)


def run_until_signalled(work: Callable[[], Coroutine[object, None, None]]) -> None:
    """A signal cancels the work once, lets it clean up, and then raises `Interrupted`."""
    received: list[int] = []

    async def supervise() -> None:
        task = asyncio.create_task(work())

        def interrupt(number: int) -> None:
            if not received:
                task.cancel()
            received.append(number)

        for number in STOP_SIGNALS:
            asyncio.get_running_loop().add_signal_handler(number, interrupt, number)
        await task

    try:
        asyncio.run(supervise())
    except asyncio.CancelledError:
        raise Interrupted(received[0]) from None
