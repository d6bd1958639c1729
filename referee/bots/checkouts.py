"""The cache of checked-out commits, in which their bots are built and run."""

from __future__ import annotations

import hashlib
import itertools
import json
import os
import shutil
import weakref
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from referee.bots.git import Gap, export
from referee.bots.sources import exists
from referee.bots.spec import BotSpec, Revision, quoted
from referee.errors import InputError, RefereeError
from referee.processes.system import hold_folder, is_held

MAX_CHECKOUTS = 20
MAX_CACHE_BYTES = 10 * 1024**3

# Written last, so a checkout without it was cut short.
_NOTES = "checkout.json"

Reader = Callable[[Path, list[Gap]], BotSpec]
"""Gives the bot in a checkout, from the top of its tree and what that lacks."""


def cache_folder() -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(home, "spades-referee", "revisions").resolve()


def checked_out(repository: Path, commit: str, name: str, read: Reader) -> BotSpec:
    """The bot at the path `name` in the commit. Its checkout is safe while the spec lives."""
    from filelock import lock_descriptor

    cache = cache_folder()
    key = f"{commit}-{hashlib.sha256(os.fsencode(name)).hexdigest()[:8]}"
    try:
        cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (cache / "lock").open("ab") as lock:
            lock_descriptor(lock.fileno())
            # Another run may still be playing in a checkout that its bot has written to.
            for number in itertools.count(1):
                entry = cache / f"{key}-{number}"
                if (bot := _intact(entry, read)) or _remove(entry):
                    break
            if bot is None:
                _trim(cache)
                bot = _create(entry, repository, commit, read)
            os.utime(entry)
            revision = Revision(commit, bot.name)
            weakref.finalize(revision, os.close, hold_folder(entry))
    except OSError as error:
        raise RefereeError(
            f"cannot keep a checkout in {quoted(str(cache))}: {error.strerror}; "
            "make room there, or set XDG_CACHE_HOME to another folder"
        ) from None
    return replace(bot, revision=revision)


def _intact(entry: Path, read: Reader) -> BotSpec | None:
    """The bot, if it is as it was checked out and no missing part has arrived since."""
    try:
        notes = json.loads((entry / _NOTES).read_bytes())
        gaps = [Gap(*gap) for gap in notes["gaps"]]
        if any(exists(gap.awaited) for gap in gaps):
            return None
        bot = read(entry / notes["top"], gaps)
        return bot if bot.hash == notes["hash"] else None
    except (OSError, ValueError, LookupError, TypeError, InputError):
        return None


def _create(entry: Path, repository: Path, commit: str, read: Reader) -> BotSpec:
    # Some builds name their output after the folder.
    top = entry / "tree" / repository.name
    try:
        gaps = list(export(repository, commit, top))
        bot = read(top, gaps)
        notes = {"top": str(top.relative_to(entry)), "hash": bot.hash, "gaps": gaps}
        (entry / _NOTES).write_text(json.dumps(notes), encoding="utf-8")
    except BaseException:
        shutil.rmtree(entry, ignore_errors=True)
        raise
    return bot


def _remove(entry: Path) -> bool:
    """Whether the checkout is gone. One that a run is using stays."""
    if not exists(entry):
        return True
    if is_held(entry):
        return False
    (entry / _NOTES).unlink(missing_ok=True)
    shutil.rmtree(entry, ignore_errors=True)
    return not exists(entry)


def _trim(cache: Path) -> None:
    """Make room for one more checkout, at the cost of those unused for longest."""
    entries = sorted(filter(Path.is_dir, cache.iterdir()), key=lambda each: -each.stat().st_mtime)
    size = 0
    for count, entry in enumerate(entries, start=1):
        size += sum(_size(Path(top, name)) for top, _, names in os.walk(entry) for name in names)
        if count >= MAX_CHECKOUTS or size > MAX_CACHE_BYTES:
            _remove(entry)


def _size(file: Path) -> int:
    try:
        return file.lstat().st_size
    except OSError:  # A running build has removed it.
        return 0
