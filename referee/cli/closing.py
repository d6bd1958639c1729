"""What a long command prints at its end: the summary, and commands to paste."""

from __future__ import annotations

import shlex
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from referee.errors import RefereeError
from referee.reports.progress import discard


def print_or_explain(record: Path, summarise: Callable[[], None]) -> None:
    try:
        summarise()
        sys.stdout.flush()
    except OSError as error:
        discard(sys.stdout)
        if isinstance(error, BrokenPipeError):
            raise
        raise RefereeError(
            f"cannot print the summary: {error.strerror}; the games are in {record}"
        ) from None


def command_to_paste(command: str, arguments: Sequence[str], flags: Sequence[str]) -> str:
    dashed = any(argument.startswith("-") for argument in arguments)
    words = [*flags, "--", *arguments] if dashed else [*arguments, *flags]
    return shlex.join([*_program_words(), command, *words])


def _program_words() -> list[str]:
    """The referee as it was started, since it need not be on PATH."""
    script = Path(sys.argv[0])
    if script.name == "__main__.py":
        return [sys.executable, "-m", "referee"]
    on_path = shutil.which(script.name)
    return [
        script.name if on_path and script.exists() and script.samefile(on_path) else sys.argv[0]
    ]
