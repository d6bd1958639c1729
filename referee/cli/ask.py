"""`referee ask`."""

from __future__ import annotations

import json
from typing import Annotated

import typer

from referee.cli import options as opt


def ask(
    bot: opt.Bot,
    record: opt.Record,
    game: Annotated[
        int | None, typer.Option(metavar="G", help="The game, from 0. Default: the lowest.")
    ] = None,
    hand: Annotated[int | None, typer.Option(metavar="H", help="The hand, from 0.")] = None,
    decision: Annotated[
        int | None, typer.Option(metavar="D", help="0 to 3 are the bids, 4 to 55 the cards.")
    ] = None,
    second_table: Annotated[
        bool, typer.Option("--second-table", help="At the second table of a record of hand pairs.")
    ] = False,
    option: opt.BotOptions = None,
    startup_time: opt.StartupTime = None,
    rebuild: opt.Rebuild = False,
    as_json: opt.AsJson = False,
) -> None:
    """Ask a bot one recorded decision again, with the clock off.

    It gets the view and the seed that the recorded seat had. Without --hand and --decision,
    it is asked the decision at which the game was forfeited. A bid starts with the blind nil
    offer, if the rules allowed it and the bot may bid it. What the bot prints goes to standard
    error.
    """
    settings = opt.settings_from(
        {"option": option, "startup_time": startup_time, "rebuild": rebuild}
    )
    from referee.analysis.ask import ask_again
    from referee.cli.closing import exit_interrupted
    from referee.reports.ask import ask_text
    from referee.reports.progress import ProgressDisplay

    try:
        place = game, hand, decision
        display = ProgressDisplay(show_logs=True)
        report = ask_again(bot, record, place, settings, display, second_table)
    except KeyboardInterrupt as interruption:
        exit_interrupted(interruption)
    print(json.dumps(report) if as_json else ask_text(report))
    raise typer.Exit(1 if report["answer"]["fault"] else 0)
