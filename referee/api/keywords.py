"""The commands' flags as keywords. Times are seconds, or text like `"250ms"`."""

from __future__ import annotations

from collections.abc import Mapping
from os import PathLike
from typing import TypedDict

from referee.bots.naming import BotLike
from referee.errors import InputError
from referee.matches.settings import Settings
from referee.text import suggestion
from spades_sdk import Rules

PathText = str | PathLike[str]


class _Common(TypedDict, total=False):
    seed: str | int
    rules: Rules | PathText
    target: int
    partner: BotLike
    options: Mapping[str, Mapping[str, object]]
    move_time: float | str
    startup_time: float | str
    rebuild: bool
    out: PathText
    concurrency: int


class DiffKeywords(_Common, total=False):
    games: int
    deals: PathText


class TuneKeywords(_Common, total=False):
    time_bank: float | str
    no_clock: bool
    resume: PathText
    shared_process: bool
    cluster: str
    show_logs: bool


class _Scheduled(DiffKeywords, TuneKeywords, total=False):
    no_duplicate: bool
    strict: bool
    tables: int
    trace: bool


class MatchKeywords(_Scheduled, total=False):
    sprt: tuple[float, float]
    alpha: float
    beta: float
    hand_pairs: bool
    against: BotLike


class TournamentKeywords(_Scheduled, total=False):
    gauntlet: bool
    mixed: bool
    csv: PathText


def settings_of(function: str, given: Mapping[str, object], known: type, *others: str) -> Settings:
    """Refuses a keyword that the function would ignore. `others` are its own, for the hint."""
    for name in given:
        if name not in known.__annotations__ and name != "option":
            fix = suggestion(name, [*known.__annotations__, *others])
            raise InputError(f"{function} has no setting {name!r}; {fix}")
    return Settings.read(given)
