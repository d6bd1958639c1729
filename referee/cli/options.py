"""The options that several commands share."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from referee.errors import InputError
from referee.game.schedule import MAX_GAMES
from referee.text import shorten

if TYPE_CHECKING:
    from referee.records.header import SprtSettings

MAX_SECONDS = 86_400
_UNITS = {"ms": 0.001, "s": 1, "m": 60, "": 1}


def parse_duration(text: str, flag: str, *, least: float = 0.001) -> float:
    """Seconds, from `250ms`, `1.5s`, `2m` or a bare number of seconds."""
    found = re.fullmatch(r"(\d+\.?\d*|\.\d+) ?(ms|s|m|)", text.strip().lower())
    if not found:
        raise InputError(f"{flag} {text!r} is not a duration; write it as 250ms, 1.5s or 2")
    seconds = round(float(found[1]) * _UNITS[found[2]], 6)
    if not least <= seconds <= MAX_SECONDS:
        raise InputError(f"{flag} must be from {least * 1000:g}ms to {MAX_SECONDS}s, not {text}")
    return seconds


def duration_or(default: float, text: str | None, flag: str, *, least: float = 0.001) -> float:
    return default if text is None else parse_duration(text, flag, least=least)


def parse_sprt(
    bounds: str | None, alpha: float | None, beta: float | None, base: SprtSettings | None
) -> SprtSettings | None:
    """The test that `--sprt`, `--alpha` and `--beta` ask for. `base` supplies those left out."""
    from referee.records.header import SprtSettings

    rates = {key: rate for key, rate in (("alpha", alpha), ("beta", beta)) if rate is not None}
    if bounds is None:
        if base is None:
            if rates:
                raise InputError("--alpha and --beta belong to an SPRT; add one, like --sprt 0,10")
            return None
        elo0, elo1 = base.elo0, base.elo1
    else:
        try:
            elo0, elo1 = map(float, bounds.strip(" []").split(","))
        except ValueError:
            raise InputError(
                f"--sprt takes two Elo differences, like 0,10, not {shorten(bounds)!r}"
            ) from None
    try:
        return replace(base or SprtSettings(elo0, elo1), elo0=elo0, elo1=elo1, **rates)
    except ValueError as error:
        raise InputError(f"--sprt {error}") from None


def usable_cores() -> int:
    """The cores that this process may use, within a container's CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    try:
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return max(1, min(cores or 1, int(quota) // int(period)))
    except (OSError, ValueError):
        return cores or 1


def _text(flag: str, metavar: str, help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(flag, metavar=metavar, help=help)
    return option


def _number(flag: str, most: int, help: str) -> typer.models.OptionInfo:
    option = _text(flag, "N", help)
    option.min, option.max = 1, most
    return option


Games = Annotated[
    int | None,
    _number("--games", MAX_GAMES, "Games to play. Default: 100, or no limit with --sprt."),
]
Seed = Annotated[
    str | None, _text("--seed", "TEXT", "The same seed gives the same deals. Default: random.")
]
RulesFile = Annotated[Path | None, _text("--rules", "FILE", "A TOML file of house rules.")]
Target = Annotated[int | None, _number("--target", 1_000_000, "Points to win. Default: 500.")]
DealsFile = Annotated[
    Path | None, _text("--deals", "FILE", "Each pair's first deal: PBN, or one deal a line.")
]
NoDuplicate = Annotated[
    bool, typer.Option("--no-duplicate", help="Deal afresh for every game, not once for a pair.")
]
BotOptions = Annotated[
    list[str] | None, _text("--option", "NAME.KEY=VALUE", "A setting for a bot. Repeatable.")
]
MoveTime = Annotated[str | None, _text("--move-time", "TIME", "Time for a move. Default: 1s.")]
TimeBank = Annotated[
    str | None, _text("--time-bank", "TIME", "Each seat's reserve for a game. Default: 5s.")
]
StartupTime = Annotated[
    str | None, _text("--startup-time", "TIME", "Time for a bot to connect. Default: 30s.")
]
NoClock = Annotated[bool, typer.Option("--no-clock", help="Never time a decision out.")]
Strict = Annotated[
    bool | None,
    typer.Option(
        "--strict/--no-strict", help="Stop and fail at the first fault.", show_default=False
    ),
]
Out = Annotated[
    Path | None, _text("--out", "FILE", "The record to write. Default: a new one in records/.")
]
Resume = Annotated[Path | None, _text("--resume", "FILE", "Play the games that a record lacks.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Sprt = Annotated[
    str | None,
    _text("--sprt", "ELO0,ELO1", "Stop once it is clear which Elo difference fits, like 0,10."),
]
Alpha = Annotated[
    float | None, _text("--alpha", "P", "The SPRT's chance of a false H1. Default: 0.05.")
]
Beta = Annotated[
    float | None, _text("--beta", "P", "The SPRT's chance of a false H0. Default: 0.05.")
]
Concurrency = Annotated[
    int | None, _number("--concurrency", 1024, "Bots thinking at once. Default: usable cores.")
]
Tables = Annotated[int | None, _number("--tables", 8192, "Games open at once. Default: adaptive.")]
SharedProcess = Annotated[
    bool, typer.Option("--shared-process", help="One process for each bot; for trusted bots only.")
]
Cluster = Annotated[
    str | None, _text("--cluster", "ADDRESS", "Play on the workers of this Dask scheduler.")
]
ShowLogs = Annotated[bool, typer.Option("--show-logs", help="Show what bots print, as it comes.")]
Trace = Annotated[bool, typer.Option("--trace", help="Show every message to and from the bots.")]
