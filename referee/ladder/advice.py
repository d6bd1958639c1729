"""Commands for a host to paste. A message puts each at the end of a line."""

from __future__ import annotations

import shlex
from pathlib import Path


def command(words: str, folder: Path, *arguments: object) -> str:
    """`words` are the command's name and its flags, as they are typed."""
    name, _, flags = words.partition(" ")
    values = [str(each) for each in (folder, *arguments)]
    if any(value.startswith("-") for value in values):
        parts = [flags, "--", shlex.join(values)]
    else:
        parts = [shlex.join(values), flags]
    return " ".join(filter(None, ["referee ladder", name, *parts]))
