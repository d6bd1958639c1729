"""Keeping the host's folders out of the logs and reasons that authors read."""

from __future__ import annotations

import re
import sys
from functools import cache
from pathlib import Path

import referee
import spades_sdk


def hide_paths(text: str, root: Path) -> str:
    """Writes `...` for the ladder's folder `root`, for Python's and for the referee's."""
    return _pattern(root).sub("...", text)


def hide_paths_in_log(log: bytes, root: Path) -> bytes:
    return hide_paths(log.decode(errors="replace"), root).encode()


@cache
def _pattern(root: Path) -> re.Pattern[str]:
    packages = [Path(package.__path__[0]).parent for package in (referee, spades_sdk)]
    software = [*packages, Path(sys.prefix), Path(sys.base_prefix), Path.home()]
    # A folder such as /usr tells nothing of the host.
    folders = [root, *(folder for folder in software if len(folder.parts) > 2)]
    names = {str(name) for folder in folders for name in (folder, folder.resolve())}
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.compile(rf"(?:{longest_first})(?:/built/\d+|/versions/\d+/source)?(?![\w-])")
