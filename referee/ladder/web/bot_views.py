"""What a visitor may see of bots."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

from sqlalchemy import case, func, or_, select
from sqlalchemy.orm import Session

from referee.errors import NotFoundError
from referee.ladder.audits.findings import summary_of
from referee.ladder.engine.seating import partner_label
from referee.ladder.entries import intake, versions
from referee.ladder.ladder import Ladder
from referee.ladder.seasons.ranks import with_ranks
from referee.ladder.store import queries
from referee.ladder.store.tables import (
    Audit,
    Bot,
    BotKind,
    Owner,
    Pairing,
    RatingPoint,
    Version,
    VersionState,
)
from referee.ladder.web import models
from referee.ladder.web.comparison_views import comparison_of
from referee.ladder.web.forfeit_views import gap_beside_forfeits
from referee.stats.ledger import SOURCES, Ledger, summarise_ledger
from referee.stats.scouting import Scouting
from referee.text import count_of, quoted
from referee.viewer.worst import CAUSES

MAX_LISTED = 100
MAX_LOG_BYTES = 256 * 1024
_MAX_CHART_POINTS = 200
_OWN_COLUMNS = ("id", "rating", "low", "high", "games", "state", "provisional")


def owns(visitor: Owner | None, bot: Bot) -> bool:
    return visitor is not None and bot.owner_id == visitor.id


def numbered_version(session: Session, bot: Bot, number: int | None) -> Version:
    """A bot's version by number; without one, that on the leaderboard, or else the newest."""
    query = select(Version).filter_by(bot=bot).order_by(Version.number.desc()).limit(1)
    if number is None:
        version = queries.entered_version(session, bot) or session.scalar(query)
    else:
        version = session.scalar(query.filter_by(number=number))
    if version is None:
        raise NotFoundError(f"{quoted(bot.name)} has no such version")
    return version


def version_info(version: Version, visitor: Owner | None) -> models.VersionInfo:
    bot = version.bot
    return models.VersionInfo.model_validate(
        {
            **version.names(),
            **{name: getattr(version, name) for name in (*_OWN_COLUMNS, "created_at")},
            "kind": bot.kind,
            "anchor": queries.is_anchor(version),
            "online": bot.online if bot.kind is BotKind.REMOTE else None,
            "reason": version.reason if owns(visitor, bot) else None,
            "last_forfeit": version.last_forfeit if owns(visitor, bot) else None,
        }
    )


def leaderboard_text(session: Session) -> str:
    """The entries as one JSON text. It is quick to get, and the key to all that is made of it.

    Hundreds of ORM objects for each request would set off long garbage collections.
    """
    is_remote, is_sample = Bot.kind == BotKind.REMOTE, Bot.kind == BotKind.SAMPLE
    columns = {name: getattr(Version, name) for name in _OWN_COLUMNS} | {
        "name": Bot.name,
        "version": Version.number,
        "owner": Owner.name,
        "kind": Bot.kind,
        "anchor": is_sample & (Bot.name == queries.ANCHOR),
        "online": case((is_remote, Bot.online)),
    }
    entries = func.json_group_array(func.json_object(*chain.from_iterable(columns.items())))
    query = select(entries).select_from(Version).join(Bot).join(Owner)
    return str(session.scalar(query.where(queries.IS_ENTERED)))


@lru_cache(maxsize=1)
def parse_leaderboard(text: str) -> models.Leaderboard:
    """The leaderboard's entries, best first. Requests share the result, so none may change it."""
    rows = json.loads(text)
    rows.sort(key=lambda bot: (bot["rating"] is None, -(bot["rating"] or 0), bot["id"]))
    return models.Leaderboard.model_validate({"bots": with_ranks(rows)})


def leaderboard(session: Session) -> models.Leaderboard:
    return parse_leaderboard(leaderboard_text(session))


def bot_info(session: Session, bot: Bot, visitor: Owner | None) -> models.BotInfo:
    newest = select(Version).filter_by(bot=bot).order_by(Version.number.desc()).limit(MAX_LISTED)
    listed = [version_info(version, visitor) for version in session.scalars(newest)]
    entered = queries.entered_version(session, bot)
    return models.BotInfo(
        name=bot.name,
        owner=bot.owner.name,
        kind=bot.kind,
        versions=listed,
        entered=version_info(entered, visitor) if entered else None,
    )


@dataclass(frozen=True)
class BotState:
    standing: models.VersionInfo | None
    """The version on the leaderboard or, of a retired bot, the one that left it."""
    news: list[models.VersionInfo]
    """Uploads being checked, the newest if it failed, and one that gave way or was held back."""
    has_returned: bool
    """`standing` is entered again, after a newer version was."""


def bot_state(bot: models.BotInfo) -> BotState:
    retired = (version for version in bot.versions if version.state is VersionState.RETIRED)
    standing = bot.entered or next(retired, None)
    newer = [v for v in bot.versions if standing is None or v.version > standing.version]
    replaced = [v for v in newer if v.state in (VersionState.BENCHED, VersionState.SUPERSEDED)]
    latest = [*newer[:1], *replaced[:1]]
    news = [
        version
        for version in bot.versions
        if version.state is VersionState.PENDING
        or (version.state in (VersionState.FAILED, VersionState.BENCHED) and version in latest)
        or (version.reason and version in latest)
    ]
    return BotState(standing, news, has_returned=bool(bot.entered and replaced))


