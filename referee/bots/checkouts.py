"""The cache of checked-out commits, in which their bots are built."""

from __future__ import annotations

import itertools
import json
import os
import shutil
import weakref
from contextlib import suppress
from pathlib import Path

from referee.bots.cache import cache_folder
from referee.bots.spec import Revision
from referee.errors import RefereeError
from referee.files import exists, size_of
from referee.git import Gap, check_out
from referee.processes.system import hold_folder, is_held
from referee.text import quoted

MAX_CHECKOUTS = 20
MAX_CACHE_BYTES = 10 * 1024**3

# Written last, so a checkout without it was cut short.
_GAPS = "gaps.json"


def checked_out(repository: Path, commit: str) -> tuple[Revision, list[Gap]]:
    """The commit's checkout, which is safe while the revision lives, and what it lacks."""
    from filelock import lock_descriptor

    cache = cache_folder("revisions")
    try:
        cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (cache / "lock").open("ab") as lock:
            lock_descriptor(lock.fileno())
            # Another run may still be using a checkout that is out of date.
            entries = (cache / f"{commit}-{number}" for number in itertools.count(1))
            entry = next(x for x in entries if _is_current(x / repository.name) or _remove(x))
            # Some builds name their output after the folder.
            revision = Revision(commit, repository, entry / repository.name)
            if not exists(entry):
                _trim(cache)
                gaps = check_out(repository, commit, revision.checkout)
                (entry / _GAPS).write_text(json.dumps(gaps), encoding="ascii")
            os.utime(entry)
            weakref.finalize(revision, os.close, hold_folder(entry))
            return revision, _gaps_of(entry)
    except OSError as error:
        raise RefereeError(
            f"cannot keep a checkout in {quoted(str(cache))}: {error.strerror}; "
            "make room there, or set XDG_CACHE_HOME to another folder"
        ) from None


def _gaps_of(entry: Path) -> list[Gap]:
    return [Gap(*gap) for gap in json.loads((entry / _GAPS).read_bytes())]


def _is_current(checkout: Path) -> bool:
    """Whether it is whole, and no missing part has arrived since."""
    with suppress(OSError, ValueError):
        return exists(checkout) and not any(exists(x.awaited) for x in _gaps_of(checkout.parent))
    return False


def _remove(entry: Path) -> bool:
    """Whether the checkout is gone. One that a run is using stays."""
    if exists(entry) and not is_held(entry):
        (entry / _GAPS).unlink(missing_ok=True)
        shutil.rmtree(entry, ignore_errors=True)
    return not exists(entry)


def _trim(cache: Path) -> None:
    """Make room for one more checkout, at the cost of those unused for longest."""
    entries = sorted(filter(Path.is_dir, cache.iterdir()), key=lambda each: -each.stat().st_mtime)
    size = 0
    for count, entry in enumerate(entries, start=1):
        size += sum(size_of(Path(top, name)) for top, _, names in os.walk(entry) for name in names)
        if count >= MAX_CHECKOUTS or size > MAX_CACHE_BYTES:
            _remove(entry)
