"""Putting a page on disk whole, and never in the place of something else."""

from __future__ import annotations

import tempfile
from pathlib import Path

from referee.errors import InputError, RefereeError
from referee.files import written_whole


def check_page_path(path: Path, record: Path) -> None:
    """Before the record is read. An earlier page is replaced, but no other file is."""
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
        elif record.exists() and path.samefile(record):
            raise InputError(f"--html {path} is the record itself; choose another name")
        elif not path.is_file():
            raise InputError(f"--html {path} is a folder or a device; name a file")
        else:
            with path.open("rb") as file:
                start = file.read(100).lower()
            is_named_page = path.suffix.lower() in (".html", ".htm") and b'"format"' not in start
            if start and not is_named_page and not start.startswith(b"<!doctype html"):
                raise InputError(f"--html {path} holds something else; choose another name")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}; choose another --html") from None


def save_page(page: str, path: Path | None) -> Path:
    """Write to `path`, or else to a new temporary file. Returns where the page is."""
    try:
        path = path or Path(tempfile.mkdtemp(prefix="spades-replay-"), "replay.html")
        with written_whole(path) as file:
            file.write(page.encode())
    except OSError as error:
        raise RefereeError(
            f"cannot write {path or 'a temporary file'}: {error.strerror}; choose another --html"
        ) from None
    return path
