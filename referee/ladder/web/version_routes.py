"""An owner's own versions, in the API and on the bot's page: download one, or make it active."""

from __future__ import annotations

from urllib.parse import quote

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse, StreamingResponse
from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.ladder.entries import download, intake, versions
from referee.ladder.store.tables import Bot, BotKind, Owner, Version, VersionState
from referee.ladder.web import api, bot_views, models
from referee.ladder.web.logins import FormRoute, OwnForm, SignedIn
from referee.ladder.web.rendering import bot_url
from referee.ladder.web.site import Id, TheSite

_in_api = APIRouter(
    prefix=api.PREFIX,
    responses=api.router.responses,
    generate_unique_id_function=api.router.generate_unique_id_function,
)
_on_pages = APIRouter(include_in_schema=False, route_class=FormRoute)


@_in_api.get(
    "/versions/{version_id}/source",
    response_class=Response,
    responses={200: {"content": {"application/zip": {}}}},
)
def get_source(site: TheSite, owner: api.Author, version_id: Id) -> Response:
    """A version of yours, as a zip that can be uploaded again."""
    with site.ladder.db.read() as session:
        version = versions.own_upload(session, site.ladder, owner, version_id)
    name = quote(f"{version.bot.name}-v{version.number}.zip", safe="")
    return StreamingResponse(
        download.zipped(site.ladder.folder.source(version.id)),
        headers={"Content-Disposition": f"attachment; filename*=UTF-8''{name}"},
        media_type="application/zip",
    )


@_in_api.post("/versions/{version_id}/activate")
def activate_version(site: TheSite, owner: api.Author, version_id: Id) -> models.VersionInfo:
    """Puts an earlier version of yours in the place of its bot's active one."""
    return bot_views.version_info(versions.reactivate(site.ladder, owner, version_id), owner)


@_on_pages.get("/versions/{version_id}/source")
def source(site: TheSite, owner: SignedIn, version_id: Id) -> Response:
    return get_source(site, owner, version_id)


@_on_pages.post("/versions/{version_id}/activate")
def activate(site: TheSite, owner: SignedIn, _form: OwnForm, version_id: Id) -> Response:
    version = versions.reactivate(site.ladder, owner, version_id)
    return RedirectResponse(bot_url(version.bot.name, version.number), 303)


router = APIRouter()
router.include_router(_in_api)
router.include_router(_on_pages)


def may_return(session: Session, bot: Bot, visitor: Owner | None) -> set[int]:
    """The ids of the bot's versions that the visitor is offered to make active."""
    if not (visitor and bot_views.owns(visitor, bot) and bot.kind is BotKind.HOSTED):
        return set()
    if not intake.is_open_to(session, visitor):
        return set()
    idle = select(Version).filter_by(bot=bot).where(Version.state != VersionState.ACTIVE)
    listed = session.scalars(idle.order_by(Version.number.desc()).limit(bot_views.MAX_LISTED))
    return {version.id for version in listed if not versions.why_not_again(version)}
