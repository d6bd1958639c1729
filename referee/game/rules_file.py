"""Rules from a flat TOML file, or from any other table of the same keys."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from typing_extensions import TypedDict

from referee.errors import InputError
from referee.text import printable, read_toml, shorten
from referee.validation import Rule, ShapeError, checked, refuse_unknown, wanted, within
from spades_sdk import Rules
from spades_sdk.rules import FailedNilTricks

_MAX_POINTS = 1_000_000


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
            if isinstance(value, dict) and key not in RULE_KEYS:
                raise ShapeError(f"rules have no sections; remove [{printable(shorten(key))}]")
        refuse_unknown(table, RULE_KEYS)
        rules = Rules(**checked(_RulesTable, dict(table)))
    except ShapeError as error:
        raise InputError(f"{source}: {error}") from None
    if rules.floor is not None and rules.floor >= rules.target:
        raise InputError(f"{source}: floor ({rules.floor}) must be below target ({rules.target})")
    return rules


def _tidy(word: object) -> object:
    return word.strip().lower() if isinstance(word, str) else word
