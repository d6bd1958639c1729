"""`referee.review` and its result."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TypedDict, Unpack

from referee.analysis.review.run import DEFAULT_COACH, Review
from referee.api.keywords import PathText, settings_of
from referee.api.results import Estimate, Json, Result
from referee.bots.naming import BotLike
from referee.errors import InputError
from referee.reports.progress import ProgressDisplay
from referee.reports.review import show_review, with_commands
from referee.seats.listener import Listener
from referee.viewer.page import render_page
from referee.viewer.saving import check_page_path, save_page


class ReviewKeywords(TypedDict, total=False):
    games: int
    options: Mapping[str, Mapping[str, object]]
    startup_time: float | str
    rebuild: bool
    concurrency: int
    cluster: str


@dataclass(frozen=True)
class ReviewedBot:
    """One bot's losses, in points.

    kinds    `decisions`, `mistakes` and `loss_per_hand` again, for `bidding`, `leading`,
             `following` and `void`.
    habits   Each has `key`, `habit`, `advice`, `loss_per_hand`, `times`, `hands` and `example`.
    """

    name: str
    hands: int
    decisions: int
    mistakes: int
    loss_per_hand: Estimate
    kinds: dict[str, Json]
    habits: list[Json]


@dataclass(frozen=True)
class Mistake:
    """`values` has each `choice` with its `points`, `win` and `loss`, best first.

    Choices are spelt as in records, and declining blind nil is `no_blind_nil`. `command` asks the
    bot again.
    """

    game: int
    hand: int
    decision: int
    seat: str
    bot: str
    choice: int | str
    best: int | str
    loss: float
    chance_lost: float
    position: Json
    values: list[Json]
    command: str | None


@dataclass(frozen=True, repr=False)
class ReviewResult(Result):
    """`games` and `hands` are those that were reviewed. `mistakes` has the worst 100, in order."""

    _show = show_review

    record: str
    coach: str
    games: int
    hands: int
    seconds: float
    warnings: list[str]
    bots: list[ReviewedBot]
    mistakes: list[Mistake]


def review(
    record: PathText,
    *,
    bot: str | Iterable[str] | None = None,
    coach: BotLike = DEFAULT_COACH,
    html: PathText | None = None,
    progress: bool = False,
    **keywords: Unpack[ReviewKeywords],
) -> ReviewResult:
    """Have a coach judge the decisions of a record, or those of the bots with these names."""
    settings = settings_of("review", keywords, ReviewKeywords, "bot", "coach", "html", "progress")
    bots = [*bot] if isinstance(bot, Iterable) and not isinstance(bot, str) else [bot or ""]
    if not all(isinstance(name, str) for name in bots):
        raise InputError("bot takes a name that is in the record, or a list of them")
    if not all(isinstance(path, str | PathLike) for path in (record, html or "")):
        raise InputError("record and html must be paths, such as a match's result.record")
    if html:
        check_page_path(Path(html), Path(record))
    display = ProgressDisplay() if progress else Listener()
    run = Review(Path(record), coach, bots if bot else (), settings, display)
    run.play()
    if html:
        save_page(render_page(run.record, review=run.judged()), Path(html))
    return ReviewResult.from_dict(with_commands(run, coach))
