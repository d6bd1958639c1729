"""Run by the referee as `python -m spades_sdk.stdio OFFERS IDS COMMAND...`, with yes or no."""

from __future__ import annotations

import os
import signal
import sys
from contextlib import suppress
from typing import Any

from spades_sdk import Bot, View
from spades_sdk.instances import Instances
from spades_sdk.launch import dial
from spades_sdk.stdio.adapter import Adapter
from spades_sdk.stdio.ids import Batches, IdAdapter
from spades_sdk.stdio.program import ExitedError


def main(offers: str, ids: str, *command: str) -> None:
    adapter: Adapter
    try:
        if ids == "yes":
            adapter = Batches.adapter = IdAdapter(command)
        else:
            adapter = Adapter(command)
    except OSError as error:
        raise SystemExit(f"could not be started: {command[0]}: {error.strerror}") from None

    def decide(_: Bot, view: View) -> Any:
        return adapter.decide(view)

    kinds = ("bid", "play", "blind_nil") if offers == "yes" else ("bid", "play")
    if not adapter.program.has_exited:
        with suppress(ExitedError):
            bot_class = type("StdioBot", (Bot,), dict.fromkeys(kinds, decide))
            dial(bot_class, Batches if ids == "yes" else Instances)
    _exit_as(adapter.program.wait())


def _exit_as(status: int) -> None:
    """End as the program did, so that the referee reports its status or its signal."""
    if status < 0:
        with suppress(OSError):
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    # Windows reports a crash as an unsigned number, and takes a signed one.
    os._exit(status - 2**32 if status >= 2**31 else status)


if __name__ == "__main__":
    main(*sys.argv[1:])
