"""Copies of the programs that a command names: binaries, scripts, jars and what those load."""

from __future__ import annotations

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from referee.bots.snapshot.bootstrap import inside
from referee.bots.sources import MAX_SOURCE_FILES, is_file, is_folder
from referee.bots.spec import BotSpec
from referee.processes.system import BATCH_SUFFIXES, has_folder, is_program

MAX_COPIED_BYTES = 256 * 1024**2
JAVASCRIPT = (".js", ".mjs", ".cjs", ".ts", ".mts", ".cts")
JAVA = (".jar", ".class")
SCRIPTS = (".sh", ".bash", ".rb", ".pl", ".lua", ".php", ".jl", ".R", *BATCH_SUFFIXES)

_CLASS_PATH_FLAGS = ("-cp", "-classpath", "--class-path")
_MAX_LINKS_A_FOLDER = 2000


class Programs:
    """The copies stand in a tree like the real one, in which all else is a link to the real."""

    def __init__(self, bot: BotSpec, files: Collection[Path], tree: Path) -> None:
        self._bot, self._files, self._tree = bot, files, tree
        self.originals: set[Path] = set()
        before = ("", *bot.command)
        self.command = tuple(map(self._moved, before, bot.command))

    def copy(self) -> bool:
        """Whether the copies can be used. If not, the bot runs from its real files."""
        if sum(file.stat().st_size for file in self.originals) > MAX_COPIED_BYTES:
            return False
        for file in self.originals:
            self._place(file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(file, self._place(file))
            if os.access(file, os.X_OK) and not os.access(self._place(file), os.X_OK):
                return False  # The temporary folder's disk forbids programs.
        try:
            for folder in self._folders():
                for entry in _entries(folder):
                    if not self._place(entry).exists():
                        self._place(entry).symlink_to(entry, is_folder(entry))
                        self._place(entry).lstat()  # Wine only pretends to make links.
        except OSError:  # Windows lets few users make links.
            return False
        return True

    def hand_back(self) -> None:
        """Move what the bot has made beside its copy to where it meant it to be."""
        for folder in self._folders():
            for entry in _entries(self._place(folder)):
                real = folder / entry.name
                is_ours = entry.is_symlink() or real in self.originals
                if is_ours or (is_folder(entry) and any(real in f.parents for f in self.originals)):
                    continue
                if is_folder(entry):
                    shutil.copytree(entry, real, symlinks=True, dirs_exist_ok=True)
                else:
                    shutil.move(entry, real)

    def _folders(self) -> set[Path]:
        return {folder for file in self.originals for folder in file.parents[:-1]}

    def _place(self, path: Path) -> Path:
        return Path(inside(str(self._tree), str(path)))

    def _moved(self, before: str, word: str) -> str:
        if before in _CLASS_PATH_FLAGS:
            return os.pathsep.join(map(self._moved_classes, word.split(os.pathsep)))
        file = self._real(word)
        if not is_file(file) or file.suffix.lower() == ".py" or not (before or has_folder(word)):
            return word
        is_inside = file.is_relative_to(self._bot.root or Path.cwd())
        # An interpreter finds its library from its own place.
        is_interpreter = file.name.startswith(("python", "pypy")) or file.stem in ("node", "java")
        if is_interpreter or not (is_inside or file in self._files):
            return word
        family = next((kind for kind in (JAVASCRIPT, JAVA) if file.suffix in kind), ())
        is_run = not before or (not file.suffix and is_program(file))
        if not (family or is_run or file.suffix in (*SCRIPTS, ".java")):
            return word
        self.originals.add(file)
        if family:
            self.originals.update(known for known in self._files if known.suffix in family)
            self.originals.update(_files_under(file.parent, family))
        return str(self._place(file))

    def _moved_classes(self, word: str) -> str:
        path = self._real(word.removesuffix("*"))
        found = {path} if is_file(path) else set(_files_under(path, JAVA))
        self.originals |= found
        return str(self._place(path) / ("*" * word.endswith("*"))) if found else word

    def _real(self, word: str) -> Path:
        return Path(os.path.realpath(Path(self._bot.cwd or "", word)))


def _entries(folder: Path) -> list[Path]:
    with suppress(OSError):
        return list(islice(folder.iterdir(), _MAX_LINKS_A_FOLDER))
    return []


def _files_under(top: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
    for folder, folders, names in islice(os.walk(top), MAX_SOURCE_FILES):
        folders[:] = [name for name in folders if name != "node_modules" and name[0] != "."]
        files = (Path(folder, name) for name in names if name.endswith(suffixes))
        yield from filter(is_file, files)
