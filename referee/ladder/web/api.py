"""The JSON API. It knows an owner by a bearer token alone, never by a cookie."""

from __future__ import annotations

from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi.responses import PlainTextResponse, StreamingResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.concurrency import run_in_threadpool

from referee.ladder.entries import accounts, comparisons, download, intake, reviews, versions
from referee.ladder.entries.names import ladder_name
from referee.ladder.seasons.finals import read_final
from referee.ladder.seasons.standings import find_season
from referee.ladder.store import queries
from referee.ladder.store.tables import Owner
from referee.ladder.web import actions, bot_views, match_views, models, review_views, season_views
from referee.ladder.web.site import Id, Name, OptionalId, TheSite
from referee.serving.guards import arrival_of

PREFIX = "/api/v1"

router = APIRouter(
    prefix=PREFIX,
    responses={"4XX": {"model": models.Refusal, "description": "Refused"}},
    generate_unique_id_function=lambda route: route.name,
)
_bearer = HTTPBearer(auto_error=False, description="The token of your invitation.")


def _unauthorized(detail: str) -> HTTPException:
    return HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})


def _caller(
    site: TheSite, given: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> Owner | None:
    if given is None:
        return None
    with site.ladder.db.read() as session:
        owner = accounts.authenticate(session, given.credentials)
    if owner is None:
        raise _unauthorized(actions.UNKNOWN_TOKEN)
    return owner


Caller = Annotated[Owner | None, Depends(_caller)]


async def _author(caller: Caller) -> Owner:
    if caller is None:
        raise _unauthorized("send your invitation's token as Authorization: Bearer TOKEN")
    return caller


Author = Annotated[Owner, Depends(_author)]

_BINARY = {"schema": {"type": "string", "format": "binary"}}
_TOKEN_OPTIONAL: dict[str, Any] = {"security": [{}]}


@router.get("/leaderboard")
def get_leaderboard(site: TheSite) -> models.Leaderboard:
    """The version that stands for each bot, best first."""
    with site.ladder.db.read() as session:
        return bot_views.leaderboard(session)


@router.get("/me")
def get_me(site: TheSite, owner: Author) -> models.Me:
    """Your bots, and what this ladder takes."""
    return actions.describe_owner(site, owner)


@router.get("/bots/{name}", openapi_extra=_TOKEN_OPTIONAL)
def get_bot(site: TheSite, caller: Caller, name: Name) -> models.BotInfo:
    """A bot and its versions."""
    with site.ladder.db.read() as session:
        name = ladder_name(session, caller, name) if caller else name
        return bot_views.bot_info(session, queries.find_bot(session, name), caller)


@router.post("/bots/{name}/retire")
def retire_bot(site: TheSite, owner: Author, name: Name) -> models.BotInfo:
    """Takes a bot of yours off the ladder."""
    intake.retire(site.ladder, owner, name)
    return get_bot(site, owner, name)


@router.post(
    "/versions",
    status_code=201,
    openapi_extra={
        "requestBody": {"required": True, "content": {"application/octet-stream": _BINARY}}
    },
)
async def upload_version(
    request: Request,
    site: TheSite,
    owner: Author,
    name: Annotated[str | None, Query(max_length=200)] = None,
    filename: Annotated[str, Query(max_length=255)] = "bot.zip",
) -> models.UploadedVersion:
    """The body is a zip or one Python file. Poll the version until it is no longer pending."""
    arrived_at = arrival_of(request)
    async with actions.upload_slot(site, owner, arrived_at):
        return await actions.accept(site, owner, request.stream(), filename, name, arrived_at)


@router.get("/versions/{version_id}", openapi_extra=_TOKEN_OPTIONAL)
def get_version(site: TheSite, caller: Caller, version_id: Id) -> models.VersionDetail:
    """One version's state and figures. Its owner also sees why it failed."""
    with site.ladder.db.read() as session:
        version = queries.find_version(session, version_id)
        return bot_views.version_detail(site.ladder, session, version, caller)


@router.get(
    "/versions/{version_id}/source",
    response_class=Response,
    responses={200: {"content": {"application/zip": {}}}},
)
def get_source(site: TheSite, owner: Author, version_id: Id) -> Response:
    """A version of yours, as a zip that can be uploaded again."""
    with site.ladder.db.read() as session:
        version = versions.own_upload(session, site.ladder, owner, version_id)
    name = quote(f"{version.bot.name}-v{version.number}.zip", safe="")
    return StreamingResponse(
        download.zipped(site.ladder.folder.source(version.id)),
        headers={"Content-Disposition": f"attachment; filename*=UTF-8''{name}"},
        media_type="application/zip",
    )


@router.post("/versions/{version_id}/activate")
def activate_version(site: TheSite, owner: Author, version_id: Id) -> models.VersionInfo:
    """Makes an earlier version active. An upload that is being checked will not replace it."""
    return bot_views.version_info(versions.reactivate(site.ladder, owner, version_id), owner)


@router.post("/versions/{version_id}/play-on", status_code=202)
def play_on(site: TheSite, owner: Author, version_id: Id) -> models.VersionDetail:
    """Adds a match to a comparison that has no verdict. Poll the version for the result."""
    comparisons.play_on(site.ladder, owner, version_id)
    return get_version(site, owner, version_id)


@router.post("/remote-bots", status_code=201)
def register_remote_bot(
    request: Request, site: TheSite, owner: Author, bot: models.NewRemoteBot
) -> models.RemoteBot:
    """Registering a name again starts a new version and ends the old token."""
    return actions.register_remote(site, owner, bot.name, arrival_of(request))


@router.post("/challenges", status_code=201)
def challenge(site: TheSite, owner: Author, wanted: models.NewChallenge) -> models.MatchInfo:
    """Queues an unrated match."""
    return get_match(site, intake.challenge(site.ladder, owner, wanted.bot, wanted.opponent).id)


@router.get("/matches")
def list_matches(
    site: TheSite,
    version_id: OptionalId = None,
    before: OptionalId = None,
    limit: Annotated[int, Query(ge=1, le=100)] = 50,
    order: Literal["id", "time"] = "id",
) -> models.MatchPage:
    """The last to be scheduled first. `before` is a match's id, for the next page.

    With `order=time` they come as on the site: the unplayed, then the last to end first.
    """
    with site.ladder.db.read() as session:
        return match_views.match_page(
            site, session, version=version_id, before=before, limit=limit, by_time=order == "time"
        )


@router.get("/matches/{match_id}")
def get_match(site: TheSite, match_id: Id) -> models.MatchInfo:
    """A match's state, score and key hash, and its key once it is done."""
    with site.ladder.db.read() as session:
        return match_views.match_info(site, queries.find_match(session, match_id))


@router.get(
    "/matches/{match_id}/record",
    response_class=Response,
    openapi_extra=_TOKEN_OPTIONAL,
    responses={200: {"content": {"application/gzip": _BINARY}}},
)
async def get_record(site: TheSite, caller: Caller, match_id: Id) -> Response:
    """Gzipped JSON Lines. Other owners' notes and fault details are left out."""
    found = await run_in_threadpool(match_views.record_for, site, match_id, caller)
    headers = {"Content-Disposition": f'attachment; filename="match-{match_id}.jsonl.gz"'}
    record = await site.copies.get("download", *found)
    return Response(record, headers=headers, media_type="application/gzip")


@router.get("/matches/{match_id}/logs/{version_id}", response_class=PlainTextResponse)
def get_match_log(site: TheSite, owner: Author, match_id: Id, version_id: Id) -> str:
    """The last 256 KB of your version's output and fault traces, in a match that has ended."""
    return match_views.log_of(site, owner, match_id, version_id)[1]


@router.post("/matches/{match_id}/reviews/{version_id}", status_code=202)
def request_review(site: TheSite, owner: Author, match_id: Id, version_id: Id) -> models.Review:
    """Has a coach review your version's play in a finished match. Poll it until it has ended."""
    reviews.request_review(site.ladder, owner, match_id, version_id)
    return get_review(site, owner, match_id, version_id)


@router.get("/matches/{match_id}/reviews/{version_id}")
def get_review(site: TheSite, owner: Author, match_id: Id, version_id: Id) -> models.Review:
    """A review that you asked for. Nobody else can see it, or that it exists."""
    with site.ladder.db.read() as session:
        job = reviews.own_review(session, owner, match_id, version_id)
        return review_views.review_info(site, job)


@router.get("/queue")
def get_queue(site: TheSite) -> models.Queue:
    """The matches that are running or waiting."""
    with site.ladder.db.read() as session:
        return match_views.queue(site, session)


@router.get("/seasons")
def list_seasons(site: TheSite) -> models.Seasons:
    """This season and the archived ones."""
    with site.ladder.db.read() as session:
        return models.Seasons(seasons=season_views.seasons(session))


@router.get("/seasons/{season_id}")
def get_season(site: TheSite, season_id: Id) -> models.SeasonDetail:
    """A season's standings and its final."""
    with site.ladder.db.read() as session:
        season = find_season(session, season_id)
        return season_views.season_detail(session, season, read_final(session, season))


@router.get("/health", responses={503: {"model": models.Health, "description": "Stuck"}})
def get_health(site: TheSite, response: Response) -> models.Health:
    """Whether the ladder works. The status is 503 if it does not; a pause is no problem."""
    with site.ladder.db.read() as session:
        health = match_views.health(site, session)
    response.status_code = 200 if health.ok else 503
    return health
