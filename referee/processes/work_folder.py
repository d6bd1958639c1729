"""Temporary folders that are cleared away even if their process is killed."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_LOCK = "lock"


@contextmanager
def work_folder(prefix: str, parent: Path | None = None) -> Iterator[Path]:
    """A new folder, locked while in use. Those that killed processes left beside it are removed."""
    from filelock import lock_descriptor

    clear_abandoned(prefix, parent or Path(tempfile.gettempdir()))
    folder = Path(tempfile.mkdtemp(prefix=prefix, dir=parent)).resolve()
    try:
        with (folder / _LOCK).open("wb", buffering=0) as lock:
            lock_descriptor(lock.fileno())
            lock.write(b"1")
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def clear_abandoned(prefix: str, parent: Path) -> None:
    from filelock import lock_descriptor

    for old in parent.glob(f"{prefix}*"):
        with suppress(OSError):
            with (old / _LOCK).open("r+b") as lock:
                # An empty lock file is one whose owner has yet to take it.
                is_left = lock.read(1) and lock_descriptor(lock.fileno(), blocking=False)
            if is_left:
                shutil.rmtree(old)
