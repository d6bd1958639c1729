"""Sitting down at a table, and leaving it. The table's own routes are those of `referee play`."""

from __future__ import annotations

from dataclasses import dataclass

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse

from referee.errors import ForbiddenError, InputError, NotFoundError
from referee.ladder.store import queries
from referee.ladder.store.tables import BotKind, Owner, Version, VersionState
from referee.ladder.tables import seating
from referee.ladder.tables.house import IDLE_MINUTES, House, Table
from referee.ladder.web.logins import FormRoute, OwnForm, SignedIn, Visitor, field
from referee.ladder.web.rendering import bot_url
from referee.ladder.web.site import Id, Site, TheSite
from referee.playing.routes import table_routes
from referee.serving.guards import is_from_here

router = APIRouter(include_in_schema=False, route_class=FormRoute)


@dataclass(frozen=True)
class Offer:
    """What a version's page says of playing with it."""

    own: Table | None
    """Where the visitor is playing now."""
    why_not: str
    extra: str
    idle_minutes: int = IDLE_MINUTES


def offer(site: Site, version: Version, visitor: Owner | None) -> Offer | None:
    if not (site.house and site.ladder.settings.web.tables):
        return None
    extra = seating.extra_name(site.ladder)
    if (own := site.house.table_of(visitor)) and own.is_in_play:
        return Offer(own, "", extra)
    if version.bot.kind is BotKind.REMOTE or version.state is not VersionState.ACTIVE:
        return None
    try:
        site.house.check_room(visitor)
    except InputError as error:
        return Offer(None, str(error), extra)
    return Offer(None, "", extra)


@router.get("/versions/{version_id}/table")
def sign_in_to_play(site: TheSite, _person: SignedIn, version_id: Id) -> Response:
    with site.ladder.db.read() as session:
        return RedirectResponse(_page_of(queries.find_version(session, version_id)), 303)


@router.post("/versions/{version_id}/table")
async def sit_down(site: TheSite, person: SignedIn, form: OwnForm, version_id: Id) -> Response:
    if (side := field(form, "side")) not in ("against", "beside"):
        raise InputError("choose whether to play against the bot or beside it")
    table = await _house(site).open(person, version_id, beside=side == "beside")
    table.link.back = "Back to the ladder", _page_of(table.version)
    return RedirectResponse(table.link.path, 303)


@router.post("/versions/{version_id}/leave-table")
async def leave(site: TheSite, person: SignedIn, form: OwnForm, version_id: Id) -> Response:
    """It leads back to this version's page. A stale page's form ends no later game."""
    table = _house(site).table_of(person)
    if table and table.link.secret == field(form, "table"):
        await _house(site).leave(person)
    return RedirectResponse(f"/versions/{version_id}/table", 303)


def playing_routes(site: Site, house: House) -> APIRouter:
    """A link admits only its person's signed-in browser, so a proxy's log gives nothing away."""

    async def require_own(secret: str, visitor: Visitor) -> None:
        if not (table := house.table_of(visitor)) or table.link.secret != secret:
            raise NotFoundError("this table has closed, or you are not signed in as its player")

    def is_ours(request: Request) -> bool:
        return is_from_here(request, site.url(request))

    routes = APIRouter(dependencies=[Depends(require_own)])
    routes.include_router(table_routes(house.find, is_ours))
    return routes


def _house(site: Site) -> House:
    if site.house is None:
        raise ForbiddenError("this ladder has no tables for people")
    return site.house


def _page_of(version: Version) -> str:
    return bot_url(version.bot.name, version.number)
