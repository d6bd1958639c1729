"""`referee tune`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from referee.cli import options as opt


def tune(
    bot: Annotated[
        str, typer.Argument(metavar="BOT", help="A folder whose bot.toml has ranges under [tune].")
    ],
    against: Annotated[
        list[str] | None,
        opt.text("--against", "BOT", "An opponent. Repeatable. Default: the starting options."),
    ] = None,
    partner: opt.Partner = None,
    time: Annotated[
        str | None, opt.text("--time", "TIME", "For the search and the test. Default: 5m.")
    ] = None,
    write: Annotated[
        bool, typer.Option("--write", help="Put the options into bot.toml, if they are better.")
    ] = False,
    seed: opt.Seed = None,
    rules: opt.RulesFile = None,
    target: opt.Target = None,
    option: opt.BotOptions = None,
    move_time: opt.MoveTime = None,
    time_bank: opt.TimeBank = None,
    startup_time: opt.StartupTime = None,
    no_clock: opt.NoClock = False,
    rebuild: opt.Rebuild = False,
    out: Annotated[
        Path | None, opt.text("--out", "FILE", "The tuning's file. Default: a new one in records/.")
    ] = None,
    resume: Annotated[Path | None, opt.text("--resume", "FILE", "Go on with a tuning.")] = None,
    as_json: opt.AsJson = False,
    concurrency: opt.Concurrency = None,
    shared_process: opt.SharedProcess = False,
    cluster: opt.Cluster = None,
    show_logs: opt.ShowLogs = False,
) -> None:
    """Search for a bot's best options, and test them on fresh deals."""
    settings = opt.settings_from(locals(), "bot", "against", "time", "write")
    from referee.analysis.tune.run import Tuning
    from referee.bots.naming import pinned
    from referee.cli.closing import exit_interrupted, interrupt_on_signals, print_summary
    from referee.errors import RefereeError
    from referee.reports.commands import command_to_paste, resume_flags
    from referee.reports.progress import ProgressDisplay
    from referee.reports.tune import show_tuning
    from referee.text import count_of, say

    tuning = Tuning(bot, against or [], time, write, settings, ProgressDisplay(show_logs))
    state = tuning.state
    own, *others = (
        pinned(text, entry.name, entry.commit)
        for text, entry in zip([bot, *(against or [])], state.header.bots, strict=False)
    )
    flags = [word for other in others for word in ("--against", other)]
    flags += ["--resume", str(tuning.path), *resume_flags(settings, state.header)]
    again = command_to_paste("tune", [own], flags + ["--write"] * write + ["--json"] * as_json)

    def how_to_go_on() -> str:
        return f"{tuning.path} keeps {count_of(tuning.saved_trials, 'trial')}. To go on:\n  {again}"

    try:
        interrupt_on_signals()
        summary = tuning.play()
    except KeyboardInterrupt as interruption:
        exit_interrupted(interruption, f"Interrupted. {how_to_go_on()}")
    except RefereeError:
        if tuning.is_worth_resuming:
            say(how_to_go_on())
        raise
    try:
        tuning.write_gain(summary)
    finally:
        print_summary(summary, show_tuning, as_json)
    if tuning.manifest:
        done = "now has these options" if summary["written"] else "is unchanged: no gain was shown"
        say(f"{tuning.manifest.path} {done}.")
