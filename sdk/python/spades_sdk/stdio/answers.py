"""The line that a program answers with."""

from __future__ import annotations

import re
from functools import lru_cache

from spades_sdk.cards import Card
from spades_sdk.spelling import read_holding
from spades_sdk.wire import StdioError

LOG_ADVICE = "print all else to standard error"

_WANTED = {"blind_nil": "yes or no", "bid": "a bid such as 3 or nil", "play": "a card such as SA"}
# What a terminal would act on and not show: colours, cursor moves, titles and character sets.
_TERMINAL_CODE = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*\a?|[ -/]*[0-~])|\x0f")


def text_of(line: bytes) -> str:
    return _TERMINAL_CODE.sub("", line.decode(errors="replace").removeprefix("\ufeff")).strip()


def shown(text: str) -> str:
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


def read_answer(kind: str, text: str) -> tuple[bool | int | Card, str]:
    """The choice and the note in a line. The referee judges if it is legal."""
    word, *note = text.split(maxsplit=1) or [""]
    choice = _choice(kind, word.lower())
    if choice is None:
        raise StdioError(f"printed {shown(text)} where {_WANTED[kind]} was due; {LOG_ADVICE}")
    return choice, "".join(note)


@lru_cache(maxsize=256)
def _choice(kind: str, word: str) -> bool | int | Card | None:
    if kind == "blind_nil":
        return {"yes": True, "no": False}.get(word)
    if kind == "bid":
        return 0 if word == "nil" else int(word) if re.fullmatch(r"-?[0-9]{1,9}", word) else None
    try:
        (card,) = read_holding(word)
    except ValueError:
        return None
    return card
