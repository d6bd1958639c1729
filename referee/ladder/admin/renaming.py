"""Changing the name of an owner or a bot, wherever the database keeps it.

Records are not rewritten. Whoever reads one takes its two bots by their order.
"""

from __future__ import annotations

import copy
import shlex
from typing import Any

from sqlalchemy import func, or_, select, update
from sqlalchemy.orm import Session

from referee.errors import InputError, NotFoundError
from referee.ladder.entries import accounts
from referee.ladder.entries.names import DEFAULT_NAMES, default_behind, ladder_name
from referee.ladder.store.queries import bot_named, name_key
from referee.ladder.store.tables import Bot, BotKind, Match, Owner, Season, Version
from referee.text import quoted


def rename(session: Session, old: str, new: str, *, is_bot: bool) -> list[str]:
    """Rename the owner, or else the bot, of this name. Returns what to tell the host."""
    owner = None if is_bot else accounts.find_owner(session, old)
    bot = bot_named(session, old)
    if owner:
        lines = _rename_owner(session, owner, new)
        if bot and bot.kind is not BotKind.SAMPLE:
            lines.append(f"A bot is named {bot.name} too; add --bot to rename it.")
    elif bot:
        lines = [_rename_bot(session, bot, new)]
        lines.append(
            f"Tell {bot.owner.name} to submit it with --name {shlex.quote(bot.name)}, as "
            "an upload under the old name would start another bot."
        )
    else:
        raise NotFoundError(f"no {'' if is_bot else 'owner or '}bot is named {quoted(old)}")
    _refresh_seasons(session)
    return lines


def _rename_owner(session: Session, owner: Owner, new: str) -> list[str]:
    if owner.name == accounts.HOUSE:
        raise InputError(f"{accounts.HOUSE} owns the sample bots, and keeps its name")
    old, new = owner.name, accounts.owner_name(new)
    if accounts.find_owner(session, new) not in (None, owner):
        raise InputError(f"{quoted(new)} was invited already; choose another name")
    owner.name, owner.name_key = new, name_key(new)
    lines = [f"{old} is now {new}, with the same token."]
    for bot in session.scalars(select(Bot).filter_by(owner_id=owner.id).order_by(Bot.id)).all():
        if default := default_behind(bot.name, old):
            lines.append(_rename_bot(session, bot, ladder_name(session, owner, default)))
    return lines


def _rename_bot(session: Session, bot: Bot, new: str) -> str:
    if bot.kind is BotKind.SAMPLE:
        raise InputError(f"{quoted(bot.name)} is a sample bot, and keeps its name")
    old, new = bot.name, accounts.checked_name(new, "a bot")
    if name_key(new) in DEFAULT_NAMES:
        raise InputError(f"no bot can be named {quoted(new)}; choose another name")
    if bot_named(session, new) not in (None, bot):
        raise InputError(f"a bot is named {quoted(new)} already; rename that one first")
    bot.name, bot.name_key = new, name_key(new)
    for version in session.scalars(select(Version).filter_by(bot_id=bot.id)).all():
        was = f"{old} v{version.number}"
        version.scouting = _relabelled(version.label, version.scouting)
        plays = or_(Match.first_id == version.id, Match.second_id == version.id)
        # A note that names a version begins with it.
        names_it = func.substr(Match.note, 1, len(was) + 1) == f"{was} "
        note = func.substr(Match.note, len(was) + 1, type_=Match.note.type)
        session.execute(update(Match).where(plays, names_it).values(note=version.label + note))
    return f"The bot {old} is now {new}."


def _refresh_seasons(session: Session) -> None:
    """Give the tables that seasons have kept today's names."""
    versions = {version.id: version for version in session.scalars(select(Version))}
    for season in session.scalars(select(Season)).all():
        # Copies, since a change within a JSON value would not be saved.
        kept = copy.deepcopy((season.standings, season.final_result, season.figures))
        standings, final, figures = (part or {} for part in kept)
        tables = (standings.get("bots", ()), standings.get("final", ()), final.get("table", ()))
        for row in (row for table in (*tables, figures.values()) for row in table):
            version = versions[row["id"]]
            row |= {"name": version.bot.name, "owner": version.bot.owner.name}
            if "scouting" in row:
                row["scouting"] = _relabelled(version.label, row["scouting"])
        season.standings, season.final_result, season.figures = kept


def _relabelled(label: str, scouting: dict[str, Any] | None) -> dict[str, Any] | None:
    """A version's scouting, which has one profile, under this label."""
    return scouting and {label: next(iter(scouting.values()))}
