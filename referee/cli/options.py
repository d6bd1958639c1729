"""The options that several commands share."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from referee.game.schedule import MAX_GAMES

if TYPE_CHECKING:
    from referee.matches.settings import Settings

_RECORDS_FOLDER = Path("records")


def settings_from(flags: Mapping[str, object], *others: str) -> Settings:
    """The settings among a command's parameters, which are all but `others` and `as_json`."""
    from referee.matches.settings import Settings

    given = {name: value for name, value in flags.items() if name not in (*others, "as_json")}
    return Settings.read(given, _RECORDS_FOLDER)


def text(flag: str, metavar: str, help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(flag, metavar=metavar, help=help)
    return option


def number(flag: str, most: int, help: str) -> typer.models.OptionInfo:
    option = text(flag, "N", help)
    option.min, option.max = 1, most
    return option


Bot = Annotated[str, typer.Argument(metavar="BOT", help="The bot, named as for match.")]
Record = Annotated[Path, typer.Argument(metavar="RECORD", help="A record, plain or gzipped.")]
Games = Annotated[
    int | None,
    number("--games", MAX_GAMES, "Games to play. Default: 100, or no limit with --sprt."),
]
Seed = Annotated[
    str | None, text("--seed", "TEXT", "The same seed gives the same deals. Default: random.")
]
RulesFile = Annotated[Path | None, text("--rules", "FILE", "A TOML file of house rules.")]
Target = Annotated[int | None, number("--target", 1_000_000, "Points to win. Default: 500.")]
DealsFile = Annotated[
    Path | None, text("--deals", "FILE", "Each pair's first deal: PBN, or one deal a line.")
]
NoDuplicate = Annotated[
    bool, typer.Option("--no-duplicate", help="Deal afresh for every game, not once for a pair.")
]
HandPairs = Annotated[
    bool,
    typer.Option(
        "--hand-pairs", help="Play each hand again from the same score; finds small gains sooner."
    ),
]
Against = Annotated[
    str | None, text("--against", "BOT", "Compare the two by how each does against this bot.")
]
Partner = Annotated[
    str | None, text("--partner", "BOT", "Play beside this bot. Default: each partners itself.")
]
BotOptions = Annotated[
    list[str] | None, text("--option", "NAME.KEY=VALUE", "A setting for a bot. Repeatable.")
]
MoveTime = Annotated[str | None, text("--move-time", "TIME", "Time for a move. Default: 1s.")]
TimeBank = Annotated[
    str | None, text("--time-bank", "TIME", "Each seat's reserve for a game. Default: 5s.")
]
StartupTime = Annotated[
    str | None, text("--startup-time", "TIME", "Time for a bot to connect. Default: 30s.")
]
NoClock = Annotated[bool, typer.Option("--no-clock", help="Never time a decision out.")]
Strict = Annotated[
    bool | None,
    typer.Option(
        "--strict/--no-strict", help="Stop and fail at the first fault.", show_default=False
    ),
]
Rebuild = Annotated[
    bool,
    typer.Option(
        "--rebuild", help="Install the bots' packages afresh, and build again on a cluster."
    ),
]
Out = Annotated[
    Path | None, text("--out", "FILE", "The record to write. Default: a new one in records/.")
]
Resume = Annotated[Path | None, text("--resume", "FILE", "Play the games that a record lacks.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Sprt = Annotated[
    str | None,
    text("--sprt", "ELO0,ELO1", "Stop once it is clear which Elo difference fits, like 0,10."),
]
Alpha = Annotated[
    float | None, text("--alpha", "P", "The SPRT's chance of a false H1. Default: 0.05.")
]
Beta = Annotated[
    float | None, text("--beta", "P", "The SPRT's chance of a false H0. Default: 0.05.")
]
Concurrency = Annotated[
    int | None, number("--concurrency", 1024, "Bots thinking at once. Default: usable cores.")
]
Tables = Annotated[int | None, number("--tables", 8192, "Games open at once. Default: adaptive.")]
SharedProcess = Annotated[
    bool, typer.Option("--shared-process", help="One process for each bot; for trusted bots only.")
]
Cluster = Annotated[
    str | None, text("--cluster", "ADDRESS", "Play on the workers of this Dask scheduler.")
]
ShowLogs = Annotated[bool, typer.Option("--show-logs", help="Show what bots print, as it comes.")]
Trace = Annotated[bool, typer.Option("--trace", help="Show every message to and from the bots.")]
