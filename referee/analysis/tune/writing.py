"""Putting tuned options into a `bot.toml`, with every other byte left as it is."""

from __future__ import annotations

import codecs
import os
from pathlib import Path

import tomlkit
from tomlkit.exceptions import TOMLKitError

from referee.analysis.tune.model import Options
from referee.errors import RefereeError
from referee.files import written_whole
from referee.text import MAX_TOML_BYTES, decode, read_bytes, toml_text

# Unlike plain UTF-16, these keep the byte order, and its mark as a character.
_BY_MARK = {codecs.BOM_UTF16_LE: "utf_16_le", codecs.BOM_UTF16_BE: "utf_16_be"}


class ManifestFile:
    """Remembers the file as it is now."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._data = read_bytes(path, MAX_TOML_BYTES)

    def write(self, options: Options) -> None:
        try:
            if not self.path.exists() or self.path.read_bytes() != self._data:
                raise self._refusal("it changed during the tuning")
            if not os.access(self.path, os.W_OK):
                raise self._refusal("it is read-only")
            with written_whole(self.path) as file:
                file.write(self._edited(options))
        except OSError as error:
            raise self._refusal(str(error.strerror)) from None
        except TOMLKitError as error:
            raise self._refusal(str(error)) from None

    def _edited(self, options: Options) -> bytes:
        plain = toml_text(self.path)
        document = tomlkit.parse(plain)
        table = next(table for key, table in document.items() if key.lower() == "options")
        for key, value in options.items():
            if table[key] != value:
                table[key] = value
        edited = tomlkit.dumps(document).split("\n")
        encoding = _BY_MARK.get(self._data[:2]) or decode(self._data, self.path)[1]
        text = self._data.decode(encoding)
        mark = "\ufeff" * text.startswith("\ufeff")
        lines = text.removeprefix(mark).encode().splitlines(keepends=True)
        for number, (old, new) in enumerate(zip(plain.split("\n"), edited, strict=True)):
            if old != new:
                lines[number] = new.encode() + lines[number][len(lines[number].rstrip(b"\r\n")) :]
        return (mark + b"".join(lines).decode()).encode(encoding)

    def _refusal(self, why: str) -> RefereeError:
        return RefereeError(f"{self.path} was not written: {why}; copy the options in by hand")
