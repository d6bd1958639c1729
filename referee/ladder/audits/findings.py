"""Adding up what audits find, benching a bot that fails, and the host's last word."""

from __future__ import annotations

import logging
from collections import defaultdict
from typing import Any

from sqlalchemy import ColumnElement, delete, select, update
from sqlalchemy.orm import Session

from referee.analysis.audit.evidence import Evidence
from referee.ladder.entries.versions import BY_AUDIT
from referee.ladder.store.queries import IS_AUDIT_DUE, current_season
from referee.ladder.store.tables import (
    Audit,
    Job,
    JobKind,
    JobState,
    Match,
    MatchKind,
    Version,
    VersionState,
)
from referee.reports.audit import DOUBTS
from referee.text import count_of

_log = logging.getLogger(__name__)


def games_done(job: Job) -> int:
    """How many of its match's games, from the first, are in the version's total."""
    return int((job.result or {}).get("games", 0))


def add_evidence(
    session: Session, job: Job, found: Evidence, games: int, is_last: bool
) -> Evidence:
    """Count the job's next `games`, and act on the version's new total, which is returned."""
    audit, job.result = _audit_of(session, job.version), {"games": games_done(job) + games}
    total = latest = Evidence.from_json(audit.evidence) + found
    audit.evidence = total.to_json()
    if session.get_one(Match, job.match_id).kind is MatchKind.FINAL:
        latest = Evidence.from_json(audit.final_evidence or Evidence().to_json()) + found
        audit.final_evidence = latest.to_json()
    audit.problem = ""
    if telling := next((each for each in (total, latest) if each.verdict), None):
        _fail(session, audit, telling)
    elif doubt := latest.doubt:
        audit.problem = DOUBTS[doubt]
        if is_last:
            give_up(session, job, audit.problem)
    elif is_last:
        job.state = JobState.DONE
    return total


def give_up(session: Session, job: Job, reason: str) -> None:
    """In a final, the host must then decide."""
    job.state, job.reason = JobState.FAILED, reason
    _audit_of(session, job.version).problem = reason
    _log.warning("Match %d's audit did not clear %s: %s", job.match_id, job.version.label, reason)


def has_failed(session: Session, version: Version) -> bool:
    return bool(session.scalar(select(Audit.has_failed).filter_by(version_id=version.id)))


def failing_together(session: Session) -> list[list[Version]]:
    """For each bot whose versions' evidence has a verdict only in sum, those versions.

    The sum is as sound a test as each part, but shows only that one of them cheated, and not
    which. So it benches none, and only the host is told.
    """
    by_bot: defaultdict[int, list[Audit]] = defaultdict(list)
    for audit in session.scalars(select(Audit).where(~Audit.has_failed).order_by(Audit.version_id)):
        by_bot[audit.version.bot_id].append(audit)
    return [
        [audit.version for audit in audits]
        for audits in by_bot.values()
        if sum((Evidence.from_json(audit.evidence) for audit in audits), Evidence()).verdict
    ]


def overrule(session: Session, version: Version) -> None:
    """Set aside the evidence, and the audits that are owed. Only later games can count again."""
    session.execute(delete(Audit).filter_by(version_id=version.id))
    _close_jobs(session, version)
    if version.reason.startswith(BY_AUDIT):
        version.reason = ""


def requeue_failed(session: Session) -> None:
    """Try again those of the final's audits that cleared nobody."""
    failed = update(Job).filter_by(kind=JobKind.AUDIT, state=JobState.FAILED)
    of_final = _of_this_season(session, Match.kind == MatchKind.FINAL)
    session.execute(failed.where(of_final).values(state=JobState.WAITING, reason=""))


def end_season(session: Session) -> None:
    ended = {"state": JobState.FAILED, "reason": "its season ended"}
    session.execute(update(Job).where(IS_AUDIT_DUE).values(ended))
    session.execute(delete(Audit).where(~Audit.has_failed))


def summary_of(audit: Audit) -> dict[str, Any]:
    return Evidence.from_json(audit.evidence).summary() | {"problem": audit.problem or None}


def _audit_of(session: Session, version: Version) -> Audit:
    audit = session.get(Audit, version.id) or Audit(version=version, evidence=Evidence().to_json())
    session.add(audit)
    return audit


def _fail(session: Session, audit: Audit, evidence: Evidence) -> None:
    """No earlier version returns in its place, as that may well do the same."""
    version = audit.version
    audit.has_failed, audit.evidence = True, evidence.to_json()
    version.reason = (
        f"{BY_AUDIT}in {count_of(evidence.games, 'game')} it gained {evidence.gain['value']:.1f} "
        "points a hand by knowing more than its view."
    )
    if version.state is VersionState.ACTIVE:
        version.state = VersionState.BENCHED
    _close_jobs(session, version)
    _log.warning("%s is %s. %s", version.label, version.state, version.reason)


def _close_jobs(session: Session, version: Version) -> None:
    its = update(Job).filter_by(kind=JobKind.AUDIT, version_id=version.id)
    session.execute(its.where(_of_this_season(session)).values(state=JobState.DONE))


def _of_this_season(session: Session, *conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    matches = select(Match.id).filter_by(id=Job.match_id, season_id=current_season(session).id)
    return matches.where(*conditions).exists()
