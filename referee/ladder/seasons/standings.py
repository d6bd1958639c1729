"""A season's standings, as they are archived and for a spreadsheet."""

from __future__ import annotations

from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session, undefer

from referee.errors import NotFoundError
from referee.ladder.seasons.finals import read_final
from referee.ladder.seasons.ranks import Row, ranked_first, with_ranks
from referee.ladder.store.queries import ANCHOR, current_season, leaderboard
from referee.ladder.store.tables import RatingPoint, Season, Version

_NAMES, _ENDS = ("name", "version", "owner"), ("rating", "low", "high")
_COLUMNS = ("rank", *_NAMES, *_ENDS, "games", "provisional", "kind", "state")
_FINAL_COLUMNS = ("rank", "points", "wins", "games", "withdrawn")


def find_season(session: Session, number: int | None) -> Season:
    """A season by its number; without one, the current season."""
    current = current_season(session)
    if number is None:
        return current
    if not 1 <= number <= current.id:
        raise NotFoundError(f"there is no season {number}; the current one is {current.id}")
    return session.get_one(Season, number)


def board_of(session: Session, season: Season) -> list[Row]:
    """Its leaderboard, with ranks: as it was archived, or else as it stands."""
    kept = season.standings
    return with_ranks(kept["bots"] if kept else map(leaderboard_row, leaderboard(session)))


def figures_of(session: Session) -> dict[str, Any]:
    """What a bot's page shows of each version that has played, for the season's archive."""
    played = select(Version).where(Version.scouting.is_not(None) | (Version.games > 0))
    figures: dict[str, dict[str, Any]] = {
        str(version.id): leaderboard_row(version) | {"scouting": version.scouting, "history": []}
        for version in session.scalars(played.options(undefer(Version.scouting)))
    }
    for point in session.execute(select(RatingPoint.__table__).order_by(RatingPoint.games)):
        if kept := figures.get(str(point.version_id)):
            kept["history"].append({key: getattr(point, key) for key in ("games", *_ENDS)})
    return figures


def leaderboard_row(version: Version) -> Row:
    return {
        **version.names(),
        **{key: getattr(version, key) for key in (*_ENDS, "games", "provisional")},
        "kind": str(version.bot.kind),
        "state": str(version.state),
    }


def has_rating(name: str, rating: float | None, games: int) -> bool:
    """A rating without games is only the fit's first guess, and is not shown."""
    return rating is not None and (games > 0 or name == ANCHOR)


def shown_figures(row: Row) -> Row:
    """The row without a rating that is only a guess."""
    is_rated = has_rating(row["name"], row["rating"], row["games"])
    return row if is_rated else row | dict.fromkeys(_ENDS)


def rounded(row: Row) -> Row:
    """For CSV and JSON. What is stored stays exact, or a page would round it a second time."""
    return row | {key: round(row[key], 1) for key in _ENDS if row.get(key) is not None}


def standings_rows(session: Session, season: Season) -> list[list[Any]]:
    """A heading, and a row for each version on the leaderboard or in the final."""
    bots = ranked_first(board_of(session, season))
    rows = {bot["id"]: rounded(shown_figures(bot)) for bot in bots}
    for finalist in read_final(session, season).table:
        # A benched finalist may have given way to its bot's earlier version.
        row = rows.setdefault(finalist["id"], {key: finalist[key] for key in _NAMES})
        row |= {f"final_{key}": finalist[key] for key in _FINAL_COLUMNS}
    heading = [*_COLUMNS, *(f"final_{key}" for key in _FINAL_COLUMNS)]
    return [heading, *([row.get(key) for key in heading] for row in rows.values())]
