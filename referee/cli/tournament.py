"""`referee tournament`."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from referee.cli.match import match
from referee.errors import InputError
from referee.game.schedule import MAX_GAMES


def _with_options_of_match(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the options of `match` in place of the command's `**flags`."""
    *own, _ = inspect.signature(command, eval_str=True).parameters.values()
    shared = inspect.signature(match, eval_str=True).parameters
    overridden = {parameter.name for parameter in own}
    parameters = own + [shared[name] for name in shared if name not in overridden]
    setattr(command, "__signature__", inspect.Signature(parameters))  # noqa: B010
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


@_with_options_of_match
def tournament(
    bots: Annotated[list[str], typer.Argument(metavar="BOT...", help="From 2 to 32 bots.")],
    games: Annotated[
        int | None,
        typer.Option(
            "--games",
            metavar="N",
            min=1,
            max=MAX_GAMES // 1000,
            help="For each pairing. Default: 100.",
        ),
    ] = None,
    gauntlet: Annotated[
        bool, typer.Option("--gauntlet", help="Play only the first bot against each other one.")
    ] = False,
    csv: Annotated[
        Path | None, typer.Option("--csv", metavar="FILE", help="Also save the standings as CSV.")
    ] = None,
    sprt: Annotated[str | None, typer.Option("--sprt", hidden=True)] = None,
    alpha: Annotated[str | None, typer.Option("--alpha", hidden=True)] = None,
    beta: Annotated[str | None, typer.Option("--beta", hidden=True)] = None,
    **flags: Any,
) -> None:
    """Play every bot against every other, and rate them.

    Every pairing plays the same deals. Bots are named as in `referee match`.
    """
    if (sprt, alpha, beta) != (None, None, None):
        raise InputError(
            "--sprt, --alpha and --beta decide between two bots, so a tournament does not take "
            "them; use referee match, or set --games"
        )
    from referee.cli.tournament_run import TournamentFlags, run_tournament

    run_tournament(bots, TournamentFlags(games=games, gauntlet=gauntlet, csv=csv, **flags))