def own_bots(session: Session, owner: Owner) -> list[models.BotInfo]:
    newest = select(Bot).filter_by(owner_id=owner.id).order_by(Bot.id.desc()).limit(MAX_LISTED)
    return [bot_info(session, bot, owner) for bot in session.scalars(newest).all()]


def may_return(session: Session, bot: Bot, visitor: Owner | None) -> set[int]:
    """The ids of the bot's versions that the visitor is offered to make active."""
    if not (visitor and owns(visitor, bot) and bot.kind is BotKind.HOSTED):
        return set()
    if not intake.is_open_to(session, visitor):
        return set()
    idle = select(Version).filter_by(bot=bot).where(Version.state != VersionState.ACTIVE)
    listed = session.scalars(idle.order_by(Version.number.desc()).limit(MAX_LISTED))
    return {version.id for version in listed if not versions.why_barred(session, version)}


def version_detail(
    ladder: Ladder, session: Session, version: Version, visitor: Owner | None
) -> models.VersionDetail:
    log = audit = None
    if owns(visitor, version.bot):
        # A cheat who could watch the evidence grow would know when to stop.
        if (found := session.get(Audit, version.id)) and (found.has_failed or found.problem):
            audit = models.AuditResult(**summary_of(found))
            audit.examples = audit.examples if found.has_failed else []
        log = end_of_log(ladder.folder.check_log(version.id)) or ""
    info = version_info(version, visitor)
    return models.VersionDetail(
        **dict(info),
        log=log,
        audit=audit,
        comparison=comparison_of(session, version, owns(visitor, version.bot)),
        history=_history(session, version),
        **scouting_fields(ladder, version, version.scouting),
        head_to_head=head_to_head(session, _pair_counts(session, version)),
    )


def scouting_fields(
    ladder: Ladder, version: Version, stored: dict[str, Any] | None
) -> dict[str, Any]:
    """The fields of a `VersionDetail` that are made of a value of `Version.scouting`."""
    profile = Scouting.from_json(stored or {}, ladder.settings.rules).bots.get(version.label)
    ledger = Ledger.stored_in(stored, version.label)
    fields = summarise_ledger((version.bot.name, "its opponents"), ledger)
    if faults := profile and profile.faults.total():
        lead = f"Its faults lost {count_of(faults, 'game')}, which these points leave out."
        fields["largest_gap"] = gap_beside_forfeits(fields["largest_gap"], lead)
    scouting = profile.summary() if profile else None
    return fields | {"scouting": scouting, "ledger_hands": ledger.hands}


def worst_hands_urls(match: models.MatchInfo, version_id: int, partner: str | None) -> list[str]:
    """The lists of a version's worst hands in a match's replay, for each row of a ledger."""
    labels = {side.id: f"{side.name} v{side.version}" for side in (match.first, match.second)}
    bots = sorted([*labels.values(), *([partner_label(partner)] if partner else [])])
    url = f"/matches/{match.id}/replay#view=hands&bot={bots.index(labels[version_id])}"
    return [f"{url}&cause={list(CAUSES).index(cause)}" for cause in (*SOURCES, "all")]


def chart_points(version: models.VersionDetail) -> list[models.RatingPoint]:
    """Its history, ending at the present rating, which other bots' games go on moving."""
    if not version.history or not version.games or version.rating is None:
        return version.history
    last = models.RatingPoint.model_validate(version, from_attributes=True)
    return [*(point for point in version.history if point.games < version.games), last]


def end_of_log(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            skipped = file.seek(max(0, os.fstat(file.fileno()).st_size - MAX_LOG_BYTES))
            text = file.read(MAX_LOG_BYTES).decode(errors="replace")
    except FileNotFoundError:
        return None
    return f"[{skipped:,} earlier bytes left out]\n{text}" if skipped else text


def _history(session: Session, version: Version) -> list[models.RatingPoint]:
    query = select(RatingPoint.games, RatingPoint.rating, RatingPoint.low, RatingPoint.high)
    rows = session.execute(query.filter_by(version_id=version.id).order_by(RatingPoint.games)).all()
    step = 1 + len(rows) // _MAX_CHART_POINTS
    # Counted from the end, so that the newest point stays.
    return [models.RatingPoint(**row._asdict()) for row in rows[::-step][::-1]]


def _pair_counts(session: Session, version: Version) -> dict[int, list[int]]:
    involved = or_(Pairing.first_id == version.id, Pairing.second_id == version.id)
    counts = {}
    for pairing in session.scalars(select(Pairing).where(involved)):
        if pairing.first_id == version.id:
            counts[pairing.second_id] = pairing.counts
        else:
            counts[pairing.first_id] = pairing.counts[::-1]
    return counts


def head_to_head(session: Session, counts: dict[int, list[int]]) -> list[models.HeadToHead]:
    """`counts` has, by opponent, how many pairs a version scored 0, 1/4, 1/2, 3/4 and 1 in."""
    most_met = sorted(counts, key=lambda other: -sum(counts[other]))[:MAX_LISTED]
    rows = []
    for other in session.scalars(
        select(Version).where(Version.id.in_(most_met)).order_by(*queries.BEST_FIRST)
    ):
        if pairs := sum(counts[other.id]):
            quarters = sum(points * count for points, count in enumerate(counts[other.id]))
            row = models.HeadToHead(
                opponent=models.VersionName(**other.names()),
                games=2 * pairs,
                score=quarters / (4 * pairs),
                counted=other.bot.kind is not BotKind.REMOTE,
            )
            rows.append(row)
    return rows
