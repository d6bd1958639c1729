"""The `referee` command. Nothing slow is imported until Ctrl-C can be handled."""

from __future__ import annotations

import signal
import sys


def main() -> None:
    interruptions = []

    def interrupt(number: int, _: object) -> None:
        interruptions.append(number)
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    try:
        _run()
    except (KeyboardInterrupt, Exception) as error:
        # A library that is interrupted while it loads may raise an error of its own.
        if interruptions or isinstance(error, KeyboardInterrupt):
            sys.exit(130)
        raise


def _run() -> None:
    from referee.processes.machine import relax_garbage_collector, shortage

    relax_garbage_collector()  # First, or it would walk the modules again and again as they load.
    from referee.cli.app import app
    from referee.errors import RefereeError
    from referee.text import discard, say

    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="referee")
    except RefereeError as error:
        say(f"error: {error}")
        sys.exit(error.exit_status)
    except BrokenPipeError:
        # The reader has left, as `head` does. Keep Python from flushing into the pipe again.
        discard(sys.stdout)
        sys.exit(1)
    except OSError as error:
        if not (problem := shortage(error)):
            raise
        say(f"error: {problem}")
        sys.exit(1)
