"""Rules from a flat TOML file, or from any other table of the same keys."""

from __future__ import annotations

import difflib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from typing_extensions import TypedDict

from referee.errors import InputError
from referee.text import printable, read_toml, shorten
from referee.validation import Rule, ShapeError, checked, wanted, within
from spades_sdk import Rules
from spades_sdk.rules import FailedNilTricks

_MAX_POINTS = 1_000_000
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


def _whole(low: int, high: int) -> Rule:
    message = wanted(f"a whole number from {low} to {high}")
    return Rule(lambda core, number: message.apply(core, within(low, high).apply(core, number)))


class _RulesTable(TypedDict, total=False):
    target: Annotated[int, _whole(1, _MAX_POINTS)]
    floor: Annotated[int, _whole(-_MAX_POINTS, _MAX_POINTS - 1)] | None
    max_hands: Annotated[int, _whole(1, 1000)]
    blind_nil: bool
    blind_nil_min_deficit: Annotated[int, _whole(0, _MAX_POINTS)] | None
    cap_team_bid: bool
    forced_lead_breaks_spades: bool
    failed_nil_tricks: Annotated[
        FailedNilTricks,
        Rule(lambda core, word: core.no_info_before_validator_function(_tidy, word)),
        wanted('"bags", "partner" or "ignored"'),
    ]
    bag_limit: Annotated[int, _whole(1, 1000)]
    bag_penalty: Annotated[int, _whole(0, _MAX_POINTS)]


RULE_KEYS = tuple(_RulesTable.__annotations__)


def load_rules(path: Path) -> Rules:
    return parse_rules(read_toml(path), str(path))


def parse_rules(table: Mapping[str, object], source: str) -> Rules:
    """The rules that a table sets. Raises `InputError`, naming `source` and the key."""
    try:
        for key, value in table.items():
            if key not in RULE_KEYS:
                raise ShapeError(_why_unknown(key, value))
        rules = Rules(**checked(_RulesTable, dict(table)))
    except ShapeError as error:
        raise InputError(f"{source}: {error}") from None
    if rules.floor is not None and rules.floor >= rules.target:
        raise InputError(f"{source}: floor ({rules.floor}) must be below target ({rules.target})")
    return rules


def _why_unknown(key: str, value: object) -> str:
    words = [key, value] if isinstance(value, str) else [key]
    for variant, pattern in _UNSUPPORTED.items():
        if any(re.search(pattern, re.sub(r"[\W_]", "", word.lower())) for word in words):
            return f"that variant is not supported ({variant}); remove {shorten(key)!r}"
    if isinstance(value, dict):
        return f"rules have no sections; remove [{printable(shorten(key))}]"
    unknown = f"unknown key {shorten(key)!r}"
    if close := difflib.get_close_matches(key, RULE_KEYS, 1, _TYPO_LIKENESS):
        return f"{unknown}; did you mean {close[0]}?"
    return f"{unknown}; a variant is not supported unless these keys set it: {', '.join(RULE_KEYS)}"


def _tidy(word: object) -> object:
    return word.strip().lower() if isinstance(word, str) else word
