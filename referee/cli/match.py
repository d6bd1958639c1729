"""`referee match`."""

from __future__ import annotations

from typing import Annotated

import typer

from referee.cli import options as opt


def match(
    bots: Annotated[
        list[str],
        typer.Argument(
            metavar="BOT...", help="Two bots, one for each partnership, or four, for N E S W."
        ),
    ],
    games: opt.Games = None,
    sprt: opt.Sprt = None,
    alpha: opt.Alpha = None,
    beta: opt.Beta = None,
    seed: opt.Seed = None,
    rules: opt.RulesFile = None,
    target: opt.Target = None,
    deals: opt.DealsFile = None,
    no_duplicate: opt.NoDuplicate = False,
    hand_pairs: opt.HandPairs = False,
    against: opt.Against = None,
    partner: opt.Partner = None,
    option: opt.BotOptions = None,
    move_time: opt.MoveTime = None,
    time_bank: opt.TimeBank = None,
    startup_time: opt.StartupTime = None,
    rebuild: opt.Rebuild = False,
    no_clock: opt.NoClock = False,
    strict: opt.Strict = None,
    out: opt.Out = None,
    resume: opt.Resume = None,
    as_json: opt.AsJson = False,
    concurrency: opt.Concurrency = None,
    tables: opt.Tables = None,
    shared_process: opt.SharedProcess = False,
    cluster: opt.Cluster = None,
    show_logs: opt.ShowLogs = False,
    trace: opt.Trace = False,
) -> None:
    """Play a match and record it.

    A BOT is a built-in (random, novice, mason, charlie, ace), a .py file, a folder with a
    bot.toml, or a quoted command. BOT@REVISION is a file or folder as git has it, like mybot@HEAD.
    NAME=BOT gives it another name. The word manual leaves its seats open for a bot
    that you start yourself, as in a debugger.
    """
    settings = opt.settings_from(locals(), "bots")
    from referee.cli.closing import play_and_report, print_summary
    from referee.matches.run import Match
    from referee.reports.match import show_match
    from referee.reports.progress import ProgressDisplay

    run = Match(bots, settings, ProgressDisplay(show_logs))
    play_and_report(run, bots, lambda: print_summary(run.summary(), show_match, as_json), as_json)
