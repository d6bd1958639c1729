"""Rules from a flat TOML file or any other table of the same keys, and back as text."""

from __future__ import annotations

import difflib
import json
import re
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.text import describe, printable, read_toml, shorten
from spades_sdk import Rules
from spades_sdk.rules import ALLOWED, house_rules, wanted_for

# Variants that people play, by the words in their keys and values.
_UNSUPPORTED = {
    "jokers": "joker|jjd|jja|wild",
    "deuces as trumps": "deuce|duece|twos(high|wild|trump|$)|(two|2)(of)?(spade|diamond)",
    "passing cards": "pass|exchang|swap|trad(e|ing)",
    "anything but two teams of two": (
        "solo|cutthroat|individual|singles|partnership|nopartner|^partners$|teams|player|handed"
    ),
}
# At difflib's usual 0.6, a rule that is missing here is taken for another one, misspelt.
_TYPO_LIKENESS = 0.8
# By key, or by the kind of bidding. Any other rule is told as its line in a file.
_IN_WORDS = {
    "mirror": "Mirror (bid the number of spades held)",
    "whiz": "Whiz (bid the number of spades held, or nil)",
    "suicide": "Suicide (one partner bids nil, and the other at least 4)",
    "min_team_bid": "a team bids at least {}",
    "ten_for_200": "a made bid of ten or more scores 200",
}


def load_rules(path: Path) -> Rules:
    return parse_rules(read_toml(path), str(path))


def parse_rules(table: Mapping[str, object], source: str) -> Rules:
    """The rules that a table sets. Raises `InputError`, naming `source` and the key."""
    values: dict[str, Any] = {}
    try:
        for key, given in table.items():
            if key not in ALLOWED:
                raise ValueError(_why_unknown(key, given))
            values[key] = given.strip().lower() if isinstance(given, str) else given
            if wanted := wanted_for(key, values[key]):
                problem = f"{key} must be {wanted}, not {describe(given)}"
                raise ValueError((key == "bidding" and _why_unsupported(key, [given])) or problem)
        rules = Rules(**values)
    except ValueError as error:
        raise InputError(f"{source}: {printable(str(error))}") from None
    if rules.floor is not None and rules.floor >= rules.target:
        raise InputError(f"{source}: floor ({rules.floor}) must be below target ({rules.target})")
    return rules


def rules_toml(rules: Rules) -> str:
    """A file that sets every rule."""
    return "".join(f"{_line(key, x)}\n" for key, x in asdict(rules).items() if x is not None)


def house_rules_text(rules: Rules) -> str:
    """A sentence, or nothing under the standard rules."""
    told = [
        _IN_WORDS.get(value if key == "bidding" else key, _line(key, value)).format(value)
        for key, value in house_rules(rules).items()
    ]
    return f"House rules: {'; '.join(told)}." if told else ""


def _line(key: str, value: object) -> str:
    return f"{key} = {json.dumps(value)}"


def _why_unsupported(key: str, words: list[object]) -> str | None:
    plain = [re.sub(r"[\W_]", "", word.lower()) for word in words if isinstance(word, str)]
    for variant, pattern in _UNSUPPORTED.items():
        if any(re.search(pattern, word) for word in plain):
            return f"that variant is not supported ({variant}); remove {shorten(key)!r}"
    return None


def _why_unknown(key: str, value: object) -> str:
    if unsupported := _why_unsupported(key, [key, value]):
        return unsupported
    if isinstance(value, dict):
        return f"rules have no sections; remove [{printable(shorten(key))}]"
    unknown = f"unknown key {shorten(key)!r}"
    for word in ALLOWED["bidding"][1:]:
        if word in f"{key} {value}".lower():
            return f'{unknown}; to play {word.title()}, write bidding = "{word}"'
    if close := difflib.get_close_matches(key.lower(), ALLOWED, 1, _TYPO_LIKENESS):
        return f"{unknown}; did you mean {close[0]}?"
    return f"{unknown}; a variant is not supported unless these keys set it: {', '.join(ALLOWED)}"
