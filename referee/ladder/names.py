"""The names of owners and bots, which stand in pages, addresses and records."""

from __future__ import annotations

import unicodedata

from referee.bots.spec import check_name, quoted
from referee.errors import InputError

MAX_LENGTH = 40


def checked_name(name: str, what: str) -> str:
    """`what` is whose name it is, such as "a bot"."""
    if not 0 < len(name.strip()) <= MAX_LENGTH:
        raise InputError(f"the name of {what} has 1 to {MAX_LENGTH} characters on a ladder")
    name = " ".join(unicodedata.normalize("NFC", check_name(name, "the ladder")).split())
    if "/" in name or "\\" in name or not name.strip("."):
        raise InputError(f"{quoted(name)} cannot name {what}: leave out slashes, or add a letter")
    return name


def name_key(name: str) -> str:
    """Names that differ only in letter case, spacing or Unicode form are one name."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
