"""A bot's requirements file, and the files that it names."""

from __future__ import annotations

import os
import re
from pathlib import Path

from referee.bots.sources import is_file
from referee.text import read_text

MAX_REQUIREMENTS_BYTES = 1024**2
# Where an upload keeps the wheels that `referee submit` fetched.
WHEELS = ".wheels"

_COMMENT = re.compile(r"(^|\s)#.*")
_INCLUDE = re.compile(r"(?:-r|-c|--requirement|--constraint)[\s=]*(.+)")
_FLAG = re.compile(r"^(?:--[\w-]+|-\w)[\s=]*|^[\w.\[\],-]+\s*@\s*(?:file:)?")


def read_lines(file: Path) -> list[str]:
    """The lines that say something."""
    text = read_text(file, MAX_REQUIREMENTS_BYTES).replace("\\\n", "")
    return [line for each in text.split("\n") if (line := _COMMENT.sub("", each).strip())]


def with_included(file: Path) -> dict[Path, list[str]]:
    """The lines of this file and of each one that it includes, directly or not."""
    found: dict[Path, list[str]] = {}
    pending = [file]
    while pending:
        file = Path(os.path.realpath(pending.pop()))
        if file not in found:
            found[file] = read_lines(file)
            named = (file.parent / m[1] for m in map(_INCLUDE.fullmatch, found[file]) if m)
            pending += filter(is_file, named)
    return found


def local_paths(lines: list[str], folder: Path) -> list[Path]:
    """What the lines may name on this machine: wheels, folders of wheels, and projects."""
    paths = []
    for line in lines:
        word = re.split(r"\[|;| --", _FLAG.sub("", line))[0].strip()
        # A bare word is a package, even if a folder has its name.
        is_path = line.startswith(("-f", "--find", "-e", "--edit", ".")) or "/" in word
        if (is_path or "\\" in word or word.endswith(".whl")) and "\0" not in word:
            paths.append(Path(os.path.realpath(folder / word)))
    return paths
