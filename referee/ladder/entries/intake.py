"""What an owner does: upload a version, register a remote bot, retire a bot, challenge another."""

from __future__ import annotations

import math
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import Select, delete, func, or_, select
from sqlalchemy.orm import QueryableAttribute, Session

from referee.bots.spec import BotSpec
from referee.errors import ForbiddenError, InputError, RefereeError, TooOftenError
from referee.ladder.entries.accounts import checked_name, hash_token, new_token
from referee.ladder.entries.arrivals import check_grace
from referee.ladder.entries.names import ladder_name
from referee.ladder.entries.source import prepare_source, spec_in
from referee.ladder.ladder import Ladder
from referee.ladder.ranking.fixtures import queue_match, void_all
from referee.ladder.ranking.pairing import games_for
from referee.ladder.state import ladder_state
from referee.ladder.store.folder import sync
from referee.ladder.store.queries import (
    IS_LIVE,
    bot_named,
    can_play,
    entered_version,
    find_bot,
    find_own_bot,
    name_key,
    partner_pace,
)
from referee.ladder.store.tables import (
    Bot,
    BotKind,
    Match,
    MatchKind,
    MatchState,
    Owner,
    UploadAttempt,
    Version,
    VersionState,
)
from referee.text import count_of, quoted

_HOUR = 3600


def check_may_upload(ladder: Ladder, owner: Owner, arrived_at: float | None = None) -> None:
    """Refuse what needs no look at the upload. This uses up none of the owner's allowance."""
    with ladder.db.read() as session:
        _check_open(session, owner, arrived_at)
        _check_upload_rate(session, ladder, owner)


def accept_upload(
    ladder: Ladder,
    owner: Owner,
    file: Path,
    filename: str,
    name: str | None,
    *,
    arrival: tuple[float, float] | None = None,
    is_new_bot: bool = False,
) -> Version:
    """A new pending version, on disk for good; or the bot's newest, if it has these very files.

    `arrival` is when its first and its last byte came, if not just now. Only they can be late.
    """
    arrived_at, received_at = arrival or (time.time(), time.time())
    name = checked_name(name, "a bot") if name and name.strip() else None
    with ladder.db.write() as session:
        _check_open(session, owner, arrived_at)
        check_grace(session, received_at)
        if name:
            _own_bot(session, ladder, owner, name, BotKind.HOSTED, is_new=is_new_bot)
        # Counted before the work, so that refused and simultaneous uploads count too.
        _count_attempt(session, ladder, owner)
    with _workspace(ladder) as work:
        draft = work / "version" / ladder.folder.source(0).name
        source = prepare_source(file, filename, draft, ladder.settings.uploads)
        name = name or _name_from_upload(source.name)
        _sync_tree(draft.parent)
        with ladder.db.write() as session:
            _check_open(session, owner, arrived_at)
            bot = _own_bot(session, ladder, owner, name, BotKind.HOSTED, is_new=is_new_bot)
            newest = _newest_in_play(session, bot)
            if newest and newest.content_hash == source.hash:
                newest.reason = ""  # If its owner had chosen another, they now want this again.
                return newest
            version = _add_version(session, bot, VersionState.PENDING)
            version.content_hash, version.size = source.hash, source.size
            # The files go first: a crash before the commit leaves a folder that no row names.
            home = _clear_home(ladder, version, work)
            draft.parent.rename(home)
            sync(home.parent)
            sync(ladder.folder.root)
    return version


def spec_of(ladder: Ladder, version: Version) -> BotSpec:
    """How to build and run a hosted or a sample version, from its source folder."""
    return spec_in(ladder.folder.source(version.id), version.label, version.content_hash)


def register_remote(
    ladder: Ladder,
    owner: Owner,
    name: str,
    *,
    arrived_at: float | None = None,
    seen_at: float = math.inf,
) -> str:
    """The token that the bot dials in with. It replaces the bot's earlier token and version.

    A token that was made after `seen_at`, when the owner's form was shown, is not replaced.
    """
    name, token = checked_name(name, "a bot"), new_token()
    with _workspace(ladder) as work, ladder.db.write() as session:
        _check_open(session, owner, arrived_at)
        bot = _own_bot(session, ladder, owner, name, BotKind.REMOTE)
        if (newest := _newest_in_play(session, bot)) and newest.created_at > seen_at:
            raise InputError(
                f"{quoted(bot.name)} is registered already, and its token still works; "
                "to replace that token, register the name again"
            )
        _count_attempt(session, ladder, owner)
        if bot.id is not None:
            _withdraw(session, bot, VersionState.SUPERSEDED)
        bot.token_hash = hash_token(token)
        _clear_home(ladder, _add_version(session, bot, VersionState.ACTIVE), work)
    return token


