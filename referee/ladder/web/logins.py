"""Browsers' logins, and the defence against forms that another site submits.

A browser has one random cookie, which stands for an owner once its hash is in the database.
Every form carries another hash of it, which no other site can read or work out.
Before that hash stands the time when the form was shown, which tells one showing from the next.
"""

from __future__ import annotations

import re
import secrets
import time
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from typing import Annotated, Any
from urllib.parse import quote, unquote

from fastapi import Depends, HTTPException, Request, Response
from fastapi.routing import APIRoute
from sqlalchemy import delete, select
from starlette.datastructures import FormData

from referee.errors import ForbiddenError, InputError
from referee.ladder.entries import accounts
from referee.ladder.store.tables import Login, Owner
from referee.ladder.web.repeated_forms import form_key
from referee.ladder.web.site import Site, TheSite
from referee.serving.guards import is_from_here

UPLOAD_PATH = "/account/upload"
LOGIN_SECONDS = 14 * 86_400
MAX_LOGINS = 20
"""For each owner. The oldest makes way."""
_WANTED_SECONDS = 3600
# Browsers read //host and /\host as another site, and drop tabs and newlines first.
_LOCAL_PATH = re.compile(r"/(?![/\\])[!-~]{0,1000}")
_FORM_TOKEN = re.compile(r"([0-9]{1,20})x([0-9a-f]{64})")


def cookie_of(site: Site, request: Request) -> str:
    return request.cookies.get(_cookie_name(site, request), "")


def set_cookie(site: Site, request: Request, response: Response, cookie: str) -> None:
    request.state.new_cookie = cookie
    _set(site, request, response, "", cookie, LOGIN_SECONDS)


def wanted_page(site: Site, request: Request) -> str | None:
    """The page of this site that sent the browser to sign in."""
    path = unquote(request.cookies.get(_cookie_name(site, request) + "-next", ""))
    return path if _LOCAL_PATH.fullmatch(path) else None


def set_wanted_page(site: Site, request: Request, response: Response, path: str) -> None:
    _set(site, request, response, "-next", quote(path, safe=""), _WANTED_SECONDS)


def _set(
    site: Site, request: Request, response: Response, suffix: str, value: str, seconds: int
) -> None:
    name, secure = _cookie_name(site, request) + suffix, site.is_https(request)
    age = seconds if value else 0
    response.set_cookie(name, value, age, httponly=True, samesite="lax", secure=secure)


def form_token(cookie: str) -> str:
    return f"{time.time_ns()}x{_form_secret(cookie)}"


def shown_at(form: FormData) -> float:
    """When the form's page was made. `own_form` has checked its token."""
    return int(field(form, "csrf").partition("x")[0]) / 1e9


def _form_secret(cookie: str) -> str:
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


async def _signed_in(site: TheSite, request: Request, visitor: Visitor) -> Owner:
    if visitor is None:
        way = Response(headers={"Location": "/sign-in"})
        if request.method == "GET":
            path, query = quote(request.scope["path"]), request.url.query
            set_wanted_page(site, request, way, f"{path}?{query}" if query else path)
        elif (path := request.scope["path"]) != "/sign-out":
            way.headers["Location"] += f"?unsent={'upload' if path == UPLOAD_PATH else 'form'}"
        del way.headers["Content-Length"]
        raise HTTPException(303, "sign in first", way.headers)
    return visitor


SignedIn = Annotated[Owner, Depends(_signed_in)]


@asynccontextmanager
async def own_form(site: Site, request: Request, *, files: int = 0) -> AsyncIterator[FormData]:
    """The posted form, provided that it comes from one of this site's pages."""
    if not is_from_here(request, site.url(request)):
        raise ForbiddenError(
            "this form was sent from another site; "
            "if it was not, the host must set public_url in ladder.toml"
        )
    try:
        form = await request.form(max_files=files, max_fields=10)
    except ValueError:
        raise InputError("this form cannot be read; reload its page and send it again") from None
    try:
        cookie, given = cookie_of(site, request), _FORM_TOKEN.fullmatch(field(form, "csrf"))
        if not (cookie and given and secrets.compare_digest(given[2], _form_secret(cookie))):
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


class FormRoute(APIRoute):
    """The route class of every router with forms. It carries out each posted form once."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_once(request: Request) -> Response:
            # An upload is too large to read first, so its route sees to this itself.
            if request.method != "POST" or self.path == UPLOAD_PATH:
                return await handle(request)
            site: Site = request.app.state.site
            sent = (request.scope["path"], await request.body())
            key = form_key(cookie_of(site, request), *sent)
            response = await site.answers.once(key, lambda: handle(request))
            # The second click on "Sign in" may carry the cookie that the first was given.
            if cookie := getattr(request.state, "new_cookie", ""):
                site.answers.remember(form_key(cookie, *sent), response)
            return response

        return handle_once


def _cookie_name(site: Site, request: Request) -> str:
    # The prefix keeps a neighbouring subdomain from planting the cookie.
    return "__Host-ladder" if site.is_https(request) else "ladder"
