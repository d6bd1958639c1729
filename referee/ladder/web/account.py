"""An owner's pages and forms."""

from __future__ import annotations

from collections.abc import AsyncIterator
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from referee.errors import InputError
from referee.ladder.entries import accounts, intake
from referee.ladder.store import queries
from referee.ladder.store.tables import Owner
from referee.ladder.web import actions, bot_views, logins, match_views
from referee.ladder.web.logins import OwnForm, SignedIn, Visitor, field
from referee.ladder.web.refusals import explain
from referee.ladder.web.rendering import bot_url, render
from referee.ladder.web.site import Id, Site, TheSite

UPLOAD_PATH = "/account/upload"

router = APIRouter(include_in_schema=False)


@router.get("/sign-in")
def sign_in_page(request: Request, site: TheSite, visitor: Visitor) -> Response:
    if visitor:
        return _go_to("/account")
    cookie = logins.cookie_of(site, request)
    if not (cookie.isascii() and cookie.isalnum()):
        cookie = accounts.new_token()
    response = render(request, None, "sign_in", csrf=logins.form_token(cookie))
    logins.set_cookie(site, request, response, cookie)
    return response


@router.post("/sign-in")
def sign_in(request: Request, site: TheSite, form: OwnForm) -> Response:
    cookie = logins.sign_in(site, field(form, "token"))
    if cookie is None:
        return render(request, None, "sign_in", status=403, error=actions.UNKNOWN_TOKEN)
    response = _go_to("/account")
    logins.set_cookie(site, request, response, cookie)
    return response


@router.post("/sign-out")
def sign_out(request: Request, site: TheSite, _owner: SignedIn, _form: OwnForm) -> Response:
    logins.sign_out(site, logins.cookie_of(site, request))
    response = _go_to("/")
    logins.set_cookie(site, request, response, "")
    return response


@router.get("/account")
def account(request: Request, site: TheSite, owner: SignedIn) -> Response:
    return _account_page(request, site, owner)


@router.post(UPLOAD_PATH)
async def upload(request: Request, site: TheSite, owner: SignedIn) -> Response:
    try:
        async with (
            actions.upload_slot(site, owner),
            logins.own_form(site, request, files=1) as form,
        ):
            file = form.get("file")
            if not isinstance(file, UploadFile) or not file.filename:
                raise InputError("choose a zip or a Python file to upload")
            filename, name = logins.plain(file.filename), field(form, "name")
            version = await actions.accept(site, owner, _chunks(file), filename, name)
    except InputError as error:
        return await run_in_threadpool(_refused, request, site, owner, error)
    return _go_to(bot_url(version.bot.name, version.number))


@router.post("/account/challenge")
def challenge(request: Request, site: TheSite, owner: SignedIn, form: OwnForm) -> Response:
    try:
        match = intake.challenge(site.ladder, owner, field(form, "bot"), field(form, "opponent"))
    except InputError as error:
        return _refused(request, site, owner, error)
    return _go_to(f"/matches/{match.id}")


@router.post("/account/retire")
def retire(request: Request, site: TheSite, owner: SignedIn, form: OwnForm) -> Response:
    try:
        intake.retire(site.ladder, owner, field(form, "name"))
    except InputError as error:
        return _refused(request, site, owner, error)
    return _go_to("/account")


@router.post("/account/remote")
def register_remote(request: Request, site: TheSite, owner: SignedIn, form: OwnForm) -> Response:
    try:
        remote = actions.register_remote(site, owner, field(form, "name"))
    except InputError as error:
        return _refused(request, site, owner, error)
    return render(request, owner, "remote", status=201, remote=remote)


@router.get("/matches/{match_id}/logs/{version_id}")
def match_log(
    request: Request, site: TheSite, owner: SignedIn, match_id: Id, version_id: Id
) -> Response:
    with site.ladder.db.read() as session:
        match = match_views.find_match(session, match_id)
        log = match_views.log_of(site, match, version_id, owner)
        label = bot_views.find_version(session, version_id).label
    return render(request, owner, "log", match_id=match_id, label=label, log=log)


def _account_page(request: Request, site: Site, owner: Owner, **values: Any) -> Response:
    with site.ladder.db.read() as session:
        players = [
            version.bot for version in queries.leaderboard(session) if queries.can_play(version)
        ]
    me = actions.describe_owner(site, owner)
    return render(request, owner, "account", me=me, players=players, **values)


def _refused(request: Request, site: Site, owner: Owner, error: InputError) -> Response:
    status, detail = explain(error)
    return _account_page(request, site, owner, status=status, error=detail)


def _go_to(url: str) -> Response:
    return RedirectResponse(url, 303)


async def _chunks(file: UploadFile) -> AsyncIterator[bytes]:
    while chunk := await file.read(2**20):
        yield chunk
