"""What an owner sees of their reviews. Nothing here is for any other visitor."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from sqlalchemy.orm import Session

from referee.errors import NotFoundError
from referee.ladder.entries import reviews
from referee.ladder.store.tables import Job, JobState, Owner, Version
from referee.ladder.web import models
from referee.ladder.web.site import Site

_RECENT = 10


def review_info(site: Site, job: Job) -> models.Review:
    progress = site.status.job_progress.get(job.id) if job.state is JobState.WAITING else None
    fields: dict[str, Any] = {"created_at": job.created_at, "result": job.result}
    return models.Review(
        match_id=job.match_id,
        bot=models.VersionName(**job.version.names()),
        state=job.state if progress is None else JobState.RUNNING,
        progress=progress,
        reason=job.reason or None,
        **fields,
    )


def reviews_in(
    site: Site, session: Session, match_id: int, own: Iterable[Version]
) -> list[tuple[Version, models.Review | None]]:
    jobs = ((version, reviews.latest_review(session, match_id, version.id)) for version in own)
    return [(version, review_info(site, job) if job else None) for version, job in jobs]


def recent_reviews(site: Site, session: Session, owner: Owner) -> list[models.Review]:
    """Newest first, without those that failed and were asked for again."""
    latest: dict[tuple[int, int], Job] = {}
    for job in session.scalars(reviews.asked_by(owner).order_by(Job.id.desc()).limit(_RECENT)):
        latest.setdefault((job.match_id, job.version_id), job)
    return [review_info(site, job) for job in latest.values()]


def judgements_for(site: Site, owner: Owner, match_id: int, version_id: int) -> str:
    """The path of a review's file."""
    with site.ladder.db.read() as session:
        job = reviews.own_review(session, owner, match_id, version_id)
    if job.state is not JobState.DONE:
        raise NotFoundError("only a review that is done has a replay")
    if not (file := site.ladder.folder.job_file(match_id, job.id)).is_file():
        raise NotFoundError("the replay of this review was removed to save disk")
    return str(file)