def is_open_to(session: Session, owner: Owner) -> bool:
    """Whether the owner may still change what they have entered."""
    try:
        _check_open(session, owner)
    except ForbiddenError:
        return False
    return True


def count_return(session: Session, ladder: Ladder, owner: Owner, bot: Bot) -> None:
    """Hold an earlier version's return to an upload's deadline and limits."""
    _check_open(session, owner)
    if why := _why_no_room(session, ladder, owner, bot):
        raise ForbiddenError(why)
    _count_attempt(session, ladder, owner)


def retire(ladder: Ladder, owner: Owner, name: str) -> None:
    """Take a bot off the ladder. Its results stay, and so does the owner's right to its name."""
    with ladder.db.write() as session:
        bot = find_own_bot(session, owner, ladder_name(session, owner, name))
        _check_no_final(session, "no bot can be retired")
        _withdraw(session, bot, VersionState.RETIRED)


def challenge(ladder: Ladder, owner: Owner, mine: str, theirs: str) -> Match:
    """Queue an unrated match between one of the owner's bots and any other."""
    with ladder.db.write() as session:
        own = find_own_bot(session, owner, ladder_name(session, owner, mine))
        other = find_bot(session, theirs)
        if own.id == other.id:
            raise InputError("a bot cannot challenge itself; choose another opponent")
        _check_no_final(session, "no challenge is taken")
        first, second = _player(session, own), _player(session, other)
        check_challenge_rate(session, ladder, owner)
        games = games_for(first, second, ladder.settings, partner_pace(session))
        return queue_match(
            session, first, second, MatchKind.CHALLENGE, games, challenger_id=owner.id
        )


def check_challenge_rate(session: Session, ladder: Ladder, owner: Owner) -> None:
    asked = select(Match).where(Match.kind.in_((MatchKind.CHALLENGE, MatchKind.COMPARISON)))
    own, limit = (
        asked.filter_by(challenger_id=owner.id),
        ladder.settings.uploads.challenges_per_hour,
    )
    check_rate(session, own, Match.created_at, limit, "challenge")


def _player(session: Session, bot: Bot) -> Version:
    version = entered_version(session, bot)
    if version is None:
        raise InputError(f"{quoted(bot.name)} cannot play: it has no version on the ladder")
    if not can_play(version):
        why = "benched" if version.state is VersionState.BENCHED else "offline"
        raise InputError(f"{quoted(bot.name)} cannot play: it is {why}")
    return version


def _check_open(session: Session, owner: Owner, at: float | None = None) -> None:
    if session.scalar(select(Owner.token_hash).filter_by(id=owner.id)) is None:
        raise ForbiddenError("your invitation was revoked; ask the host for a new one")
    if why := ladder_state(session, at=at).why_closed:
        raise ForbiddenError(why)


def _check_no_final(session: Session, consequence: str) -> None:
    if (state := ladder_state(session)).has_final:
        raise ForbiddenError(state.because_of_final(consequence))


def _check_upload_rate(session: Session, ladder: Ladder, owner: Owner) -> None:
    own = select(UploadAttempt).filter_by(owner_id=owner.id)
    check_rate(session, own, UploadAttempt.created_at, ladder.settings.uploads.per_hour, "upload")


def check_rate(
    session: Session, rows: Select[Any], moment: QueryableAttribute[float], limit: int, noun: str
) -> None:
    """Refuse one more if `limit` of the `rows` have their `moment` in the last hour."""
    recent = rows.with_only_columns(moment).where(moment > time.time() - _HOUR)
    times = session.scalars(recent).all()
    if len(times) >= limit:
        minutes = max(1, math.ceil((sorted(times)[-limit] + _HOUR - time.time()) / 60))
        raise TooOftenError(
            f"the limit is {count_of(limit, noun)} an hour; "
            f"try again in {count_of(minutes, 'minute')}"
        )


