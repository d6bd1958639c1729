"""What a run can be asked for. Flags and keywords both fill `Settings`."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from referee.bots.naming import BotLike
from referee.errors import InputError
from referee.game.schedule import MAX_GAMES
from referee.text import printable, shorten, suggestion
from spades_sdk import Rules

DEFAULT_GAMES = 100
MAX_SECONDS = 86_400
MAX_SEED_LENGTH = 256

_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "": 1}

_Reader = Callable[[Any, str], Any]
"""Given a value as it was typed or passed, and its flag, gives the setting."""


def _refusal(flag: str, wanted: str, value: object) -> InputError:
    return InputError(f"{flag} {wanted}, not {printable(shorten(repr(value)))}")


def read_duration(value: object, flag: str, least: float = 0.001) -> float:
    """Seconds, from a number or from text like `250ms`, `1.5s`, `5m` or `2h`."""
    if isinstance(value, Real) and not isinstance(value, bool):
        seconds = float(value)
    elif found := re.fullmatch(r"(\d+\.?\d*|\.\d+) ?(ms|s|m|h|)", str(value).strip().lower()):
        seconds = round(float(found[1]) * _UNITS[found[2]], 6)
    else:
        raise InputError(f"{flag} {value!r} is not a duration; write it as 250ms, 1.5s or 2")
    if not least <= seconds <= MAX_SECONDS:
        raise InputError(f"{flag} must be from {least * 1000:g}ms to {MAX_SECONDS}s, not {value}")
    return seconds


def _count(most: int) -> _Reader:
    def read(value: object, flag: str) -> int:
        if isinstance(value, bool) or not isinstance(value, Integral) or not 0 < int(value) <= most:
            raise _refusal(flag, f"must be a whole number from 1 to {most:,}", value)
        return int(value)

    return read


def _of_type(kind: Any, wanted: str, convert: Callable[[Any], object]) -> _Reader:
    def read(value: object, flag: str) -> object:
        if not isinstance(value, kind):
            raise _refusal(flag, f"must be {wanted}", value)
        return convert(value)

    return read


_switch = _of_type(bool, "True or False", bool)
_path = _of_type(str | os.PathLike, "a path", Path)
_chance = _of_type(Real, "a number", float)
_address = _of_type(str, "an address", str)


def _seed(value: object, flag: str) -> str:
    seed = str(_of_type(str | Integral, "text or a whole number", str)(value, flag))
    if not (seed.isprintable() and 0 < len(seed) <= MAX_SEED_LENGTH):
        raise InputError(f"{flag} must have 1 to {MAX_SEED_LENGTH} printable characters")
    return seed


def _rules(value: object, flag: str) -> object:
    return value if isinstance(value, Rules) else _path(value, flag)


def _bounds(value: Any, flag: str) -> tuple[float, float]:
    try:
        elo0, elo1 = map(float, value.strip(" []").split(",") if isinstance(value, str) else value)
    except (ValueError, TypeError):
        raise _refusal(flag, "takes two Elo differences, like 0,10", value) from None
    return elo0, elo1


def _options(value: object, flag: str) -> tuple[str, ...]:
    """Each as NAME.KEY=VALUE, from such texts or from a mapping for each bot's name."""
    if isinstance(value, Mapping) and all(isinstance(each, Mapping) for each in value.values()):
        return tuple(
            f"{name}.{key}={str(setting).lower() if isinstance(setting, bool) else setting}"
            for name, options in value.items()
            for key, setting in options.items()
        )
    if isinstance(value, Sequence) and all(isinstance(each, str) for each in value):
        return (value,) if isinstance(value, str) else tuple(value)
    raise _refusal(flag, 'must look like {"mybot": {"boldness": 0.5}}', value)


def _setting(reader: _Reader, default: object = None) -> Any:
    return field(default=default, metadata={"reader": reader})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`None` or `False` is left out: a resumed record then decides, or else `plan.new_header`."""

    games: int | None = _setting(_count(MAX_GAMES))
    sprt: tuple[float, float] | None = _setting(_bounds)
    alpha: float | None = _setting(_chance)
    beta: float | None = _setting(_chance)
    seed: str | None = _setting(_seed)
    rules: Rules | Path | None = _setting(_rules)
    target: int | None = _setting(_count(1_000_000))
    deals: Path | None = _setting(_path)
    no_duplicate: bool = _setting(_switch, False)
    hand_pairs: bool = _setting(_switch, False)
    against: BotLike | None = _setting(lambda bot, _: bot)
    partner: BotLike | None = _setting(lambda bot, _: bot)
    """These two are checked where the other bots are."""
    options: tuple[str, ...] = _setting(_options, ())
    move_time: float | None = _setting(read_duration)
    time_bank: float | None = _setting(lambda value, flag: read_duration(value, flag, least=0))
    startup_time: float | None = _setting(read_duration)
    no_clock: bool = _setting(_switch, False)
    strict: bool | None = _setting(_switch)
    rebuild: bool = _setting(_switch, False)
    out: Path | None = _setting(_path)
    resume: Path | None = _setting(_path)
    concurrency: int | None = _setting(_count(1024))
    tables: int | None = _setting(_count(8192))
    shared_process: bool = _setting(_switch, False)
    cluster: str | None = _setting(_address)
    show_logs: bool = _setting(_switch, False)
    trace: bool = _setting(_switch, False)
    gauntlet: bool = _setting(_switch, False)
    mixed: bool = _setting(_switch, False)
    csv: Path | None = _setting(_path)
    records_folder: Path | None = None
    """Where a record goes without `out`. With neither, none is written."""

    @classmethod
    def read(cls, given: Mapping[str, object], records_folder: Path | None = None) -> Settings:
        """Raises `InputError` for a name or a value that makes no sense."""
        readers = {each.name: each.metadata["reader"] for each in fields(cls) if each.metadata}
        values = {}
        for keyword, value in given.items():
            name = "options" if keyword == "option" else keyword
            if name not in readers:
                raise InputError(f"there is no setting {name!r}; {suggestion(name, readers)}")
            if value is not None:
                values[name] = readers[name](value, "--" + keyword.replace("_", "-"))
        return cls(**values, records_folder=records_folder)
