"""The pages that anybody may read."""

from __future__ import annotations

from functools import lru_cache
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BeforeValidator
from starlette.concurrency import run_in_threadpool

from referee.ladder.seasons.finals import read_final
from referee.ladder.seasons.standings import find_season
from referee.ladder.store import queries
from referee.ladder.store.tables import MatchKind
from referee.ladder.web import (
    api,
    bot_views,
    forfeit_views,
    match_views,
    review_views,
    season_views,
    table_pages,
)
from referee.ladder.web.logins import Visitor
from referee.ladder.web.rendering import render, render_standings
from referee.ladder.web.site import Id, Name, OptionalId, TheSite
from referee.text import quoted

_RECENT = 8
# A form sends the fields that are left empty too.
_MAY_BE_BLANK = BeforeValidator(lambda value: value or None)

router = APIRouter(include_in_schema=False)


@router.get("/")
def leaderboard(request: Request, site: TheSite, visitor: Visitor) -> Response:
    with site.ladder.db.read() as session:
        text = bot_views.leaderboard_text(session)
    bots, table = bot_views.parse_leaderboard(text).bots, _table(text, visitor and visitor.name)
    kinds, states = {bot.kind for bot in bots}, {bot.state for bot in bots}
    return render(
        request, visitor, "leaderboard", count=len(bots), table=table, kinds=kinds, states=states
    )


@lru_cache(maxsize=32)
def _table(text: str, own: str | None) -> str:
    return render_standings(bot_views.parse_leaderboard(text).bots, own)


@router.get("/bots/{name}")
def bot(
    request: Request,
    site: TheSite,
    visitor: Visitor,
    name: Name,
    version: OptionalId = None,
    season: OptionalId = None,
) -> Response:
    with site.ladder.db.read() as session:
        found = queries.find_bot(session, name)
        if season and (ended := find_season(session, season)).archived_at:
            past = season_views.past_version(site.ladder, session, ended, found, version)
            recent = match_views.match_page(
                site, session, version=past.detail.id, limit=_RECENT, season=season
            )
            info = season_views.season_info(ended)
            return render(request, visitor, "bot_season", past=past, season=info, recent=recent)
        shown = bot_views.numbered_version(session, found, version)
        return render(
            request,
            visitor,
            "bot",
            bot=bot_views.bot_info(session, found, visitor),
            shown=bot_views.version_detail(site.ladder, session, shown, visitor),
            recent=match_views.match_page(site, session, version=shown.id, limit=_RECENT),
            is_own=bot_views.owns(visitor, found),
            may_return=bot_views.may_return(session, found, visitor),
            offer=table_pages.offer(site, shown, visitor),
        )


@router.get("/matches")
def matches(
    request: Request,
    site: TheSite,
    visitor: Visitor,
    version_id: OptionalId = None,
    before: OptionalId = None,
    bot: Annotated[str, Query(max_length=200)] = "",
    season: Annotated[OptionalId, _MAY_BE_BLANK] = None,
    kind: Annotated[MatchKind | None, _MAY_BE_BLANK] = None,
) -> Response:
    with site.ladder.db.read() as session:
        version = queries.find_version(session, version_id) if version_id else None
        named = version.bot if version else queries.bot_named(session, bot)
        name = named.name if named else bot.strip()
        error = f"no bot on this ladder is named {quoted(name)}" if name and not named else None
        season = season and find_season(session, season).id
        listed = not error and match_views.match_page(
            site, session, version=version_id, bot=named, before=before, season=season, kind=kind
        )
        bots, seasons = bot_views.leaderboard(session).bots, season_views.seasons(session)
    asked = {"version_id": version_id, "bot": name, "season": season, "kind": kind}
    return render(
        request,
        visitor,
        "matches",
        status=404 if error else 200,
        error=error,
        listed=listed,
        version=version,
        before=before,
        only={key: value for key, value in asked.items() if value},
        bots=bots,
        seasons=seasons,
    )


@router.get("/matches/{match_id}")
def match(request: Request, site: TheSite, visitor: Visitor, match_id: Id) -> Response:
    with site.ladder.db.read() as session:
        found = queries.find_match(session, match_id)
        info, own = match_views.match_info(site, found), match_views.own_sides(found, visitor)
        asked = review_views.reviews_in(site, session, match_id, own)
        partner = find_season(session, found.season_id).partner
    logged = [side for side in own if site.ladder.folder.match_log(match_id, side.id).is_file()]
    forfeits = forfeit_views.forfeits_of(info, site.ladder.folder.record(match_id))
    return render(
        request,
        visitor,
        "match",
        match=info,
        logged=logged,
        forfeits=forfeits,
        reviews=asked,
        partner=partner,
    )


@router.get("/matches/{match_id}/replay")
async def replay(site: TheSite, visitor: Visitor, match_id: Id) -> Response:
    found = await run_in_threadpool(match_views.record_for, site, match_id, visitor)
    return await site.copies.replay(*found, f"/matches/{match_id}")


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
    with site.ladder.db.read() as session:
        found = find_season(session, season_id)
        final = read_final(session, found)
        detail = season_views.season_detail(session, found, final)
        listed = match_views.match_page(site, session, season=season_id, kind=MatchKind.FINAL)
    return render(request, visitor, "season", season=detail, final=final, listed=listed)


@router.get("/health")
def health(request: Request, site: TheSite, visitor: Visitor) -> Response:
    with site.ladder.db.read() as session:
        state = match_views.health(site, session)
    return render(request, visitor, "health", status=200 if state.ok else 503, health=state)
