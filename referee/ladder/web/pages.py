"""The pages that anybody may read."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse
from starlette.concurrency import run_in_threadpool

from referee.ladder.store import queries
from referee.ladder.web import api, bot_views, match_views, season_views, version_routes
from referee.ladder.web.logins import Visitor
from referee.ladder.web.rendering import render, render_standings
from referee.ladder.web.site import Id, Name, OptionalId, TheSite
from referee.viewer.page import content_security_policy

PAGE_LENGTH = 30
_RECENT = 8

router = APIRouter(include_in_schema=False)


@router.get("/")
def leaderboard(request: Request, site: TheSite, visitor: Visitor) -> Response:
    with site.ladder.db.read() as session:
        text = bot_views.leaderboard_text(session)
        season = season_views.season_info(queries.current_season(session))
    bots, table = bot_views.parse_leaderboard(text).bots, _table(text, visitor and visitor.name)
    legend = {"kinds": {bot.kind for bot in bots}, "states": {bot.state for bot in bots}}
    values: dict[str, Any] = {"count": len(bots), "table": table, "season": season, **legend}
    return render(request, visitor, "leaderboard", **values)


@lru_cache(maxsize=32)
def _table(text: str, own: str | None) -> str:
    return render_standings(bot_views.parse_leaderboard(text).bots, own)


@router.get("/bots/{name}")
def bot(
    request: Request, site: TheSite, visitor: Visitor, name: Name, version: OptionalId = None
) -> Response:
    with site.ladder.db.read() as session:
        found = queries.find_bot(session, name)
        shown = bot_views.numbered_version(session, found, version)
        return render(
            request,
            visitor,
            "bot",
            bot=bot_views.bot_info(session, found, visitor),
            shown=bot_views.version_detail(site.ladder, session, shown, visitor),
            recent=match_views.match_page(
                site, session, version=shown.id, before=None, limit=_RECENT
            ),
            is_own=bot_views.owns(visitor, found),
            may_return=version_routes.may_return(session, found, visitor),
        )


@router.get("/matches")
def matches(
    request: Request,
    site: TheSite,
    visitor: Visitor,
    version_id: OptionalId = None,
    before: OptionalId = None,
) -> Response:
    with site.ladder.db.read() as session:
        version = bot_views.find_version(session, version_id) if version_id else None
        listed = match_views.match_page(
            site, session, version=version_id, before=before, limit=PAGE_LENGTH
        )
    return render(request, visitor, "matches", listed=listed, version=version, before=before)


@router.get("/matches/{match_id}")
def match(request: Request, site: TheSite, visitor: Visitor, match_id: Id) -> Response:
    with site.ladder.db.read() as session:
        found = match_views.find_match(session, match_id)
        info, own = match_views.match_info(site, found), match_views.own_sides(found, visitor)
    logged = [side for side in own if site.ladder.folder.match_log(match_id, side.id).is_file()]
    return render(request, visitor, "match", match=info, logged=logged)


@router.get("/matches/{match_id}/replay")
async def replay(site: TheSite, visitor: Visitor, match_id: Id) -> Response:
    found = await run_in_threadpool(match_views.record_for, site, match_id, visitor)
    page = await site.copies.get("page", *found)
    policy = f"{content_security_policy()}; frame-ancestors 'self'"
    return HTMLResponse(page, headers={"Content-Security-Policy": policy})


@router.get("/matches/{match_id}/record")
async def record(site: TheSite, visitor: Visitor, match_id: Id) -> Response:
    return await api.get_record(site, visitor, match_id)


@router.get("/queue")
def queue(request: Request, site: TheSite, visitor: Visitor) -> Response:
    with site.ladder.db.read() as session:
        waiting, state = match_views.queue(site, session), match_views.health(site, session)
    return render(request, visitor, "queue", queue=waiting, health=state)


@router.get("/seasons")
def seasons(request: Request, site: TheSite, visitor: Visitor) -> Response:
    return render(request, visitor, "seasons", seasons=api.list_seasons(site).seasons)


@router.get("/seasons/{season_id}")
def season(request: Request, site: TheSite, visitor: Visitor, season_id: Id) -> Response:
    return render(request, visitor, "season", season=api.get_season(site, season_id))


@router.get("/health")
def health(request: Request, site: TheSite, visitor: Visitor) -> Response:
    with site.ladder.db.read() as session:
        state = match_views.health(site, session)
    return render(request, visitor, "health", status=200 if state.ok else 503, health=state)