def _count_attempt(session: Session, ladder: Ladder, owner: Owner) -> None:
    _check_upload_rate(session, ladder, owner)
    session.execute(delete(UploadAttempt).where(UploadAttempt.created_at <= time.time() - _HOUR))
    session.add(UploadAttempt(owner_id=owner.id))


def _name_from_upload(name: str) -> str:
    try:
        return checked_name(name, "a bot")
    except InputError as error:
        raise _about_name(InputError(f"{error}; choose another name")) from None


def _about_name(error: InputError, kind: BotKind = BotKind.HOSTED) -> InputError:
    """The error, with a note that the API adds to it and a page does not."""
    if kind is BotKind.HOSTED:
        error.add_note("referee submit takes a name with --name")
    return error


def _own_bot(
    session: Session,
    ladder: Ladder,
    owner: Owner,
    name: str,
    kind: BotKind,
    *,
    is_new: bool = False,
) -> Bot:
    """The bot that a new version would join. A new one is not yet in the session."""
    name = ladder_name(session, owner, name)
    bot = bot_named(session, name)
    if bot and bot.owner_id != owner.id:
        taken = f"{quoted(bot.name)} belongs to somebody else; choose another name"
        raise _about_name(ForbiddenError(taken), kind)
    if bot and bot.kind is not kind:
        unlike = f"{quoted(bot.name)} is a {bot.kind} bot; for a {kind} one, choose another name"
        raise _about_name(InputError(unlike), kind)
    if bot and is_new:
        raise InputError(
            f"you have a bot named {quoted(bot.name)} already; "
            "give the new one another name, or upload this as a new version"
        )
    if why := _why_no_room(session, ladder, owner, bot):
        raise _about_name(ForbiddenError(why), kind)
    return bot or Bot(owner_id=owner.id, name=name, name_key=name_key(name), kind=kind)


def _why_no_room(session: Session, ladder: Ladder, owner: Owner, bot: Bot | None) -> str:
    """Why the owner cannot have this bot, or a new one, on the ladder beside their others."""
    live = select(Bot.name).join(Version).where(Bot.owner_id == owner.id, IS_LIVE)
    names, limit = set(session.scalars(live)), ladder.settings.uploads.bots_per_owner
    if len(names) < limit or (bot and bot.name in names):
        return ""
    return (
        f"the limit is {count_of(limit, 'bot')} for each owner; retire one, or enter this as "
        f"a new version of {' or '.join(map(quoted, sorted(names)))}"
    )


def _newest_in_play(session: Session, bot: Bot) -> Version | None:
    states = (VersionState.PENDING, VersionState.ACTIVE)
    own = select(Version).where(Version.bot_id == bot.id, Version.state.in_(states))
    return session.scalar(own.order_by(Version.number.desc()).limit(1))


def _add_version(session: Session, bot: Bot, state: VersionState) -> Version:
    last = session.scalar(select(func.max(Version.number)).where(Version.bot_id == bot.id))
    version = Version(bot=bot, number=(last or 0) + 1, state=state)
    session.add(version)
    session.flush()
    session.refresh(bot)  # Loads its owner, for use after the session.
    return version


def _withdraw(session: Session, bot: Bot, state: VersionState) -> None:
    versions = session.scalars(select(Version).filter_by(bot=bot).where(IS_LIVE))
    for version in versions.all():
        version.state = state
        plays = or_(Match.first_id == version.id, Match.second_id == version.id)
        void_all(session, f"{version.label} was {state}.", Match.state == MatchState.QUEUED, plays)
    bot.token_hash, bot.online = None, False


@contextmanager
def _workspace(ladder: Ladder) -> Iterator[Path]:
    try:
        scratch = ladder.folder.scratch
        with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as work:
            yield Path(work)
    except OSError as error:
        raise RefereeError(
            f"the ladder cannot store this now ({error.strerror}); tell its host"
        ) from None


def _clear_home(ladder: Ladder, version: Version, work: Path) -> Path:
    """Where a new version's files go, rid of any that a crash left under the same id."""
    home = ladder.folder.source(version.id).parent
    for number, leftover in enumerate((home, ladder.folder.built(version.id))):
        if leftover.exists():
            leftover.rename(work / f"leftover-{number}")
    return home


def _sync_tree(folder: Path) -> None:
    for parent, _, names in os.walk(folder):
        for name in (*names, "."):
            sync(Path(parent, name))
