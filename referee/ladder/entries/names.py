"""The name that a bot has on the ladder, when its author has left it a default one."""

from __future__ import annotations

import itertools
import re

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.ladder.entries.accounts import MAX_NAME_LENGTH
from referee.ladder.store.queries import name_key
from referee.ladder.store.tables import Bot, Owner

DEFAULT_NAMES = frozenset({"bot", "mybot", "my-bot", "my_bot", "main", "__main__", "starter"})
"""What kits, guides and habit call a bot. Many owners will send these, so nobody can claim one."""


def ladder_name(session: Session, owner: Owner, name: str) -> str:
    """The name of the bot that this owner means: for a default, one like `amber-mybot`."""
    key = name_key(name)
    if key not in DEFAULT_NAMES or _holder(session, name) == owner.id:
        return name
    # Bots are never deleted, so each upload finds the name that the first one was given.
    endings = itertools.chain([f"-{key}"], (f"-{key}-{n}" for n in itertools.count(2)))
    names = (_joined(owner.name, end) for end in endings)
    return next(name for name in names if _holder(session, name) in (None, owner.id))


def default_behind(name: str, owner: str) -> str | None:
    """The default name of which `ladder_name` made this one, for an owner of that name."""
    for default in sorted(DEFAULT_NAMES):
        ending = re.search(rf"-{default}(-\d+)?$", name_key(name))
        if ending and name_key(name) == name_key(_joined(owner, ending[0])):
            return default
    return None


def _joined(owner: str, ending: str) -> str:
    return owner[: MAX_NAME_LENGTH - len(ending)].rstrip() + ending


def _holder(session: Session, name: str) -> int | None:
    return session.scalar(select(Bot.owner_id).filter_by(name_key=name_key(name)))
