"""`referee review`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from referee.cli import options as opt
from referee.game.schedule import MAX_GAMES
from referee.text import say


def review(
    record: opt.Record,
    bot: Annotated[
        list[str] | None, opt.text("--bot", "NAME", "Review only this bot. Repeatable.")
    ] = None,
    coach: Annotated[str, opt.text("--coach", "BOT", "A bot that calls view.report.")] = "ace",
    games: Annotated[
        int | None,
        opt.number("--games", MAX_GAMES, "Games to review. Default: about a minute's worth."),
    ] = None,
    html: Annotated[
        Path | None, opt.text("--html", "FILE", "Also write the review as a web page.")
    ] = None,
    option: opt.BotOptions = None,
    startup_time: opt.StartupTime = None,
    rebuild: opt.Rebuild = False,
    as_json: opt.AsJson = False,
    concurrency: opt.Concurrency = None,
    cluster: opt.Cluster = None,
) -> None:
    """Say which decisions of a record were wrong, and what was right.

    A coach values every choice from what that seat knew, so bad luck is no mistake.
    """
    settings = opt.settings_from(locals(), "record", "bot", "coach", "html")
    from referee.analysis.review.run import Review
    from referee.cli import closing
    from referee.reports.progress import ProgressDisplay
    from referee.reports.review import show_review, with_commands
    from referee.viewer.page import render_page
    from referee.viewer.saving import check_page_path, save_page

    def report() -> None:
        try:
            closing.print_summary(with_commands(run, coach), show_review, as_json)
        finally:
            if html:
                say(f"Page: {save_page(render_page(record, review=run.judged()), html)}")

    if html:
        check_page_path(html, record)
    run = Review(record, coach, bot or (), settings, ProgressDisplay())
    closing.examine_and_report(run.play, report, lambda: run.tally.games, "reviewed")
