"""A bot's files as one archive, named by its content, and the bot as it runs from a copy."""

from __future__ import annotations

import asyncio
import hashlib
import os
import shutil
import tempfile
import weakref
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from referee.bots.data import MAX_COPIED_BYTES
from referee.bots.sources import digest_file, is_as_hashed
from referee.bots.spec import BUILT_INS, PYTHON, BotSpec, changed_at_start
from referee.errors import RefereeError
from referee.text import quoted

CHUNK_BYTES = 4 * 1024**2

_KEPT_BUNDLES = 128
# Stands for the worker's copy of the bot. No real argument can hold a NUL.
_COPY = "\0"


class Bundle:
    """An archive in a nameless file. The same names, modes and contents give the same `key`."""

    def __init__(self, bot: BotSpec) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        with zipfile.ZipFile(self._file, "w") as archive:
            archive.comment = bot.build_id.encode()
            for name in (*bot.files, *filter(partial(_is_shipped, bot), bot.data)):
                entry = zipfile.ZipInfo(name)
                entry.external_attr = ((bot.home / name).stat().st_mode & 0o777) << 16
                shipped = hashlib.sha256()
                with (bot.home / name).open("rb") as source, archive.open(entry, "w") as target:
                    while chunk := source.read(CHUNK_BYTES):
                        target.write(chunk)
                        shipped.update(chunk)
                if not is_as_hashed(bot, name, shipped.hexdigest()):
                    raise changed_at_start(bot, name)
        self._file.seek(0)
        self.key = hashlib.file_digest(self._file, "sha256").hexdigest()

    def chunks(self) -> Iterator[bytes]:
        for offset in range(0, self._file.seek(0, os.SEEK_END), CHUNK_BYTES):
            self._file.seek(offset)  # It may be on its way to several workers.
            yield self._file.read(CHUNK_BYTES)


class Bundles:
    """The bundles of the bots that played last."""

    def __init__(self) -> None:
        self._by_hash: dict[str, Bundle] = {}
        self._packing = asyncio.Lock()

    async def of(self, bot: BotSpec) -> Bundle:
        async with self._packing:
            key = bot.version + bot.build_id
            bundle = self._by_hash.pop(key, None) or await _pack(bot)
            self._by_hash[key] = bundle
            if len(self._by_hash) > _KEPT_BUNDLES:
                del self._by_hash[next(iter(self._by_hash))]
            return bundle


def _is_shipped(bot: BotSpec, name: str) -> bool:
    return not name.startswith("../") and (bot.home / name).stat().st_size <= MAX_COPIED_BYTES


async def _pack(bot: BotSpec) -> Bundle:
    try:
        return await asyncio.to_thread(Bundle, bot)
    except OSError as error:
        where = quoted(str(error.filename or tempfile.gettempdir()))
        raise RefereeError(f"cannot pack {bot.name}: {where}: {error.strerror}") from None
    except UnicodeError:
        raise RefereeError(
            f"cannot pack {bot.name}: the name of one of its files is not UTF-8; rename it"
        ) from None


def unpack(archive: Path, folder: Path) -> None:
    """Turn the archive into the folder, which is named by its key and appears whole or never."""
    draft = archive.with_suffix(".files")
    try:
        if digest_file(archive) != folder.name:
            raise RefereeError("a bot's files were damaged on their way; try again")
        draft.mkdir()
        with zipfile.ZipFile(archive) as entries:
            for entry in entries.infolist():
                Path(entries.extract(entry, draft)).chmod(entry.external_attr >> 16 & 0o777)
        draft.rename(folder)
    except OSError:
        if not folder.is_dir():  # Another referee may have sent the same bot meanwhile.
            raise
    finally:
        archive.unlink(missing_ok=True)
        shutil.rmtree(draft, ignore_errors=True)


def portable(bot: BotSpec) -> BotSpec:
    """The bot without its paths on this machine. `placed` gives it new ones."""
    command = bot.command
    if any(command == (PYTHON, "-P", "-m", module) for module in BUILT_INS.values()):
        # Without -P, Python prefers the copy to the worker's own built-in.
        command = (PYTHON, *command[2:])
    elif bot.cwd is None:
        program, *arguments = command
        # Without a slash, the program is looked for on PATH, even if a file has its name.
        program = _portable_word(program, bot) if "/" in program else program
        command = (program, *(_portable_word(word, bot) for word in arguments))
    return replace(bot, command=command, cwd=None, root=None, digests={})


def _portable_word(word: str, bot: BotSpec) -> str:
    """A word is a file's path, or FLAG=PATH, or neither."""
    if bot.root:
        for path in (word, word.partition("=")[2]):
            file = Path(os.path.realpath(path))
            if file.is_relative_to(bot.root):
                name = file.relative_to(bot.root).as_posix()
                if name in bot.files:
                    return f"{word.removesuffix(path)}{_COPY}/{name}"
    return word


def placed(bot: BotSpec, folder: Path) -> BotSpec:
    command = tuple(word.replace(_COPY, str(folder)) for word in bot.command)
    return replace(bot, command=command, cwd=folder, root=folder)
