"""Queuing audits, in the transaction that counts a match: its record is then kept for them."""

from __future__ import annotations

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from referee.ladder.audits.findings import has_failed
from referee.ladder.store import queries
from referee.ladder.store.tables import (
    Bot,
    BotKind,
    Job,
    JobKind,
    Match,
    MatchKind,
    MatchState,
    Version,
    VersionState,
)

LEADERS = 8
# For each bot. Matches are played far faster than they are audited.
_MOST_WAITING = 3


def queue_audits(session: Session, match: Match) -> None:
    if match.kind is MatchKind.FINAL:
        _queue_for_final(session, match.season_id)
    elif match.rated:
        for version in (match.first, match.second):
            if _may_be_audited(session, version) and _is_wanted(session, version):
                session.add(Job(kind=JobKind.AUDIT, match_id=match.id, version=version))


def _queue_for_final(session: Session, season: int) -> None:
    """For all of its finished matches, as some may be from before an upgrade."""
    jobs = select(Job.id).filter_by(kind=JobKind.AUDIT, match_id=Match.id).exists()
    done = select(Match).filter_by(season_id=season, kind=MatchKind.FINAL, state=MatchState.DONE)
    for match in session.scalars(done.where(~jobs)).all():
        for version in (match.first, match.second):
            if _may_be_audited(session, version):
                session.add(Job(kind=JobKind.AUDIT, match_id=match.id, version=version))


def _may_be_audited(session: Session, version: Version) -> bool:
    return version.bot.kind is BotKind.HOSTED and not has_failed(session, version)


def _is_wanted(session: Session, version: Version) -> bool:
    """Whether it leads, or its owner has been caught before, and it has room in the queue."""
    waiting = select(func.count(Job.id)).join(Version).where(Version.bot_id == version.bot_id)
    if (session.scalar(waiting.where(queries.IS_AUDIT_DUE)) or 0) >= _MOST_WAITING:
        return False
    hosted = select(Version.id).join(Bot).where(Bot.kind == BotKind.HOSTED)
    active = hosted.where(Version.state == VersionState.ACTIVE)
    leaders = active.order_by(*queries.BEST_FIRST).limit(LEADERS)
    is_leader = version.id in session.scalars(leaders).all()
    return is_leader or bool(queries.failed_audits(session, version.bot.owner_id))
