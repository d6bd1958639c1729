"""Seasons: the current one as it stands, and the others as they were archived."""

from __future__ import annotations

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.errors import NotFoundError
from referee.ladder.seasons import finals
from referee.ladder.store.tables import Season
from referee.ladder.web import bot_views, models


def season_info(season: Season) -> models.SeasonInfo:
    info = models.SeasonInfo.model_validate(season, from_attributes=True)
    info.name = info.name or f"Season {season.id}"
    return info


def seasons(session: Session) -> list[models.SeasonInfo]:
    return [*map(season_info, session.scalars(select(Season).order_by(Season.id.desc())))]


def season_detail(session: Session, season_id: int) -> models.SeasonDetail:
    season = session.get(Season, season_id)
    if season is None:
        raise NotFoundError(f"there is no season {season_id}")
    standings = season.standings or {
        "bots": [entry.model_dump() for entry in bot_views.leaderboard(session).bots],
        "final": finals.final_table(session, season) if season.final_started_at else [],
    }
    return models.SeasonDetail.model_validate(season_info(season).model_dump() | standings)
