"""Where things are in a ladder's folder. Later releases must go on finding them here."""

from __future__ import annotations

import os
from pathlib import Path

_MATCHES_PER_FOLDER = 1000


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root.absolute()
        self.settings = self.root / "ladder.toml"
        self.database = self.root / "ladder.db"
        self.lock = self.root / "serve.lock"
        """Held with `flock` by the running server."""
        self.scratch = self.root / "scratch"
        """Work in progress, moved into place when it is whole. The server empties it at start."""

    def source(self, version: int) -> Path:
        """The upload, unpacked, with a `bot.toml` at its top."""
        return self.root / "versions" / str(version) / "source"

    def check_log(self, version: int) -> Path:
        """The output of its build and its check. For its owner only."""
        return self.root / "versions" / str(version) / "check.log"

    def built(self, version: int) -> Path:
        """A copy of the source after its build. It is made again when it is missing."""
        return self.root / "built" / str(version)

    def match(self, match: int) -> Path:
        return self.root / "matches" / str(match // _MATCHES_PER_FOLDER) / str(match)

    def record(self, match: int) -> Path:
        return self.match(match) / "record.jsonl.gz"

    def match_log(self, match: int, version: int) -> Path:
        """A version's output in a match. For its owner only."""
        return self.match(match) / f"{version}.log"

    def job_file(self, match: int, job: int) -> Path:
        """What a job found, in full."""
        return self.match(match) / f"job-{job}.json.gz"


def sync(path: Path) -> None:
    """Return once a file, or a folder's list of names, is on disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
