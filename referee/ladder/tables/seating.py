"""Which versions a person may play with, and who sits where."""

from __future__ import annotations

from typing import NamedTuple

from referee.errors import ForbiddenError
from referee.game.schedule import Schedule
from referee.ladder.ladder import Ladder
from referee.ladder.store import queries
from referee.ladder.store.tables import BotKind, Owner, Version, VersionState
from referee.playing.live import PERSON
from referee.records.header import Header
from spades_sdk.deals import random_seed

SOUTH = 2
"""The person's seat."""
_USUAL_EXTRA = "mason"


class Seating(NamedTuple):
    header: Header
    chosen: Version
    extra: Version
    """The sample bot in the seats that are left."""


def extra_name(ladder: Ladder) -> str:
    return ladder.settings.matches.partner or _USUAL_EXTRA


def seat(ladder: Ladder, version_id: int, *, beside: bool) -> Seating:
    """Against the person, the bot has the partner that it has in matches."""
    with ladder.db.read() as session:
        chosen = queries.find_version(session, version_id)
        extra = queries.sample_version(session, extra_name(ladder))
    if chosen.bot.kind is BotKind.REMOTE:
        raise ForbiddenError("a remote bot plays only in matches")
    if chosen.state is not VersionState.ACTIVE:
        raise ForbiddenError("this version is not active")
    settings, bot, other = ladder.settings, chosen.label, extra.label
    if beside:
        lineup = bot, other, PERSON, other
    else:
        lineup = other, bot, PERSON, other if settings.matches.partner else bot
    header = Header(
        seed=random_seed(),
        rules=settings.rules,
        schedule=Schedule((lineup,), 1, duplicate=False),
        clock=settings.matches.clock,
    )
    return Seating(header, chosen, extra)


def why_ended(ladder: Ladder, person: Owner, version_id: int) -> str:
    """Why a game may not go on. A version that was only replaced plays to the end."""
    with ladder.db.read() as session:
        if session.get_one(Owner, person.id).token_hash != person.token_hash:
            return "Your token was revoked."
        version = queries.find_version(session, version_id)
    if version.state in (VersionState.BENCHED, VersionState.RETIRED):
        return f"{version.label} was {version.state}."
    return ""
