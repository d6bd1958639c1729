"""The inside of a job's process: it leaves its result in its folder, and ends with the server."""

from __future__ import annotations

import json
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TextIO

from referee.errors import InputError, RefereeError
from referee.files import written_whole
from referee.processes.system import APART
from referee.records.lines import RecordError

# What a job leaves in its folder: its details and then its result, or else why it cannot be done.
DETAILS, RESULT, REFUSAL = "details", "result.json", "refusal.txt"

Work = Callable[[Path, int, Path, Callable[[float], None]], dict[str, Any]]
"""Given the record, the side, the job's folder and a way to tell its progress, gives the result."""


def main(work: Work) -> None:
    # Its bots stay in this session, which has the low priority and no terminal to keep them from.
    APART.update(start_new_session=False, process_group=0)
    threading.Thread(target=_end_with_server, daemon=True).start()
    # Keep the pipe to ourselves: a stray print would corrupt it.
    pipe = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    record, side, folder = Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3])
    try:
        _do(work, record, side, folder, pipe)
    except (RefereeError, OSError) as error:  # The host's trouble, and no bug.
        sys.exit(str(error))


def _do(work: Work, record: Path, side: int, folder: Path, pipe: TextIO) -> None:
    try:
        result = work(record, side, folder, lambda share: print(share, file=pipe))
        name, text = RESULT, json.dumps(result, allow_nan=False)
    except (InputError, RecordError) as error:  # Another try would end the same way.
        name, text = REFUSAL, str(error)
    with written_whole(folder / name) as file:
        file.write(text.encode(errors="replace"))


def _end_with_server() -> None:
    os.read(0, 1)
    os._exit(1)
