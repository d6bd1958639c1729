"""Look-ups that several parts of the ladder share."""

from __future__ import annotations

import unicodedata
from pathlib import Path

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from referee.errors import ForbiddenError, NotFoundError
from referee.ladder.store.folder import Folder
from referee.ladder.store.tables import (
    Audit,
    Bot,
    BotKind,
    Job,
    JobKind,
    JobState,
    Match,
    MatchState,
    Owner,
    Season,
    Version,
    VersionState,
)
from referee.text import quoted

ANCHOR, ANCHOR_RATING = "mason", 1000.0
IS_ENTERED = Version.state.in_((VersionState.ACTIVE, VersionState.BENCHED)) & ~Version.set_aside
"""Holds for the version that stands for its bot on the leaderboard."""
IS_LIVE = IS_ENTERED | (Version.state == VersionState.PENDING)
BEST_FIRST = (Version.rating.desc().nulls_last(), Version.id)
UNPLAYED = (MatchState.QUEUED, MatchState.RUNNING)
IS_AUDIT_DUE = (Job.kind == JobKind.AUDIT) & (Job.state == JobState.WAITING)


def name_key(name: str) -> str:
    """The key by which a name is found. Letter case, spacing and Unicode form do not count."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def current_season(session: Session) -> Season:
    return session.scalars(select(Season).order_by(Season.id.desc()).limit(1)).one()


def uploads_to_check(session: Session) -> int:
    return session.scalar(select(func.count()).where(Version.state == VersionState.PENDING)) or 0


def bot_named(session: Session, name: str) -> Bot | None:
    return session.scalar(select(Bot).filter_by(name_key=name_key(name)))


def find_bot(session: Session, name: str) -> Bot:
    bot = bot_named(session, name)
    if bot is None:
        raise NotFoundError(f"no bot on this ladder is named {quoted(name)}")
    return bot


def find_own_bot(session: Session, owner: Owner, name: str) -> Bot:
    bot = find_bot(session, name)
    if bot.owner_id != owner.id:
        raise ForbiddenError(f"{quoted(bot.name)} belongs to somebody else")
    return bot


def find_version(session: Session, version_id: int) -> Version:
    version = session.get(Version, version_id)
    if version is None:
        raise NotFoundError(f"no version has the id {version_id}")
    return version


def find_match(session: Session, match_id: int) -> Match:
    match = session.get(Match, match_id)
    if match is None:
        raise NotFoundError(f"there is no match {match_id}")
    return match


def own_side(
    session: Session, owner: Owner, match_id: int, version_id: int, private: str
) -> tuple[Match, Version]:
    """A match and the owner's version in it. `private` names what is asked for, like "log"."""
    match = find_match(session, match_id)
    if version_id not in (match.first_id, match.second_id):
        raise NotFoundError(f"version {version_id} did not play in match {match.id}")
    version = find_version(session, version_id)
    if version.bot.owner_id != owner.id:
        raise ForbiddenError(f"a bot's {private} is for its owner only")
    return match, version


def stored_record(folder: Folder, match: Match) -> Path:
    if match.state is not MatchState.DONE:  # A record holds the key.
        raise NotFoundError(f"match {match.id} is {match.state}; only a finished one has a record")
    if not folder.record(match.id).is_file():
        raise NotFoundError(f"the record of match {match.id} was removed to save disk")
    return folder.record(match.id)


def entered_version(session: Session, bot: Bot) -> Version | None:
    """The version that stands for the bot on the leaderboard."""
    return session.scalar(select(Version).filter_by(bot=bot).where(IS_ENTERED))


def sample_version(session: Session, name: str) -> Version:
    return session.scalars(select(Version).filter_by(bot=find_bot(session, name), number=1)).one()


def partner_pace(session: Session) -> float:
    """The seconds that the season's partner thinks at a table, where it has two seats."""
    name = current_season(session).partner
    return 2 * (sample_version(session, name).seconds_per_game or 0.0) if name else 0.0


def leaderboard(session: Session) -> list[Version]:
    """Each bot's entered version, best first. Those with no rating come last."""
    return list(session.scalars(select(Version).where(IS_ENTERED).order_by(*BEST_FIRST)))


def failed_audits(session: Session, owner_id: int) -> list[Version]:
    """The owner's versions that have failed an audit, unless the host has overruled it."""
    failed = select(Version).join(Audit).join(Bot).where(Audit.has_failed, Bot.owner_id == owner_id)
    return list(session.scalars(failed))


def is_anchor(version: Version) -> bool:
    return version.bot.kind is BotKind.SAMPLE and version.bot.name == ANCHOR


def can_play(version: Version) -> bool:
    is_present = version.bot.kind is not BotKind.REMOTE or version.bot.online
    return version.state is VersionState.ACTIVE and is_present
