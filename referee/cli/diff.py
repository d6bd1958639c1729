"""`referee diff`."""

from __future__ import annotations

from typing import Annotated

import typer

from referee.cli import options as opt
from referee.game.schedule import MAX_GAMES

DEFAULT_GAMES = 40
DEFAULT_MOVE_TIME = "10s"
MAX_TOP = 10_000


def diff(
    old: Annotated[str, typer.Argument(metavar="OLD", help="The bot that plays the games.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="The bot that is compared with it.")],
    against: Annotated[
        str, typer.Option("--against", metavar="BOT", help="OLD's opponent.")
    ] = "mason",
    games: Annotated[
        int | None,
        typer.Option(
            "--games",
            metavar="N",
            min=1,
            max=MAX_GAMES,
            help=f"Games for OLD to play. Default: {DEFAULT_GAMES}.",
        ),
    ] = None,
    top: Annotated[
        int,
        typer.Option("--top", metavar="N", min=0, max=MAX_TOP, help="Largest swings to show."),
    ] = 5,
    seed: opt.Seed = None,
    rules: opt.RulesFile = None,
    target: opt.Target = None,
    deals: opt.DealsFile = None,
    option: opt.BotOptions = None,
    move_time: Annotated[
        str, typer.Option("--move-time", metavar="TIME", help="Time before a bot counts as hung.")
    ] = DEFAULT_MOVE_TIME,
    startup_time: opt.StartupTime = None,
    out: opt.Out = None,
    as_json: opt.AsJson = False,
    concurrency: opt.Concurrency = None,
) -> None:
    """Show where two bots decide differently, and what it is worth.

    OLD plays, and NEW is asked at each of its positions. Where they differ, OLD finishes the
    hand both ways, so the swing in points belongs to that one decision.

    Bots are named as in match. To compare two settings of one bot:
    referee diff old=bot.py new=bot.py --option new.KEY=VALUE
    """
    from referee.cli.diff_run import run_diff
    from referee.cli.flags import RunFlags

    flags = RunFlags(
        games=games or (None if deals else DEFAULT_GAMES),
        seed=seed,
        rules=rules,
        target=target,
        deals=deals,
        option=option,
        move_time=move_time,
        time_bank="0",
        startup_time=startup_time,
        out=out,
        as_json=as_json,
        concurrency=concurrency,
    )
    run_diff((old, new, against), flags, top)
