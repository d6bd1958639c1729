"""An owner's request to have their bot's play in a match reviewed."""

from __future__ import annotations

from importlib.util import find_spec

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from referee.bots.spec import SEARCH_EXTRA
from referee.errors import ForbiddenError, NotFoundError, TooOftenError
from referee.ladder.entries.intake import check_rate
from referee.ladder.ladder import Ladder
from referee.ladder.settings import Settings
from referee.ladder.store import queries
from referee.ladder.store.tables import Bot, Job, JobKind, JobState, Owner, Version
from referee.text import count_of


def why_no_reviews(settings: Settings) -> str | None:
    if not settings.uploads.reviews_per_hour:
        return "this ladder reviews no matches; its host can raise reviews_per_hour in ladder.toml"
    if find_spec("numba") is None:
        return f"this ladder reviews no matches until its host installs an extra: {SEARCH_EXTRA}"
    return None


def asked_by(owner: Owner) -> Select[Job]:
    reviews = select(Job).filter_by(kind=JobKind.REVIEW)
    return reviews.join(Version).join(Bot).where(Bot.owner_id == owner.id)


def latest_review(session: Session, match_id: int, version_id: int) -> Job | None:
    asked = select(Job).filter_by(kind=JobKind.REVIEW, match_id=match_id, version_id=version_id)
    return session.scalar(asked.order_by(Job.id.desc()).limit(1))


def own_review(session: Session, owner: Owner, match_id: int, version_id: int) -> Job:
    """Anybody else is refused first, and so cannot tell whether there is one."""
    _, version = queries.own_side(session, owner, match_id, version_id, "review")
    if job := latest_review(session, match_id, version_id):
        return job
    raise NotFoundError(f"you have asked for no review of {version.label} in match {match_id}")


def request_review(ladder: Ladder, owner: Owner, match_id: int, version_id: int) -> None:
    """Asking again costs nothing and changes nothing, unless the review has failed."""
    limit = ladder.settings.uploads.reviews_per_hour
    with ladder.db.write() as session:
        match, version = queries.own_side(session, owner, match_id, version_id, "review")
        earlier = latest_review(session, match_id, version_id)
        if earlier and earlier.state is not JobState.FAILED:
            return
        if why := why_no_reviews(ladder.settings):
            raise ForbiddenError(why)
        queries.stored_record(ladder.folder, match)
        own = asked_by(owner)
        check_rate(session, own, Job.created_at, limit, "review")
        # A ladder may have no time to spare for hours.
        if len(session.scalars(own.where(Job.state == JobState.WAITING)).all()) >= limit:
            raise TooOftenError(f"you have {count_of(limit, 'review')} waiting; let one end first")
        session.add(Job(kind=JobKind.REVIEW, match_id=match_id, version=version))
