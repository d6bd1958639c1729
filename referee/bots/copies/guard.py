"""How to start a bot's copy, and whether all that it has loaded is still one version."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from referee.bots.copies import observer
from referee.bots.copies.filling import fill
from referee.bots.copies.mirror import Mirror
from referee.bots.copies.observer import IMPORTED, WRITTEN, signature
from referee.bots.data import digest_data
from referee.bots.spec import PYTHON, BotSpec
from referee.errors import InputError, RefereeError
from referee.files import real
from referee.text import quoted


class Copy:
    """A built bot in a mirror. Making one copies its files."""

    def __init__(self, bot: BotSpec, mirror: Mirror, label: str) -> None:
        self._bot, self._mirror, self._label = bot, mirror, label
        self._own, too_large = fill(mirror, bot)
        self._seen = {file: signature(str(file)) for file in too_large}
        """How each file that may change was when the bot first found it."""
        self._watched = set(self._seen)
        """Those that it may read at any time. A process imports a module only once."""
        self._written: set[Path] = set()
        self._loaded: dict[Path, tuple[str, str]] = {}
        self._journal_end = 0
        # A script that names no data may as well have the user's own folder, and write there.
        is_script = bot.command[0] == PYTHON and Path(bot.command[-1]).is_absolute()
        is_plain = is_script and len(bot.command) == 2 and not (bot.cwd or bot.data or bot.revision)
        self.cwd = bot.working_folder if is_plain else mirror.place(bot.working_folder)
        (mirror.folder / label).mkdir()
        shutil.copyfile(observer.__file__, mirror.folder / label / "sitecustomize.py")

    def placed(self, word: str) -> str:
        """A word of the command, or an option's value, with its full paths leading to the copy."""
        whole = self._placed_path(word)
        parts = re.split(f"([={os.pathsep}])", word)
        return whole if whole != word else "".join(map(self._placed_path, parts))

    def environment(self, variables: Mapping[str, str]) -> dict[str, str]:
        """The variables, with search paths such as PYTHONPATH leading to the copy."""

        def entry(path: str) -> str:
            own = self._bot.at_revision(real(path)) if Path(path).is_absolute() else None
            is_elsewhere = own and (own in self._mirror.folders or own != real(path))
            return str(self._mirror.place(own)) if own and is_elsewhere else path

        moved = {
            key: os.pathsep.join(map(entry, value.split(os.pathsep)))
            for key, value in variables.items()
            if key.endswith("PATH")
        }
        paths = (str(self._mirror.folder / self._label), moved.get("PYTHONPATH"))
        moved |= {"PYTHONPATH": os.pathsep.join(filter(None, paths)), "PWD": str(self.cwd)}
        return {**variables, **moved}

    def check(self) -> dict[str, str]:
        """Raises if another version may have played.

        Returns the digest of each file that it has read besides its own: empty, if a bot wrote it.
        """
        entries, self._journal_end = self._mirror.journal(self._journal_end)
        self._written.update(Path(path) for _, use, _, path in entries if use == WRITTEN)
        for label, use, was, path in entries:
            if label == self._label and Path(path) not in self._written:
                self._note(Path(path), use, was)
        for file in self._watched - self._written:
            self._require_unchanged(file, signature(str(file)))
        return {
            name: "" if file in self._written else digest
            for file, (name, digest) in self._loaded.items()
        }

    def _note(self, file: Path, use: str, was: str) -> None:
        mirror = self._mirror
        origin = mirror.origin(file) if file.is_relative_to(mirror.tree) else file
        if origin != file and (origin in self._own or str(origin) not in mirror.copied):
            return
        if file not in self._seen:
            self._seen[file] = mirror.copied.get(str(origin), was)
            digest = digest_data(file)
            self._require_unchanged(file, signature(str(file)))
            if origin == file:
                self._require_committed(file, digest)
            if digest and origin not in self._own:
                self._loaded[file] = self._bot.name_of(origin), digest
        self._require_unchanged(file, was)
        if use != IMPORTED:
            self._watched.add(file)

    def _require_unchanged(self, file: Path, found: str) -> None:
        if found == self._seen[file]:
            return
        if not file.is_relative_to(self._mirror.tree):
            raise RefereeError(
                f"{quoted(str(file))} changed while {self._bot.name} was playing, and the run has "
                "no copy of it. The games recorded so far are sound. Run again and leave that "
                "file alone meanwhile, or make it one of the files in a folder with a bot.toml"
            )
        self._written.add(file)  # Nobody but a bot writes there.

    def _require_committed(self, file: Path, digest: str) -> None:
        bot = self._bot
        if not (bot.revision and (committed := bot.revision.counterpart(file)) != file):
            return
        is_given = any(file.is_relative_to(real(x)) for x in bot.options.values() if x)
        if not is_given and digest_data(committed) != digest:
            raise InputError(
                f"{bot.name} loaded today's {quoted(str(file))}, which is not its commit's. Have "
                "the bot reach it by a relative path or through PYTHONPATH; to play today's data "
                "on purpose, pass its full path in an option"
            )

    def _placed_path(self, word: str) -> str:
        if "\0" in word or not Path(word).is_absolute():
            return word
        path, mirror = real(word), self._mirror
        is_copied_folder = path in mirror.folders and not self._bot.lies_in(path)
        return str(mirror.place(path)) if is_copied_folder or str(path) in mirror.copied else word
