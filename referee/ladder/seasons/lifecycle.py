"""Ending a season. A running server learns of it from the database."""

from __future__ import annotations

import time
from typing import Any

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from referee.errors import InputError
from referee.ladder.advice import command
from referee.ladder.audits import findings
from referee.ladder.ladder import Ladder
from referee.ladder.ranking import ratings
from referee.ladder.ranking.fixtures import void_all
from referee.ladder.seasons import finals
from referee.ladder.seasons.standings import board_of, figures_of
from referee.ladder.store import queries
from referee.ladder.store.tables import Match, MatchState, Pairing, RatingPoint, Season, Version


def archive_season(ladder: Ladder, name: str, *, force: bool) -> Season:
    """Store the standings and begin the next season. Returns the one that ended."""
    # Play stops first, so that the ratings that are stored count every finished match.
    with ladder.db.write() as session:
        season = queries.current_season(session)
        _refuse_if_empty(session, season)
        if not force and not finals.read_final(session, season).is_finished:
            raise InputError(
                "the final is not finished, and --force would archive it with no winner. "
                f"To see what is left: {command('final', ladder.folder.root)}"
            )
        was_paused, season.paused = season.paused, True
        _void_unplayed(session)
    try:
        ratings.refit(ladder)
        with ladder.db.write() as session:
            ended = session.get_one(Season, season.id)
            if ended.archived_at is not None:
                raise InputError(f"another command has just archived season {ended.id}")
            _void_unplayed(session)
            table = finals.read_final(session, ended).table
            ended.standings = {"bots": board_of(session, ended), "final": table}
            ended.figures = figures_of(session)
            ended.name, ended.archived_at, ended.paused = name, time.time(), False
            reset_ratings(session)
            findings.end_season(session)
            # A running server plays on as it did.
            session.add(Season(paused=was_paused, conditions=ended.conditions))
    except BaseException:
        with ladder.db.write() as session:
            session.get_one(Season, season.id).paused = was_paused
        raise
    return ended


def _refuse_if_empty(session: Session, season: Season) -> None:
    """A final is something to keep even unplayed, and only an archive opens entries after it."""
    played = select(Match.id).filter_by(season_id=season.id, state=MatchState.DONE)
    if season.final_started_at is None and not session.scalar(played.limit(1)):
        earlier = f"season {season.id - 1} is archived already, and " if season.id > 1 else ""
        raise InputError(
            f"{earlier}season {season.id} has had no match, so there is nothing to archive"
        )


def _void_unplayed(session: Session) -> None:
    void_all(session, "Its season ended.", Match.state.in_(queries.UNPLAYED))


def reset_ratings(session: Session) -> None:
    session.execute(delete(Pairing))
    session.execute(delete(RatingPoint))
    unrated: dict[str, Any] = dict.fromkeys(("rating", "low", "high", "scouting"))
    session.execute(update(Version).values(**unrated, provisional=True, games=0, forfeit_streak=0))
    for version in filter(queries.is_anchor, session.scalars(select(Version)).all()):
        version.rating = version.low = version.high = queries.ANCHOR_RATING
        version.provisional = False
