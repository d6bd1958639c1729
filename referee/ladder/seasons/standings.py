"""A season's standings, as they are archived and for a spreadsheet."""

from __future__ import annotations

import itertools
from typing import Any

from sqlalchemy.orm import Session

from referee.errors import NotFoundError
from referee.ladder.seasons.finals import final_table
from referee.ladder.store.queries import current_season, leaderboard
from referee.ladder.store.tables import Season, Version

_COLUMNS = ("name", "version", "owner", "rating", "low", "high", "games", "provisional", "kind")
_FINAL_COLUMNS = ("points", "wins", "games")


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
        "final": final_table(session, season),
    }


def leaderboard_row(version: Version) -> dict[str, Any]:
    return {
        "id": version.id,
        "name": version.bot.name,
        "version": version.number,
        "owner": version.bot.owner.name,
        "rating": _rounded(version.rating),
        "low": _rounded(version.low),
        "high": _rounded(version.high),
        "games": version.games,
        "provisional": version.provisional,
        "kind": str(version.bot.kind),
        "state": str(version.state),
    }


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
        rows.append([rank, *(bot[key] for key in _COLUMNS), bot["state"], *final])
    return rows


def _rounded(rating: float | None) -> float | None:
    return None if rating is None else round(rating, 1)
