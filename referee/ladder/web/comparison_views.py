"""What a visitor may see of a version's comparison with the one that it replaced."""

from __future__ import annotations

from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.ladder.store.tables import Match, MatchKind, MatchState, Version
from referee.ladder.web import models


def comparison_of(session: Session, version: Version) -> models.Comparison | None:
    if version.number == 1:  # Spares the search through a sample bot's many matches.
        return None
    own = select(Match).filter_by(first_id=version.id, kind=MatchKind.COMPARISON)
    match = session.scalar(own.limit(1))
    if match is None:
        return None
    new, old = f"v{version.number}", f"v{match.second.number}"
    sentence = {
        MatchState.QUEUED: f"{new} is waiting to play {old}.",
        MatchState.RUNNING: f"{new} is playing {old} now.",
    }.get(match.state, f"{new} was not compared with {old}. {match.note}")
    found: dict[str, Any] = match.comparison or {"sentence": sentence}
    return models.Comparison(
        match_id=match.id,
        state=match.state,
        against=match.second.number,
        games=match.games,
        has_record=match.state is MatchState.DONE and match.stored_bytes > 0,
        **found,
    )
