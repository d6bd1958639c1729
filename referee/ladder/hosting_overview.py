"""A ladder at a glance, for its host."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from referee.ladder import queries
from referee.ladder.accounts import HOUSE
from referee.ladder.archives import MB
from referee.ladder.disk import stored_bytes
from referee.ladder.export import leaderboard_row
from referee.ladder.ladder import Ladder
from referee.ladder.serve_lock import running_url
from referee.ladder.store.tables import Match, MatchState, Owner, Version, VersionState


def overview(ladder: Ladder) -> dict[str, Any]:
    """What `referee ladder status --json` prints."""
    with ladder.db.read() as session:
        season = queries.current_season(session)
        by_state = select(Match.state, func.count()).filter_by(season_id=season.id)
        counts = {row[0]: row[1] for row in session.execute(by_state.group_by(Match.state))}
        pending = select(func.count()).where(Version.state == VersionState.PENDING)
        return {
            "url": running_url(ladder) or None,
            "season": season.id,
            "paused": season.paused,
            "entries_close_at": _iso(season.entries_close_at),
            "final_started_at": _iso(season.final_started_at),
            "matches": {str(state): counts.get(state, 0) for state in MatchState},
            "checking": session.scalar(pending),
            "stored_mb": round(stored_bytes(session) / MB, 1),
            "max_mb": ladder.settings.disk.max_mb,
            "bots": [
                leaderboard_row(version) | {"reason": version.reason or None}
                for version in queries.leaderboard(session)
            ],
            "owners": _owners(session),
        }


def _owners(session: Session) -> list[dict[str, Any]]:
    invited = select(Owner).where(Owner.name_key != HOUSE).order_by(Owner.name_key)
    return [
        {"name": owner.name, "revoked": owner.token_hash is None}
        for owner in session.scalars(invited)
    ]


def _iso(moment: float | None) -> str | None:
    if moment is None:
        return None
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="seconds")
