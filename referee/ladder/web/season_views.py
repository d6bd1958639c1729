"""Seasons: the current one as it stands, and the others as they were archived."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.ladder.ladder import Ladder
from referee.ladder.seasons.finals import Final, read_final
from referee.ladder.seasons.standings import board_of
from referee.ladder.store.tables import Bot, Match, MatchState, Season, Version
from referee.ladder.web import bot_views, models

_FIGURES = ("rating", "low", "high", "games", "provisional", "state")


@dataclass(frozen=True)
class PastVersion:
    """A version as it was when a season was archived."""

    detail: models.VersionDetail
    was_entered: bool
    is_complete: bool
    """False if the season was archived without charts, scouting and replaced versions' ratings."""
    finalist: dict[str, Any] | None


def season_info(season: Season) -> models.SeasonInfo:
    info = models.SeasonInfo.model_validate(season, from_attributes=True)
    info.name = season.title
    return info


def seasons(session: Session) -> list[models.SeasonInfo]:
    return [*map(season_info, session.scalars(select(Season).order_by(Season.id.desc())))]


def season_detail(session: Session, season: Season, final: Final) -> models.SeasonDetail:
    return models.SeasonDetail.model_validate(
        season_info(season).model_dump()
        | {"bots": board_of(session, season), "final": final.table}
        | {"final_finished": final.is_finished if final.table else None}
        | {"final_audits": len(final.audits)}
    )


def past_version(
    ladder: Ladder, session: Session, season: Season, bot: Bot, number: int | None
) -> PastVersion:
    """Without a number, it is the version that ended the season on the leaderboard."""
    board = board_of(session, season)
    number = number or next((row["version"] for row in board if row["name"] == bot.name), None)
    version = bot_views.numbered_version(session, bot, number)
    entry = next((row for row in board if row["id"] == version.id), None)
    # One version's figures only: all of them may be megabytes.
    stored = select(Season.figures[str(version.id)], Season.figures.is_not(None))
    kept, is_complete = session.execute(stored.where(Season.id == season.id)).one()
    kept = kept or entry or {}
    met = bot_views.head_to_head(session, _pair_counts(session, season, version))
    places = {row["id"]: place for place, row in enumerate(board)}
    met.sort(key=lambda row: places.get(row.opponent.id, len(board)))
    summed = {"games": sum(row.games for row in met if row.counted), "provisional": False}
    info = models.VersionInfo.model_validate(
        dict(bot_views.version_info(version, None))
        | dict.fromkeys(("rating", "low", "high"))
        | summed
        | {key: kept[key] for key in _FIGURES if key in kept}
    )
    history = [models.RatingPoint(**point) for point in kept.get("history", [])]
    detail = models.VersionDetail(
        **dict(info),
        log=None,
        comparison=None,
        history=history,
        **bot_views.scouting_fields(ladder, version, kept.get("scouting")),
        head_to_head=met,
    )
    finalists = (row for row in read_final(session, season).table if row["id"] == version.id)
    return PastVersion(detail, entry is not None, is_complete, next(finalists, None))


def _pair_counts(session: Session, season: Season, version: Version) -> dict[int, list[int]]:
    """A version's rated results by opponent, summed from the season's matches."""
    totals: defaultdict[int, list[int]] = defaultdict(lambda: [0] * 5)
    sides = ((Match.first_id, Match.second_id, 1), (Match.second_id, Match.first_id, -1))
    for own, other, direction in sides:
        query = select(other, Match.pair_counts).where(own == version.id, Match.rated)
        done = query.where(Match.season_id == season.id, Match.state == MatchState.DONE)
        for opponent, counts in session.execute(done):
            for points, count in enumerate((counts or [])[::direction]):
                totals[opponent][points] += count
    return totals
