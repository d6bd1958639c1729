"""Closing a season's entries, and ending it. A running server learns of both from the database."""

from __future__ import annotations

import time
from datetime import datetime
from typing import Any

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from referee.errors import InputError
from referee.ladder.audits import findings
from referee.ladder.ladder import Ladder
from referee.ladder.ranking import ratings
from referee.ladder.ranking.fixtures import void_all
from referee.ladder.seasons import finals
from referee.ladder.seasons.standings import figures_of, standings_of
from referee.ladder.store import queries
from referee.ladder.store.tables import Match, Pairing, RatingPoint, Season, Version
from referee.text import quoted

_TIME_EXAMPLE = "give a date and a time, like 2031-05-30T17:00 (local) or 2031-05-30T17:00+02:00"


def parse_deadline(text: str) -> float:
    """An ISO date and time, local unless it has an offset."""
    typed = text.strip().upper()
    try:
        moment = datetime.fromisoformat(typed)
        deadline = moment.timestamp()
        datetime.fromtimestamp(deadline).astimezone()  # It must be possible to show it.
    except (ValueError, OverflowError, OSError):
        raise InputError(f"{quoted(text)} is not a time; {_TIME_EXAMPLE}") from None
    if "T" not in typed and " " not in typed:
        raise InputError(f"{quoted(text)} could mean that day's start or end; {_TIME_EXAMPLE}")
    if deadline < time.time():
        raise InputError(f"{quoted(text)} has passed; leave out --at to close entries now")
    return deadline


def set_deadline(session: Session, deadline: float | None) -> None:
    season = queries.current_season(session)
    if season.final_started_at is not None:
        raise InputError("the final has begun, so entries stay closed until the season is archived")
    season.entries_close_at = deadline


def archive_season(ladder: Ladder, name: str, *, force: bool) -> Season:
    """Store the standings and begin the next season. Returns the one that ended."""
    # Play stops first, so that the ratings that are stored count every finished match.
    with ladder.db.write() as session:
        season = queries.current_season(session)
        if not force and not finals.read_final(session, season).is_finished:
            raise InputError(
                "the final is not finished; referee ladder final shows what is left, "
                "and --force archives it as it stands"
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
            ended.standings, ended.figures = standings_of(session, ended), figures_of(session)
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
