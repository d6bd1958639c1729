"""The temporary folder that holds one run's snapshots."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX = "referee-snapshot-"
_LOCK = "lock"


@contextmanager
def snapshot_folder() -> Iterator[Path]:
    """A new folder, locked while in use. Those that killed runs left behind are removed."""
    from filelock import lock_descriptor

    for old in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):
            with (old / _LOCK).open("r+b") as lock:
                # An empty lock file is one whose owner has yet to take it.
                is_left = lock.read(1) and lock_descriptor(lock.fileno(), blocking=False)
            if is_left:
                shutil.rmtree(old)
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX)).resolve()
    try:
        with (folder / _LOCK).open("wb", buffering=0) as lock:
            lock_descriptor(lock.fileno())
            lock.write(b"1")
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
