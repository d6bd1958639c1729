"""An owner's pages and forms."""

from __future__ import annotations

import hashlib
from collections.abc import AsyncIterator
from io import BufferedIOBase
from typing import Any, cast

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile

from referee.errors import InputError
from referee.ladder.entries import accounts, intake, reviews, versions
from referee.ladder.store import queries
from referee.ladder.store.tables import BotKind, Owner
from referee.ladder.web import actions, api, bot_views, logins, match_views, review_views
from referee.ladder.web.logins import UPLOAD_PATH, FormRoute, OwnForm, SignedIn, Visitor, field
from referee.ladder.web.refusals import explain
from referee.ladder.web.rendering import bot_url, render
from referee.ladder.web.repeated_forms import form_key
from referee.ladder.web.site import Id, Site, TheSite
from referee.serving.guards import arrival_of

NEW_BOT = "/"
"""The upload form's choice of a new bot. No bot can have this name."""
_UNSENT = {
    "upload": "you were signed out, so nothing was uploaded; sign in, and upload the file again",
    "form": "you were signed out, so nothing was changed; sign in, and do it again",
}

router = APIRouter(include_in_schema=False, route_class=FormRoute)


@router.get("/sign-in")
def sign_in_page(request: Request, site: TheSite, visitor: Visitor) -> Response:
    if visitor:
        return _go_to("/account")
    cookie = logins.cookie_of(site, request)
    if not (cookie.isascii() and cookie.isalnum()):
        cookie = accounts.new_token()
    error = _UNSENT.get(request.query_params.get("unsent", ""))
    response = render(request, None, "sign_in", csrf=logins.form_token(cookie), error=error)
    logins.set_cookie(site, request, response, cookie)
    return response


@router.post("/sign-in")
def sign_in(request: Request, site: TheSite, form: OwnForm) -> Response:
    cookie = logins.sign_in(site, field(form, "token"))
    if cookie is None:
        return render(request, None, "sign_in", status=403, error=actions.UNKNOWN_TOKEN)
    wanted = logins.wanted_page(site, request)
    response = _go_to(wanted or "/account")
    logins.set_cookie(site, request, response, cookie)
    if wanted:
        logins.set_wanted_page(site, request, response, "")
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
    form = FormData()
    try:
        async with (
            actions.upload_slot(site, owner, arrival_of(request)),
            logins.own_form(site, request, files=1) as form,
        ):
            file = form.get("file")
            if not isinstance(file, UploadFile) or not file.filename:
                raise InputError("choose a zip or a Python file to upload")
            digest = await run_in_threadpool(_digest, file)
            fields = (field(form, name) for name in ("csrf", "bot", "name"))
            key = form_key(*fields, file.filename, digest)
            return await site.answers.once(key, lambda: _take(request, site, owner, form, file))
    except InputError as error:
        return await run_in_threadpool(_refused, request, site, owner, error, form)


async def _take(
    request: Request, site: Site, owner: Owner, form: FormData, file: UploadFile
) -> Response:
    chosen = field(form, "bot")
    name = field(form, "name") if chosen in ("", NEW_BOT) else chosen
    if not (chosen or name) and await run_in_threadpool(_has_hosted_bot, site, owner):
        raise InputError("choose which bot this is a version of, or that it is a new bot")
    filename, is_new = logins.plain(file.filename or ""), chosen == NEW_BOT
    version = await actions.accept(
        site, owner, _chunks(file), filename, name, arrival_of(request), is_new_bot=is_new
    )
    if version.unchanged:
        values: dict[str, Any] = {"unchanged": version, "sent": _sent(request, form)}
        return await run_in_threadpool(_account_page, request, site, owner, **values)
    return _go_to(bot_url(version.name, version.version))


def _has_hosted_bot(site: Site, owner: Owner) -> bool:
    with site.ladder.db.read() as session:
        return any(bot.kind is BotKind.HOSTED for bot in bot_views.own_bots(session, owner))


@router.post("/account/challenge")
def challenge(request: Request, site: TheSite, owner: SignedIn, form: OwnForm) -> Response:
    try:
        match = intake.challenge(site.ladder, owner, field(form, "bot"), field(form, "opponent"))
    except InputError as error:
        return _refused(request, site, owner, error, form)
    return _go_to(f"/matches/{match.id}")


