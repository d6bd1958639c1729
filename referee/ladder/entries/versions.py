"""Which of a bot's versions is active: the one switch, and the ways that an earlier one returns."""

from __future__ import annotations

import time

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.errors import ForbiddenError, InputError, NotFoundError
from referee.ladder.entries import intake
from referee.ladder.ladder import Ladder
from referee.ladder.store import queries
from referee.ladder.store.tables import BotKind, Owner, Version, VersionState
from referee.text import quoted

BY_HOST = "The host benched it: "
"""How such a reason begins. A reason outlasts the state, until its version is active again."""
BY_AUDIT = "It failed an audit: "


def activate(session: Session, version: Version) -> Version | None:
    """Make a version stand for its bot, with the rating that it has. Returns the one replaced.

    If its build was removed meanwhile, its next match makes it again.
    """
    replaced = queries.entered_version(session, version.bot)
    if replaced is version:
        replaced = None
    elif replaced:
        replaced.state = VersionState.SUPERSEDED
    version.state, version.set_aside, version.reason = VersionState.ACTIVE, False, ""
    version.activated_at, version.forfeit_streak, version.strikes = time.time(), 0, 0.0
    return replaced


def reactivate(ladder: Ladder, owner: Owner, version_id: int) -> Version:
    """An owner's choice of an earlier version. It counts as an upload, as it may cost a build."""
    with ladder.db.write() as session:
        version = own_upload(session, ladder, owner, version_id)
        if version.state is VersionState.ACTIVE:
            return version
        if why := why_barred(session, version):
            raise InputError(f"{quoted(version.label)} cannot be made active: {why}")
        intake.count_return(session, ladder, owner, version.bot)
        activate(session, version)
        # The owner's last choice stands. `store_verdict` holds back an upload with a reason.
        pending = select(Version).filter_by(bot=version.bot, state=VersionState.PENDING)
        for upload in session.scalars(pending):
            upload.reason = (
                f"You made v{version.number} active after this upload, "
                "so it will be checked, but will not take that one's place."
            )
    return version


def own_upload(session: Session, ladder: Ladder, owner: Owner, version_id: int) -> Version:
    """A version of the owner's whose files the ladder has."""
    version = queries.find_version(session, version_id)
    if version.bot.owner_id != owner.id:
        raise ForbiddenError(f"{quoted(version.label)} belongs to somebody else")
    if version.bot.kind is BotKind.REMOTE:
        raise InputError(f"{quoted(version.label)} is remote, so the ladder has none of its files")
    if not ladder.folder.source(version.id).is_dir():
        raise NotFoundError(f"the ladder has lost the files of {version.label}; tell its host")
    return version


def why_barred(session: Session, version: Version) -> str:
    return why_not_again(version) or why_known_to_fail(session, version)


def why_not_again(version: Version) -> str:
    """What keeps a version that is not active from returning, if anything does."""
    if version.state is VersionState.PENDING:
        return "it is still being checked"
    if version.state is VersionState.FAILED:
        return "it failed its check; mend it and upload it again"
    if version.reason.startswith(BY_HOST):
        return "the host benched it; ask the host, or upload a new version"
    if version.reason.startswith(BY_AUDIT):
        return "it failed an audit, which only the host can overrule"
    if version.state is VersionState.RETIRED and version.activated_at is None:
        return "it was retired before it could play; download it and upload it again"
    return ""


def why_known_to_fail(session: Session, version: Version) -> str:
    """A failed audit holds for the same files under any of their owner's names."""
    for failed in queries.failed_audits(session, version.bot.owner_id):
        if failed.content_hash == version.content_hash:
            return f"these very files failed an audit as {failed.label}"
    return ""


def last_good(session: Session, broken: Version, most_strikes: float) -> Version | None:
    """The version to take a broken one's place: the last active that is not known as broken."""
    if broken.bot.kind is not BotKind.HOSTED or queries.current_season(session).final_started_at:
        return None
    others = select(Version).filter_by(bot=broken.bot, reason="").where(Version.id != broken.id)
    others = others.where(Version.strikes < most_strikes)
    latest = others.order_by(Version.activated_at.desc().nulls_last(), Version.number.desc())
    for version in session.scalars(latest).all():
        if version.content_hash != broken.content_hash and not why_barred(session, version):
            return version
    return None


def to_unbench(session: Session, entered: Version) -> Version | None:
    """The bot's benched version: the entered one, or a newer one that it stands in for."""
    if entered.state is VersionState.BENCHED:
        return entered
    if queries.current_season(session).final_started_at:
        return None  # The finalists are fixed.
    aside = select(Version).filter_by(bot=entered.bot, set_aside=True)
    return session.scalar(
        aside.where(Version.number > entered.number).order_by(Version.number.desc()).limit(1)
    )
