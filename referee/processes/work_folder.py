"""Temporary folders that are cleared away even if their process is killed.

A folder's lock file is made first and removed last. Until something is written to that file, the
folder is empty and anybody may remove it, and its maker then begins again.
"""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_LOCK = "lock"


@contextmanager
def work_folder(prefix: str, parent: Path | None = None) -> Iterator[Path]:
    """A new folder, locked while in use. Those that killed processes left beside it are removed."""
    clear_abandoned(prefix, parent or Path(tempfile.gettempdir()))
    folder, lock = _new_folder(prefix, parent)
    try:
        with lock:
            lock.write(b"1")
            yield folder
    finally:
        _remove(folder)


def clear_abandoned(
    prefix: str, parent: Path, first: Callable[[Path], None] = lambda _: None
) -> None:
    """`first` is given each folder that may hold some work, before that is removed."""
    from filelock import lock_descriptor

    for old in parent.glob(f"{prefix}{'?' * 8}"):
        with suppress(OSError):
            old.rmdir()
        with suppress(OSError):
            with (old / _LOCK).open("r+b") as lock:
                if not lock_descriptor(lock.fileno(), blocking=False):
                    continue
                if not lock.read(1):
                    if [*old.iterdir()] == [old / _LOCK]:
                        (old / _LOCK).unlink()
                        old.rmdir()
                    continue
                first(old)
            _remove(old)


def _new_folder(prefix: str, parent: Path | None) -> tuple[Path, BinaryIO]:
    from filelock import lock_descriptor

    while True:
        folder = Path(tempfile.mkdtemp(prefix=prefix, dir=parent)).resolve()
        with suppress(FileNotFoundError):
            lock = (folder / _LOCK).open("wb", buffering=0)
            lock_descriptor(lock.fileno())
            if (folder / _LOCK).exists():
                return folder, lock
            lock.close()


def _remove(folder: Path) -> None:
    with suppress(OSError):
        for entry in set(folder.iterdir()) - {folder / _LOCK}:
            if entry.is_dir() and not entry.is_symlink():
                shutil.rmtree(entry, ignore_errors=True)
            else:
                entry.unlink()
    shutil.rmtree(folder, ignore_errors=True)
