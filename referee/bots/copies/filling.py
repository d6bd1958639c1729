"""Putting a bot's files into a mirror, and making sure that they are the ones that were hashed."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from referee.bots.copies.mirror import Mirror
from referee.bots.data import MAX_COPIED_BYTES, digest_data, named_files
from referee.bots.sources import digest_file, is_as_hashed, is_never_source
from referee.bots.spec import BotSpec, changed_at_start
from referee.bots.stamp import read_stamp
from referee.files import is_file, real, size_of

# For the rest of a bot's folder: what it ignores, and its build's output folder.
_MAX_REST_BYTES = 64 * 1024**2
_MAX_FILES_A_FOLDER = 1000
# Nothing was hashed before this, even by a file system's coarse clock.
_LOADED = time.time() - 5


def fill(mirror: Mirror, bot: BotSpec) -> tuple[set[Path], set[Path]]:
    """Returns the files that its hash stands for, and those that it names but are too large."""
    made = (bot.home / name for name in read_stamp(bot.home).made) if bot.cwd else ()
    own = [*(bot.home / name for name in bot.files), *filter(is_file, made)]
    mirror.add_folder(bot.working_folder)
    for file in own:
        mirror.copy(file)
    _copy_within(
        mirror, list(_uncopied_groups(mirror, bot.cwd)) if bot.cwd else [], _MAX_REST_BYTES
    )
    named = sorted(named_files(bot), key=size_of)
    _copy_within(mirror, ([file] for file in named), MAX_COPIED_BYTES)
    for name in (*bot.digests, *bot.data):
        if not _is_as_hashed(mirror, bot, name):
            raise changed_at_start(bot, name)
    own += (bot.home / name for name in bot.data)
    own += (
        Path(file) for file in mirror.copied if file.startswith(f"{bot.home / 'target'}{os.sep}")
    )
    return set(map(real, own)), {
        file for file in map(real, named) if str(file) not in mirror.copied
    }


def _uncopied_groups(mirror: Mirror, home: Path) -> Iterator[list[Path]]:
    """The files of each entry of the folder that is not yet in the mirror, the build's first."""
    entries = {x for y in mirror.folders if y.is_relative_to(home) for x in y.glob("*")}
    for entry in sorted(entries - mirror.folders, key=lambda x: (x.name != "target", x)):
        is_litter = is_never_source(entry.name, entry) or is_file(entry / "pyvenv.cfg")
        if entry.name == "target" or not is_litter:
            inside = (Path(top, name) for top, _, names in os.walk(entry) for name in names)
            files = list(filter(is_file, islice(inside, _MAX_FILES_A_FOLDER)))
            if len(files) < _MAX_FILES_A_FOLDER:
                yield [entry] if is_file(entry) else files


def _copy_within(mirror: Mirror, groups: Iterable[list[Path]], room: int) -> None:
    for files in groups:
        size = sum(size_of(file) for file in files if str(real(file)) not in mirror.copied)
        if size <= room:
            room -= size
            for file in files:
                with suppress(FileNotFoundError, PermissionError):
                    mirror.copy(file)


def _is_as_hashed(mirror: Mirror, bot: BotSpec, name: str) -> bool:
    file = real(bot.home / name)
    with suppress(OSError):
        if max(file.stat().st_ctime, file.stat().st_mtime) < _LOADED:
            return True
    if str(file) in mirror.copied:
        return is_as_hashed(bot, name, digest_file(mirror.place(file)))
    return digest_data(file) == bot.data[name]
