"""Putting matches in the queue, and giving them up."""

from __future__ import annotations

import time

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from referee.ladder.ranking.opponents import camp_of
from referee.ladder.store.queries import current_season
from referee.ladder.store.tables import BotKind, Match, MatchKind, MatchState, Version
from referee.records.header import hash_key
from spades_sdk.deals import random_seed

MOST_ATTEMPTS = 5
"""After so many starts that the host failed, a match is given up, unless it is a final's."""


def is_rated_pairing(first: Version, second: Version) -> bool:
    one, other = first.bot, second.bot
    if one.kind is other.kind is BotKind.REMOTE:
        return False  # A remote bot is measured against hosted ones.
    return camp_of(one.kind, one.id, one.owner_id) != camp_of(other.kind, other.id, other.owner_id)


def queue_match(
    session: Session,
    first: Version,
    second: Version,
    kind: MatchKind,
    games: int,
    *,
    challenger_id: int | None = None,
) -> Match:
    key = random_seed()
    match = Match(
        season_id=current_season(session).id,
        first=first,
        second=second,
        kind=kind,
        rated=kind is MatchKind.LADDER and is_rated_pairing(first, second),
        challenger_id=challenger_id,
        games=games,
        key=key,
        key_hash=hash_key(key),
    )
    session.add(match)
    session.flush()
    return match


def void(match: Match, note: str) -> None:
    match.state, match.note, match.finished_at = MatchState.VOID, note, time.time()


def void_all(session: Session, note: str, *conditions: ColumnElement[bool]) -> None:
    for match in session.scalars(select(Match).where(*conditions)).all():
        void(match, note)
