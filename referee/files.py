"""Asking about files, and writing one whole or not at all, as every file of a user's is."""

from __future__ import annotations

import errno
import os
import secrets
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

FULL_DISK = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

_DRAFT = ".referee-{}.part"
_STREAM_FOLDERS = (Path("/dev"), Path("/dev/fd"))


@contextmanager
def written_whole(path: Path) -> Iterator[BinaryIO]:
    """A draft that takes the place of `path` if the block succeeds, and is removed otherwise.

    The file keeps its mode and the links to it. Drafts that killed runs left in its folder go.
    """
    if is_stream(path):
        with path.open("wb") as stream:
            yield stream
        return
    target = real(path)
    is_there = target.exists()
    if is_there and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    with _drafted(target, 0o600 if is_there else 0o666, Path.replace) as (draft, file):
        if is_there:
            _copy_rights(target, draft)
        yield file


def write_new(path: Path, data: bytes) -> None:
    """Make a file that is whole from its first moment. Raises `FileExistsError` if it is there."""
    if os.path.lexists(path):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(path))
    with _drafted(path, 0o666, place_new) as (_, file):
        file.write(data)


def place_new(draft: Path, path: Path) -> None:
    """Give a finished draft a name that must be free. The draft may keep its own as well."""
    if sys.platform == "win32":  # Only there does a rename refuse to overwrite.
        draft.rename(path)
        return
    try:
        os.link(draft, path)
    except OSError:  # Some file systems have no links. Any other cause comes again.
        path.touch(0o600, exist_ok=False)
        draft.replace(path)


@contextmanager
def _drafted(
    target: Path, mode: int, place: Callable[[Path, Path], object]
) -> Iterator[tuple[Path, BinaryIO]]:
    remove_abandoned_drafts(target.parent)
    draft, file = _new_draft(target.parent, mode)
    try:
        with file:
            yield draft, file
            file.flush()
            sync_file(file.fileno())
            if sys.platform == "win32":  # There, an open file cannot be renamed.
                file.close()
            place(draft, target)
    finally:
        with suppress(OSError):
            draft.unlink()


def sync_file(descriptor: int) -> None:
    try:
        os.fsync(descriptor)
    except OSError as error:
        # EINVAL is from a file system that has no fsync.
        if error.errno != errno.EINVAL:
            raise


def is_stream(path: Path) -> bool:
    """Whether it is a pipe or a device, such as /dev/stdout, which has nothing to replace."""
    return path.exists() and (path.parent in _STREAM_FOLDERS or not path.is_file())


# Unlike Path's own methods, these never raise, not even for text too long to be a path.
def is_file(path: Path | str) -> bool:
    return os.path.isfile(path)  # noqa: PTH113


def is_folder(path: Path | str) -> bool:
    return os.path.isdir(path)  # noqa: PTH112


def exists(path: Path | str) -> bool:
    return os.path.exists(path)  # noqa: PTH110


def size_of(file: Path) -> int:
    return os.path.getsize(file) if is_file(file) else 0  # noqa: PTH202


def real(path: Path | str) -> Path:
    return Path(os.path.realpath(path))


def _new_draft(folder: Path, mode: int) -> tuple[Path, BinaryIO]:
    """It is locked while it is open, which tells it from a killed run's."""
    from filelock import lock_descriptor

    while True:
        draft = folder / _DRAFT.format(secrets.token_hex(8))
        file = open(draft, "xb", opener=partial(os.open, mode=mode))  # noqa: SIM115
        with suppress(OSError):  # Where locks do not work, nobody removes drafts either.
            lock_descriptor(file.fileno())
        if draft.exists():
            return draft, file
        file.close()  # Another run removed it before it was locked.


def remove_abandoned_drafts(folder: Path) -> None:
    from filelock import lock_descriptor

    for draft in folder.glob(_DRAFT.format("[0-9a-f]" * 16)):
        with suppress(OSError):
            if sys.platform == "win32":  # There, this fails while its writer has it open.
                draft.unlink()
                continue
            with draft.open("r+b") as file:
                if lock_descriptor(file.fileno(), blocking=False):
                    draft.unlink()


def _copy_rights(target: Path, draft: Path) -> None:
    if sys.platform != "win32":
        old = target.stat()
        for user in (-1, old.st_uid):  # Only root can keep another user's file theirs.
            with suppress(OSError):
                os.chown(draft, user, old.st_gid)
    with suppress(PermissionError):  # Some file systems have no modes.
        shutil.copymode(target, draft)
