"""Browsers' logins, and the defence against forms that another site submits.

A browser has one random cookie, which stands for an owner once its hash is in the database.
Every form carries another hash of it, which no other site can read or work out.
"""

from __future__ import annotations

import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import Depends, HTTPException, Request, Response
from sqlalchemy import delete, select
from starlette.datastructures import FormData

from referee.errors import ForbiddenError, InputError
from referee.ladder.entries import accounts
from referee.ladder.store.tables import Login, Owner
from referee.ladder.web.site import Site, TheSite

LOGIN_SECONDS = 14 * 86_400
MAX_LOGINS = 20
"""For each owner. The oldest makes way."""


def cookie_of(site: Site, request: Request) -> str:
    return request.cookies.get(_cookie_name(site, request), "")


def set_cookie(site: Site, request: Request, response: Response, cookie: str) -> None:
    name, secure = _cookie_name(site, request), site.is_https(request)
    seconds = LOGIN_SECONDS if cookie else 0
    response.set_cookie(name, cookie, seconds, httponly=True, samesite="lax", secure=secure)


def form_token(cookie: str) -> str:
    return accounts.hash_token(f"form:{cookie}")


def sign_in(site: Site, token: str) -> str | None:
    """A new cookie, if the invitation is good."""
    with site.ladder.db.read() as session:  # A stranger must not hold up the writers.
        if accounts.authenticate(session, token) is None:
            return None
    cookie = accounts.new_token()
    with site.ladder.db.write() as session:
        owner = accounts.authenticate(session, token)
        if owner is None:
            return None
        own = select(Login.cookie_hash).filter_by(owner_id=owner.id)
        surplus = own.order_by(Login.created_at.desc()).offset(MAX_LOGINS - 1)
        is_expired = Login.created_at < time.time() - LOGIN_SECONDS
        session.execute(delete(Login).where(is_expired | Login.cookie_hash.in_(surplus)))
        session.add(Login(cookie_hash=accounts.hash_token(cookie), owner_id=owner.id))
    return cookie


def sign_out(site: Site, cookie: str) -> None:
    with site.ladder.db.write() as session:
        session.execute(delete(Login).filter_by(cookie_hash=accounts.hash_token(cookie)))


def find_visitor(site: TheSite, request: Request) -> Owner | None:
    if not (cookie := cookie_of(site, request)):
        return None
    with site.ladder.db.read() as session:
        return session.scalar(
            select(Owner)
            .join(Login)
            .filter_by(cookie_hash=accounts.hash_token(cookie))
            .where(Login.created_at >= time.time() - LOGIN_SECONDS)
        )


Visitor = Annotated[Owner | None, Depends(find_visitor)]


async def _signed_in(visitor: Visitor) -> Owner:
    if visitor is None:
        raise HTTPException(303, "sign in first", {"Location": "/sign-in"})
    return visitor


SignedIn = Annotated[Owner, Depends(_signed_in)]


@asynccontextmanager
async def own_form(site: Site, request: Request, *, files: int = 0) -> AsyncIterator[FormData]:
    """The posted form, provided that it comes from one of this site's pages."""
    if not _is_from_here(site, request):
        raise ForbiddenError(
            "this form was sent from another site; "
            "if it was not, the host must set public_url in ladder.toml"
        )
    try:
        form = await request.form(max_files=files, max_fields=10)
    except ValueError:
        raise InputError("this form cannot be read; reload its page and send it again") from None
    try:
        cookie, given = cookie_of(site, request), field(form, "csrf")
        if not (cookie and secrets.compare_digest(given.encode(), form_token(cookie).encode())):
            raise ForbiddenError("this form has expired; allow cookies, reload its page and retry")
        yield form
    finally:
        await form.close()


def field(form: FormData, name: str) -> str:
    value = form.get(name)
    return plain(value) if isinstance(value, str) else ""


def plain(text: str) -> str:
    """A form may name a character set, such as UTF-7, that yields half a character."""
    return text.encode(errors="replace").decode().strip()


async def _posted(site: TheSite, request: Request) -> FormData:
    async with own_form(site, request) as form:
        return form


OwnForm = Annotated[FormData, Depends(_posted)]


def _is_from_here(site: Site, request: Request) -> bool:
    if fetched_from := request.headers.get("sec-fetch-site"):
        return fetched_from in ("same-origin", "none")
    origin = request.headers.get("origin")
    if origin is None:  # No browser of today; the token decides.
        return True
    own = (request.headers.get("host"), site.url(request).partition("://")[2])
    return origin.partition("://")[2] in own


def _cookie_name(site: Site, request: Request) -> str:
    # The prefix keeps a neighbouring subdomain from planting the cookie.
    return "__Host-ladder" if site.is_https(request) else "ladder"
