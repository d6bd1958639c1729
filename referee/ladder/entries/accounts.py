"""Owners, their tokens and the names that they may take. Only a token's hash is stored."""

from __future__ import annotations

import hashlib
import secrets
import unicodedata

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from referee.bots.spec import check_name
from referee.errors import InputError, NotFoundError
from referee.ladder.store.queries import name_key
from referee.ladder.store.tables import Bot, Login, Owner
from referee.text import quoted

HOUSE = "house"
"""Owns the sample bots."""
MAX_NAME_LENGTH = 40


def new_token() -> str:
    return secrets.token_hex(24)


def hash_token(token: str) -> str:
    """Tokens are random, so a fast hash is enough."""
    return hashlib.sha256(token.strip().encode(errors="replace")).hexdigest()


def find_owner(session: Session, name: str) -> Owner | None:
    return session.scalar(select(Owner).filter_by(name_key=name_key(name)))


def owner_name(name: str) -> str:
    """The name, tidied, if an owner may have it."""
    name = checked_name(name, "an owner")
    if name_key(name) == HOUSE:
        raise InputError(f"{HOUSE} owns the sample bots; choose another name")
    return name


def invitable(session: Session, name: str) -> Owner:
    """A new owner, or one whose token was revoked."""
    name = owner_name(name)
    owner = find_owner(session, name) or Owner(name=name, name_key=name_key(name))
    if owner.token_hash:
        raise InputError(
            f"{quoted(owner.name)} has a token already; choose another name, "
            "or revoke that token first to replace it"
        )
    return owner


def invite(session: Session, name: str, token: str | None = None) -> str:
    """Give an owner a token, which is new unless it is passed, and return it."""
    owner = invitable(session, name)
    token = token or new_token()
    owner.token_hash = hash_token(token)
    session.add(owner)
    return token


def revoke(session: Session, name: str) -> Owner:
    """End the owner's token, browser logins and remote bots' tokens. Hosted bots play on."""
    owner = find_owner(session, name)
    if owner is None:
        raise NotFoundError(f"nobody named {quoted(name)} was invited")
    owner.token_hash = None
    session.execute(delete(Login).filter_by(owner_id=owner.id))
    session.execute(update(Bot).filter_by(owner_id=owner.id).values(token_hash=None))
    return owner


def authenticate(session: Session, token: str) -> Owner | None:
    return session.scalar(select(Owner).filter_by(token_hash=hash_token(token)))


def checked_name(name: str, what: str) -> str:
    """A name, tidied for pages, addresses and records. `what` is its bearer, such as "a bot"."""
    if not 0 < len(name.strip()) <= MAX_NAME_LENGTH:
        raise InputError(f"the name of {what} has 1 to {MAX_NAME_LENGTH} characters on a ladder")
    name = " ".join(unicodedata.normalize("NFC", check_name(name, "the ladder")).split())
    if "/" in name or "\\" in name or not name.strip("."):
        raise InputError(f"{quoted(name)} cannot name {what}: leave out slashes, or add a letter")
    return name
