"""What a visitor may see of matches. There are very many, so every query follows an index."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from sqlalchemy import Row, Select, func, select, tuple_
from sqlalchemy.orm import Session, selectinload

from referee.errors import NotFoundError
from referee.ladder.state import ladder_state
from referee.ladder.store import queries
from referee.ladder.store.tables import (
    Bot,
    BotKind,
    Match,
    MatchKind,
    MatchState,
    Owner,
    Season,
    Version,
    VersionState,
)
from referee.ladder.web import models
from referee.ladder.web.bot_views import MAX_LISTED, end_of_log, owns
from referee.ladder.web.site import Site

PAGE_LENGTH = 30

_Rows = Select[int, float | None]


def match_info(site: Site, match: Match) -> models.MatchInfo:
    is_done = match.state is MatchState.DONE
    fields: dict[str, Any] = {"created_at": match.created_at, "finished_at": match.finished_at}
    return models.MatchInfo(
        id=match.id,
        season=match.season_id,
        kind=match.kind,
        rated=match.rated,
        state=match.state,
        first=models.Side(
            **match.first.names(), wins=match.first_wins, forfeits=match.first_forfeits
        ),
        second=models.Side(
            **match.second.names(), wins=match.second_wins, forfeits=match.second_forfeits
        ),
        games=match.games,
        games_played=match.games if is_done else site.status.games_played.get(match.id, 0),
        key_hash=match.key_hash,
        key=match.key if is_done else None,
        note=match.note,
        has_record=is_done and match.stored_bytes > 0,
        **fields,
    )


def match_page(
    site: Site,
    session: Session,
    *,
    limit: int = PAGE_LENGTH,
    version: int | None = None,
    bot: Bot | None = None,
    before: int | None = None,
    season: int | None = None,
    kind: MatchKind | None = None,
    by_time: bool = True,
) -> models.MatchPage:
    """Unplayed matches, then the others by when they ended; or else all by their numbers."""
    rows: list[Row[int, float | None]] = []
    for stretch in _stretches(session, before, by_time):
        sides = _filtered(stretch.limit(limit + 1), version, bot, season, kind)
        found = {row for side in sides for row in session.execute(side)}
        rows += sorted(found, key=lambda row: (by_time and (row[1] or 0), row.id), reverse=True)
    ids = [row.id for row in rows[:limit]]
    infos = _infos(site, session, select(Match).where(Match.id.in_(ids)))
    return models.MatchPage(
        matches=sorted(infos, key=lambda info: ids.index(info.id)),
        next_before=ids[-1] if len(rows) > limit else None,
    )


def _stretches(session: Session, before: int | None, by_time: bool) -> list[_Rows]:
    """Queries that, one after the other, list all that comes after the match `before`."""
    rows = select(Match.id, Match.finished_at)
    by_number = (rows.where(Match.id < before) if before else rows).order_by(Match.id.desc())
    if not by_time:
        return [by_number]
    ended = rows.order_by(Match.finished_at.desc(), Match.id.desc())
    if before and (moment := session.scalar(select(Match.finished_at).filter_by(id=before))):
        return [ended.where(tuple_(Match.finished_at, Match.id) < (moment, before))]
    return [by_number.filter_by(finished_at=None), ended.where(Match.finished_at.is_not(None))]


def _filtered(
    query: _Rows, version: int | None, bot: Bot | None, season: int | None, kind: MatchKind | None
) -> list[_Rows]:
    """One query for each side, as with OR SQLite would sort all of a bot's matches."""
    if not (version or bot):
        if season or kind:  # Their index is of use only with both.
            query = query.where(Match.season_id.in_([season] if season else select(Season.id)))
            query = query.where(Match.kind.in_([kind] if kind else MatchKind))
        return [query]
    # Adding nothing to a column keeps SQLite off its index, and on the bot's.
    if season:
        query = query.where(Match.season_id + 0 == season)
    if kind:
        query = query.where(Match.kind.concat("") == kind)
    versions = [version] if version else select(Version.id).filter_by(bot=bot)
    return [query.where(side.in_(versions)) for side in (Match.first_id, Match.second_id)]


def queue(site: Site, session: Session) -> models.Queue:
    oldest = select(Match).order_by(Match.id).limit(MAX_LISTED)
    pending = select(Version).filter_by(state=VersionState.PENDING).order_by(Version.id)
    return models.Queue(
        running=_infos(site, session, oldest.filter_by(state=MatchState.RUNNING)),
        queued=_infos(site, session, oldest.filter_by(state=MatchState.QUEUED)),
        checking=[
            models.VersionName(**version.names())
            for version in session.scalars(pending.limit(MAX_LISTED))
        ],
    )


def health(site: Site, session: Session) -> models.Health:
    status, state = site.status, ladder_state(session, site.status, settings=site.ladder.settings)
    # Asked for those that are done, SQLite would sort them all.
    last_done = select(func.max(Match.finished_at)).where(Match.state != MatchState.VOID)
    matches = select(func.count()).select_from(Match)
    fields: dict[str, Any] = {
        "started_at": status.started_at,
        "last_match_at": session.scalar(last_done),
        "running": session.scalar(matches.filter_by(state=MatchState.RUNNING)),
        "queued": session.scalar(matches.filter_by(state=MatchState.QUEUED)),
        "checking": queries.uploads_to_check(session),
    }
    return models.Health(
        ok=not state.problem,
        problem=state.problem or None,
        phase=state.phase,
        notice=state.sentence,
        paused=state.paused,
        sandboxed=status.sandboxed,
        takes_uploads=not state.why_no_upload,
        remote_address=status.remote_address,
        **fields,
    )


def record_for(
    site: Site, match_id: int, visitor: Owner | None
) -> tuple[Path, list[str], list[str]]:
    """The stored record, its two bots' names now, and those whose notes the visitor may read."""
    with site.ladder.db.read() as session:
        match = queries.find_match(session, match_id)
        samples = [side for side in (match.first, match.second) if side.bot.kind is BotKind.SAMPLE]
    record = queries.stored_record(site.ladder.folder, match)
    readable = [side.label for side in (*own_sides(match, visitor), *samples)]
    return record, [match.first.label, match.second.label], readable


def own_sides(match: Match, visitor: Owner | None) -> list[Version]:
    sides = dict.fromkeys((match.first, match.second))
    return [version for version in sides if owns(visitor, version.bot)]


def log_of(site: Site, owner: Owner, match_id: int, version_id: int) -> tuple[Version, str]:
    with site.ladder.db.read() as session:
        match, version = queries.own_side(session, owner, match_id, version_id, "log")
    if match.state not in (MatchState.DONE, MatchState.VOID):
        raise NotFoundError(f"match {match.id} is {match.state}; its logs come when it ends")
    log = end_of_log(site.ladder.folder.match_log(match.id, version_id))
    if log is None:
        why = "the bot wrote none" if match.stored_bytes else "this match's files are not kept"
        raise NotFoundError(f"there is no log: {why}")
    return version, log


def _infos(site: Site, session: Session, query: Select[Match]) -> list[models.MatchInfo]:
    query = query.options(selectinload(Match.first), selectinload(Match.second))
    return [match_info(site, match) for match in session.scalars(query)]
