"""A bot's data: the files besides its sources that its command, its options or its code name."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import gettempdir

from referee.bots.cache import is_output
from referee.bots.copies.observer import signature
from referee.bots.environment.requirements import local_files
from referee.bots.sources import (
    CODE,
    INSTALLED,
    INTERPRETER,
    MAX_PARSED_BYTES,
    MAX_SOURCE_FILES,
    digest_file,
    imported_files,
    is_never_source,
    walk,
    within_limits,
)
from referee.bots.spec import BotSpec
from referee.errors import InputError
from referee.files import is_file, is_folder, real

MAX_COPIED_BYTES = 256 * 1024**2

# A small file may be settings that name a model. A large one is no list of names.
_MAX_SETTINGS_BYTES = 16 * 1024
_QUOTED = re.compile(r"""(?<=["'])[^"'\n\0]{1,255}(?=["'])""")
_BARE = re.compile(r"[\w.][\w./-]{0,254}")
_UPWARD = re.compile(r"\.\./[\w./-]{1,252}")


def with_data(bot: BotSpec) -> BotSpec:
    """The bot with the digests of its data. What is ignored in a bot's folder is no part of it."""
    if not bot.is_editable:
        return bot
    files = {file for file in named_files(bot) if not (bot.cwd and file.is_relative_to(bot.cwd))}
    with suppress(InputError):  # Installing them says what is wrong.
        needed = local_files(bot.home, bot.requirements) if bot.requirements else []
        files.update(file for file in needed if not file.is_relative_to(bot.home))
    data = {bot.name_of(file): digest_data(file) for file in files if not is_output(file)}
    return replace(bot, data={name: data[name] for name in sorted(data) if data[name]})


def digest_data(file: Path) -> str:
    """A short digest, or nothing for an empty file. A very large one goes by its size and time."""
    with suppress(OSError):
        if (size := file.stat().st_size) > MAX_COPIED_BYTES:
            return hashlib.sha256(signature(str(file)).encode()).hexdigest()[:16]
        if size:
            return digest_file(file)[:16]
    return ""


def named_files(bot: BotSpec) -> set[Path]:
    """The files that the bot names, and those that these name in turn. Sources are left out."""
    search = _FileFinder(bot)
    commands = (each[bool(Path(each[0]).anchor) :] for each in (bot.command, bot.build) if each)
    given = [*(word for words in commands for word in words), *bot.options.values()]
    parts = {x.rstrip("*") for word in given for x in (word, *re.split(f"[={os.pathsep}]", word))}
    parts |= {x for word in given for x in _UPWARD.findall(word)}
    sources = {bot.home / name for name in bot.files}
    pending = {*sources, *search.find(bot.working_folder, parts, ".py", is_given=True)}
    found = set(pending)
    while pending and len(found) < len(sources) + MAX_SOURCE_FILES:
        pending = {named for file in pending for named in search.named_by(file)} - found
        found |= pending
    return found - sources


class _FileFinder:
    def __init__(self, bot: BotSpec) -> None:
        self._bot, self._start = bot, bot.working_folder
        self._entries = cache(_entries)
        paths = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        folders = (bot.at_revision(real(self._start / path)) for path in paths)
        self._libraries = [folder for folder in folders if not _is_installed(folder)]

    def named_by(self, file: Path) -> Iterator[Path]:
        if words := words_in(file):
            for folder in {file.parent, self._start}:
                yield from self.find(folder, words, file.suffix)
        if file.suffix == ".py":
            is_followed = file.is_relative_to(self._bot.home) and self._bot.cwd
            for folder in [*self._libraries, *([] if is_followed else [file.parent])]:
                yield from imported_files(folder, file)

    def find(
        self, folder: Path, words: set[str], suffix: str, is_given: bool = False
    ) -> Iterator[Path]:
        """A module is named without its `suffix`. A folder counts whole if it is plainly meant."""
        for word in {x + end for x in words if x and "\0" not in x for end in ("", suffix)}:
            top = re.split(r"[/\\]", word.removeprefix("./"), maxsplit=1)[0]
            if not (is_given or top == ".." or top in self._entries(folder)):
                continue
            path = Path(os.path.normpath(folder / word))
            if not INSTALLED.isdisjoint(path.parts) or is_never_source(path.name, path):
                continue
            if is_file(path):
                is_record = path.suffix == ".jsonl"
                yield from () if is_record or INTERPRETER.fullmatch(path.name) else [path]
            elif not is_folder(path) or self._bot.lies_in(path) or str(path) == gettempdir():
                continue
            elif is_given or top == "..":
                with suppress(InputError, OSError):  # Too much to be data: a home folder, say.
                    yield from (path / name for name in within_limits(path, walk(path)))
            elif folder in path.parents:
                yield from self.find(path, {x for x in words if ".." not in x}, suffix)


def words_in(file: Path) -> set[str]:
    """What may be paths in a file."""
    with suppress(OSError):
        is_code = CODE.fullmatch(file.name) or not file.suffix
        limit = MAX_PARSED_BYTES if is_code else _MAX_SETTINGS_BYTES
        if file.suffix != ".md" and file.stat().st_size <= limit:
            text = file.read_text("utf-8", "replace")
            patterns = (_QUOTED,) if file.suffix == ".py" else (_QUOTED, _BARE, _UPWARD)
            return {word for pattern in patterns for word in pattern.findall(text)}
    return set()


def _is_installed(folder: Path) -> bool:
    """Some editors put Python's own library on PYTHONPATH, with the folders of its packages."""
    is_pythons = is_file(folder / "os.py") or is_file(folder.parent / "os.py")
    return is_pythons or any(folder.glob("*.dist-info"))


def _entries(folder: Path) -> set[str]:
    return {entry.name for entry in folder.glob("*")}
