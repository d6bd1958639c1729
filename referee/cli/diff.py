"""`referee diff`."""

from __future__ import annotations

from typing import Annotated

import typer

from referee.cli import options as opt
from referee.errors import RefereeError
from referee.game.schedule import MAX_GAMES
from referee.text import count_of, say


def diff(
    old: Annotated[str, typer.Argument(metavar="OLD", help="The bot that plays the games.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="The bot that is compared with it.")],
    against: Annotated[
        str, typer.Option("--against", metavar="BOT", help="OLD's opponent.")
    ] = "mason",
    partner: Annotated[
        str | None, opt.text("--partner", "BOT", "OLD's and NEW's partner. Default: themselves.")
    ] = None,
    games: Annotated[
        int | None, opt.number("--games", MAX_GAMES, "Games for OLD to play. Default: 40.")
    ] = None,
    top: Annotated[int, opt.text("--top", "N", "Largest swings to show.")] = 5,
    seed: opt.Seed = None,
    rules: opt.RulesFile = None,
    target: opt.Target = None,
    deals: opt.DealsFile = None,
    option: opt.BotOptions = None,
    move_time: Annotated[
        str | None,
        opt.text("--move-time", "TIME", "Time before a bot counts as hung. Default: 10s."),
    ] = None,
    startup_time: opt.StartupTime = None,
    rebuild: opt.Rebuild = False,
    out: opt.Out = None,
    as_json: opt.AsJson = False,
    concurrency: opt.Concurrency = None,
) -> None:
    """Show where two bots decide differently, and what it is worth.

    OLD plays, and NEW is asked at each of its positions. Where they differ, the hand is
    finished both ways. The swings in points add up to what NEW gains over OLD.

    Bots are named as in match. To compare two settings of one bot:
    referee diff old=bot.py new=bot.py --option new.KEY=VALUE
    """
    settings = opt.settings_from(locals(), "old", "new", "against", "top")
    from referee.analysis.diff.run import Diff
    from referee.analysis.diff.summary import summarise_diff
    from referee.cli import closing
    from referee.reports.commands import ask_commands
    from referee.reports.diff import show_diff
    from referee.reports.progress import ProgressDisplay

    def report() -> None:
        closing.print_summary(summarise_diff(run, ask_command), show_diff, as_json)

    def kept() -> str:
        if games := run.recording.games:
            return f"{run.recording.path} keeps the {count_of(games, 'game')} that were compared."
        return "No game was compared, so no record is kept."

    run = Diff((old, new, against), top, settings, ProgressDisplay())
    ask_command = ask_commands(run.typed, run.bots, run.recording.path)
    try:
        closing.interrupt_on_signals()
        run.play()
    except KeyboardInterrupt as interruption:
        if run.tally.games:
            closing.print_if_possible(report)
        closing.exit_interrupted(interruption, f"Interrupted. {kept()}")
    except RefereeError:
        if run.recording.logs.paths:
            say(f"The bots' logs are in {run.recording.log_folder}")
        say(kept())
        raise
    report()
