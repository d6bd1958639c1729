"""`referee check`."""

from __future__ import annotations

import json
from dataclasses import asdict
from typing import Annotated

import typer

from referee.cli import options as opt
from referee.text import printable


def check(
    bot: opt.Bot,
    rules: opt.RulesFile = None,
    option: opt.BotOptions = None,
    move_time: opt.MoveTime = None,
    time_bank: opt.TimeBank = None,
    startup_time: opt.StartupTime = None,
    rebuild: opt.Rebuild = False,
    as_ladder: Annotated[
        bool,
        typer.Option(
            "--as-ladder", help="Bundle it, build it offline and check it in a ladder's sandbox."
        ),
    ] = False,
    as_json: opt.AsJson = False,
) -> None:
    """Take a bot through the protocol, and say how to mend what fails."""
    settings = opt.settings_from(locals(), "bot", "as_ladder")
    from referee.analysis.check import check_named_bot
    from referee.cli.closing import exit_interrupted
    from referee.reports.check import print_step, verdict
    from referee.reports.progress import ProgressDisplay

    run, on_step = check_named_bot, (lambda _: None) if as_json else print_step
    if as_ladder:
        from referee.ladder.entries.local_check import check_as_ladder

        run = check_as_ladder
    try:
        name, report = run(bot, settings, ProgressDisplay(), on_step)
    except KeyboardInterrupt as interruption:
        exit_interrupted(interruption)
    if as_json:
        found = {"steps": [*map(asdict, report.steps)], "deterministic": report.deterministic}
        print(json.dumps({"bot": name, "passed": report.passed, **found}))
    else:
        print(f"\n{printable(name)} {verdict(report)}.")
    raise typer.Exit(0 if report.passed else 1)
