"""The folder in which the referee keeps what it makes for this user's bots."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from pathlib import Path


def cache_folder(name: str) -> Path:
    home = Path(os.path.expanduser("~"))  # noqa: PTH111
    default = home / ".cache" if os.access(home, os.W_OK) else ".referee"
    return Path(os.environ.get("XDG_CACHE_HOME") or default, "spades-referee", name).resolve()


def mark_as_output(file: Path) -> None:
    """Remember that a bot wrote the file, so that its log does not make it another version."""
    with suppress(OSError):
        _mark(file).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _mark(file).touch()


def is_output(file: Path) -> bool:
    """Whether a bot wrote the file, and nobody has written it since."""
    try:
        marked = _mark(file).stat().st_mtime_ns
        return not file.exists() or file.stat().st_mtime_ns <= marked
    except OSError:
        return False


def _mark(file: Path) -> Path:
    return cache_folder("outputs") / hashlib.sha256(os.fsencode(os.path.realpath(file))).hexdigest()
