"""`referee audit`."""

from __future__ import annotations

from typing import Annotated

from referee.cli import options as opt

_MOST_GAMES = 10_000


def audit(
    record: opt.Record,
    bot: opt.Bot,
    games: Annotated[
        int | None, opt.number("--games", _MOST_GAMES, "Games to audit. Default: 200.")
    ] = None,
    startup_time: opt.StartupTime = None,
    as_json: opt.AsJson = False,
    concurrency: opt.Concurrency = None,
    cluster: opt.Cluster = None,
) -> None:
    """Find out whether a bot knew cards that it was not shown.

    A fresh process is asked each seat's decisions again, with no partner running. A bot that was
    passed cards did better the first time, and only on the real deal.

    BOT must be the version that played. It gets the record's options and clock.
    """
    settings = opt.settings_from(locals(), "record", "bot")
    from referee.analysis.audit.run import Audit
    from referee.cli import closing
    from referee.reports.audit import show_audit
    from referee.reports.progress import ProgressDisplay

    def report() -> None:
        closing.print_summary(run.summary(), show_audit, as_json)

    run = Audit(record, bot, settings, ProgressDisplay())
    closing.examine_and_report(run.play, report, lambda: run.evidence.games, "audited")
