"""The line that a program is sent, and the line that it answers with."""

from __future__ import annotations

import json
import math
import re
from dataclasses import asdict
from functools import lru_cache

from spades_sdk.cards import DECK, Card
from spades_sdk.spelling import read_holding
from spades_sdk.view import View
from spades_sdk.wire import StdioError

LOG_ADVICE = "print all else to standard error"

_AS_THEY_ARE = (
    "kind", "seat", "partner", "team", "dealer", "leader", "hand_number", "legal_bids", "bids",
    "blind_nils", "tricks", "spades_broken", "score", "bags", "seed",
)  # fmt: skip
_WANTED = {"blind_nil": "yes or no", "bid": "a bid such as 3 or nil", "play": "a card such as SA"}
# What a terminal would act on and not show: colours, cursor moves, titles and character sets.
_TERMINAL_CODE = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*\a?|[ -/]*[0-~])|\x0f")
_NAMES = {card: str(card) for card in DECK}
_encode = json.JSONEncoder(separators=(",", ":")).encode
_rules_table = lru_cache(maxsize=1)(asdict)


def line_for(view: View) -> bytes:
    fields = {name: getattr(view, name) for name in _AS_THEY_ARE}
    for name in ("hand", "legal_cards", "trick", "plays"):
        fields[name] = [_NAMES[card] for card in getattr(view, name)]
    plays, seats = fields["plays"], view.played_by
    leaders = [*seats[: len(plays) & ~3 : 4], view.leader]
    fields.update(
        played_by=seats,
        finished_tricks=[
            {"leader": leaders[n], "cards": plays[4 * n : 4 * n + 4], "winner": leaders[n + 1]}
            for n in range(len(plays) // 4)
        ],
        voids=[[suit.name[0] for suit in sorted(suits)] for suits in view.voids],
        time_left=view.time_left if math.isfinite(view.time_left) else None,
        options=dict(sorted(view.options.items())),
        rules=_rules_table(view.rules),
    )
    return f"{_encode(fields)}\n".encode()


def text_of(line: bytes) -> str:
    return _TERMINAL_CODE.sub("", line.decode("utf-8-sig", errors="replace")).strip()


def shown(text: str) -> str:
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


def read_answer(kind: str, text: str) -> tuple[bool | int | Card, str]:
    """The choice and the note in a line that is not blank. The referee judges if it is legal."""
    word, *note = text.split(maxsplit=1)
    choice = _choice(kind, word.lower())
    if choice is None:
        raise StdioError(f"printed {shown(text)} where {_WANTED[kind]} was due; {LOG_ADVICE}")
    return choice, "".join(note)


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
