"""A season's standings, as they are archived and for a spreadsheet."""

from __future__ import annotations

import itertools
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session, undefer

from referee.errors import NotFoundError
from referee.ladder.seasons.finals import read_final
from referee.ladder.store.queries import ANCHOR, current_season, leaderboard
from referee.ladder.store.tables import RatingPoint, Season, Version

_COLUMNS = ("name", "version", "owner", "rating", "low", "high", "games", "provisional", "kind")
_FINAL_COLUMNS = ("points", "wins", "games", "withdrawn")


def find_season(session: Session, number: int | None) -> Season:
    """A season by its number; without one, the current season."""
    current = current_season(session)
    if number is None:
        return current
    if not 1 <= number <= current.id:
        raise NotFoundError(f"there is no season {number}; the current one is {current.id}")
    return session.get_one(Season, number)


def standings_of(session: Session, season: Season) -> dict[str, Any]:
    return season.standings or {
        "bots": [leaderboard_row(version) for version in leaderboard(session)],
        "final": read_final(session, season).table,
    }


def figures_of(session: Session) -> dict[str, Any]:
    """What a bot's page shows of each version that has played, for the season's archive."""
    played = select(Version).where(Version.scouting.is_not(None) | (Version.games > 0))
    figures: dict[str, dict[str, Any]] = {
        str(version.id): leaderboard_row(version) | {"scouting": version.scouting, "history": []}
        for version in session.scalars(played.options(undefer(Version.scouting)))
    }
    for point in session.execute(select(RatingPoint.__table__).order_by(RatingPoint.games)):
        if kept := figures.get(str(point.version_id)):
            ends = {key: _rounded(getattr(point, key)) for key in ("rating", "low", "high")}
            kept["history"].append({"games": point.games, **ends})
    return figures


def leaderboard_row(version: Version) -> dict[str, Any]:
    return {
        **version.names(),
        "rating": _rounded(version.rating),
        "low": _rounded(version.low),
        "high": _rounded(version.high),
        "games": version.games,
        "provisional": version.provisional,
        "kind": str(version.bot.kind),
        "state": str(version.state),
    }


def has_rating(name: str, rating: float | None, games: int) -> bool:
    """A rating without games is only the fit's first guess, and is not shown."""
    return rating is not None and (games > 0 or name == ANCHOR)


def standings_rows(standings: dict[str, Any]) -> list[list[Any]]:
    """A heading and a row for each bot. One without a rated game has no rank."""
    finalists = {
        row["id"]: [place, *(row[key] for key in _FINAL_COLUMNS)]
        for place, row in enumerate(standings["final"], 1)
    }
    final_heading = [f"final_{key}" for key in ("rank", *_FINAL_COLUMNS)]
    rows: list[list[Any]] = [["rank", *_COLUMNS, "state", *final_heading]]
    places = itertools.count(1)
    for bot in sorted(standings["bots"], key=lambda bot: not bot["games"]):
        rank = next(places) if bot["games"] else None
        final = finalists.get(bot["id"], [None] * len(final_heading))
        is_rated = has_rating(bot["name"], bot["rating"], bot["games"])
        shown = bot if is_rated else bot | dict.fromkeys(("rating", "low", "high"))
        rows.append([rank, *(shown[key] for key in _COLUMNS), bot["state"], *final])
    return rows


def _rounded(rating: float | None) -> float | None:
    return None if rating is None else round(rating, 1)
