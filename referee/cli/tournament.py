"""`referee tournament`."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from referee.cli import options as opt
from referee.cli.match import match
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
        opt.number(
            "--games",
            MAX_GAMES // 1000,
            "For each pairing. Default: 100, or 40 with --mixed and over 8 bots.",
        ),
    ] = None,
    gauntlet: Annotated[
        bool, typer.Option("--gauntlet", help="Play only the first bot against each other one.")
    ] = False,
    mixed: Annotated[
        bool,
        typer.Option("--mixed", help="Let every bot partner every other, and rate each alone."),
    ] = False,
    csv: Annotated[
        Path | None, typer.Option("--csv", metavar="FILE", help="Also save the standings as CSV.")
    ] = None,
    sprt: Annotated[str | None, typer.Option("--sprt", hidden=True)] = None,
    alpha: Annotated[float | None, typer.Option("--alpha", hidden=True)] = None,
    beta: Annotated[float | None, typer.Option("--beta", hidden=True)] = None,
    hand_pairs: Annotated[bool, typer.Option("--hand-pairs", hidden=True)] = False,
    against: Annotated[str | None, typer.Option("--against", hidden=True)] = None,
    **flags: Any,
) -> None:
    """Play every bot against every other, and rate them.

    Every pairing plays the same deals. Bots are named as in `referee match`.
    """
    own = {"games": games, "gauntlet": gauntlet, "mixed": mixed, "csv": csv}
    refused = {"sprt": sprt, "alpha": alpha, "beta": beta, "hand_pairs": hand_pairs}
    settings = opt.settings_from({**flags, **own, **refused, "against": against})
    from referee.cli.closing import play_and_report, print_summary
    from referee.matches.tournament import Tournament
    from referee.reports.csv_files import check_csv_path, write_csv
    from referee.reports.progress import ProgressDisplay
    from referee.reports.tournament import show_tournament

    def report() -> None:
        summary = run.summary()
        try:
            print_summary(summary, show_tournament, flags["as_json"])
        finally:
            write_csv(csv, summary)

    check_csv_path(csv, settings.resume or settings.out)
    run = Tournament(bots, settings, ProgressDisplay(settings.show_logs))
    play_and_report(run, bots, report, flags["as_json"])
