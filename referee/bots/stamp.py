"""What a bot's folder remembers about its builds, in `.referee/`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import NamedTuple

from referee.files import written_whole

STATE_FOLDER = ".referee"
STAMP = f"{STATE_FOLDER}/build.json"
MAX_STAMP_BYTES = 64 * 1024 * 1024


class Stamp(NamedTuple):
    made: list[str]
    """Files that builds created. They are not sources."""
    rewritten: dict[str, list[str]]
    """Sources that a build changed (a lock file, say): their digests before and after."""


def read_stamp(folder: Path) -> Stamp:
    """The folder's stamp. A missing or damaged one reads as "never built"."""
    try:
        with (folder / STAMP).open("rb") as file:
            data = json.loads(file.read(MAX_STAMP_BYTES))
        rewritten = {name: [str(a), str(b)] for name, (a, b) in data["rewritten"].items()}
        return Stamp(list(map(str, data["made"])), rewritten)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return Stamp([], {})


def write_stamp(folder: Path, stamp: Stamp) -> None:
    with written_whole(folder / STAMP) as file:
        file.write(json.dumps(stamp._asdict(), indent=1).encode())