@router.post("/account/retire")
def retire(request: Request, site: TheSite, owner: SignedIn, form: OwnForm) -> Response:
    try:
        intake.retire(site.ladder, owner, field(form, "name"))
    except InputError as error:
        return _refused(request, site, owner, error, form)
    return _go_to("/account")


@router.post("/account/remote")
def register_remote(request: Request, site: TheSite, owner: SignedIn, form: OwnForm) -> Response:
    try:
        name, seen_at = field(form, "name"), logins.shown_at(form)
        remote = actions.register_remote(site, owner, name, arrival_of(request), seen_at)
    except InputError as error:
        return _refused(request, site, owner, error, form)
    return render(request, owner, "remote", status=201, remote=remote)


@router.get("/versions/{version_id}/source")
def source(site: TheSite, owner: SignedIn, version_id: Id) -> Response:
    return api.get_source(site, owner, version_id)


@router.post("/versions/{version_id}/activate")
def activate(site: TheSite, owner: SignedIn, _form: OwnForm, version_id: Id) -> Response:
    version = versions.reactivate(site.ladder, owner, version_id)
    return _go_to(bot_url(version.bot.name, version.number))


@router.post("/versions/{version_id}/play-on")
def play_on(site: TheSite, owner: SignedIn, _form: OwnForm, version_id: Id) -> Response:
    version = api.play_on(site, owner, version_id)
    return _go_to(bot_url(version.name, version.version))


@router.get("/matches/{match_id}/logs/{version_id}")
def match_log(
    request: Request, site: TheSite, owner: SignedIn, match_id: Id, version_id: Id
) -> Response:
    version, log = match_views.log_of(site, owner, match_id, version_id)
    return render(request, owner, "log", match_id=match_id, label=version.label, log=log)


@router.post("/matches/{match_id}/reviews/{version_id}")
def request_review(
    site: TheSite, owner: SignedIn, _form: OwnForm, match_id: Id, version_id: Id
) -> Response:
    reviews.request_review(site.ladder, owner, match_id, version_id)
    return _go_to(f"/matches/{match_id}/reviews/{version_id}")


@router.get("/matches/{match_id}/reviews/{version_id}")
def review(
    request: Request, site: TheSite, owner: SignedIn, match_id: Id, version_id: Id
) -> Response:
    found, match = api.get_review(site, owner, match_id, version_id), api.get_match(site, match_id)
    return render(request, owner, "review", review=found, match=match)


@router.get("/matches/{match_id}/reviews/{version_id}/replay")
async def reviewed_replay(site: TheSite, owner: SignedIn, match_id: Id, version_id: Id) -> Response:
    judged = await run_in_threadpool(review_views.judgements_for, site, owner, match_id, version_id)
    found = await run_in_threadpool(match_views.record_for, site, match_id, owner)
    return await site.copies.replay(*found, f"/matches/{match_id}/reviews/{version_id}", judged)


def _account_page(request: Request, site: Site, owner: Owner, **values: Any) -> Response:
    with site.ladder.db.read() as session:
        players = [
            version.bot for version in queries.leaderboard(session) if queries.can_play(version)
        ]
        values["reviews"] = review_views.recent_reviews(site, session, owner)
    me = actions.describe_owner(site, owner)
    values = {"sent": {}, "unchanged": None, "new_bot": NEW_BOT} | values
    return render(request, owner, "account", me=me, players=players, **values)


def _refused(
    request: Request, site: Site, owner: Owner, error: InputError, form: FormData
) -> Response:
    status, detail = explain(error)
    return _account_page(
        request, site, owner, status=status, error=detail, sent=_sent(request, form)
    )


def _sent(request: Request, form: FormData) -> dict[str, str]:
    """The form's values, to show them again, under keys like `upload.name`."""
    which = request.scope["path"].rpartition("/")[2]
    return {f"{which}.{name}": field(form, name)[:200] for name in ("bot", "name", "opponent")}


def _go_to(url: str) -> Response:
    return RedirectResponse(url, 303)


def _digest(file: UploadFile) -> bytes:
    digest = hashlib.file_digest(cast(BufferedIOBase, file.file), "sha256")
    file.file.seek(0)
    return digest.digest()


async def _chunks(file: UploadFile) -> AsyncIterator[bytes]:
    while chunk := await file.read(2**20):
        yield chunk
