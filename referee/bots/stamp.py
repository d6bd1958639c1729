"""What a bot's folder remembers about its last build, in `.referee/`."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

STATE_FOLDER = ".referee"
STAMP = f"{STATE_FOLDER}/build.json"
LOCK = f"{STATE_FOLDER}/build.lock"
MAX_STAMP_BYTES = 64 * 1024 * 1024


@dataclass(frozen=True)
class Stamp:
    # The sources that were built; empty unless the build succeeded.
    hash: str = ""
    # Files that builds created. They are not sources.
    made: list[str] = field(default_factory=list)
    # Paths that must still exist for the build to count.
    needed: list[str] = field(default_factory=list)
    # Sources that a build changed (a lock file, say): their digests before and after.
    rewritten: dict[str, list[str]] = field(default_factory=dict)
    # Only during a build: the digest of each source as the build found it.
    building: dict[str, str] = field(default_factory=dict)


def read_stamp(folder: Path) -> Stamp:
    """The folder's stamp. A missing or damaged one reads as "never built"."""
    try:
        with (folder / STAMP).open("rb") as file:
            data = json.loads(file.read(MAX_STAMP_BYTES))
        return Stamp(
            hash=str(data["hash"]),
            made=[str(name) for name in data["made"]],
            needed=[str(name) for name in data["needed"]],
            rewritten={name: [str(a), str(b)] for name, (a, b) in data["rewritten"].items()},
            building={name: str(digest) for name, digest in data["building"].items()},
        )
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return Stamp()


def write_stamp(folder: Path, stamp: Stamp) -> None:
    """Replace the stamp in one step. The caller holds the lock."""
    draft = folder / f"{STAMP}.new"
    draft.write_text(json.dumps(asdict(stamp), indent=1), encoding="utf-8")
    draft.replace(folder / STAMP)


def is_locked(folder: Path) -> bool:
    from filelock import lock_descriptor

    try:
        with (folder / LOCK).open("r+b") as file:
            return not lock_descriptor(file.fileno(), blocking=False)
    except OSError:
        return False
