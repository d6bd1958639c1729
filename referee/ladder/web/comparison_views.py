"""What a visitor may see of a version's comparison with the one that it replaced."""

from __future__ import annotations

from typing import Any

from sqlalchemy.orm import Session

from referee.ladder.entries.comparisons import counted, rounds_of, why_not_play_on
from referee.ladder.store.tables import Match, MatchState, Version
from referee.ladder.web import models
from referee.ladder.web.forfeit_views import gap_beside_forfeits
from referee.text import count_of


def comparison_of(session: Session, version: Version, is_own: bool) -> models.Comparison | None:
    if not (rounds := rounds_of(session, version)):
        return None
    last, together = rounds[-1], counted(rounds)
    found: dict[str, Any] = dict(last.comparison or {})
    games = sum(match.games for match in together)
    forfeits = [
        sum(match.first_forfeits or 0 for match in together),
        sum(match.second_forfeits or 0 for match in together),
    ]
    found["sentence"] = _sentence(last, count_of(games, "game"), forfeits)
    if any(forfeits):
        lead = f"This leaves out the {count_of(sum(forfeits), 'forfeit')}."
        found["largest_gap"] = gap_beside_forfeits(found.get("largest_gap"), lead)
    why_not = why_not_play_on(session, rounds) if is_own else None
    return models.Comparison(
        match_id=last.id,
        state=last.state,
        against=last.second.number,
        games=games,
        rounds=len(rounds),
        has_record=last.state is MatchState.DONE and last.stored_bytes > 0,
        may_play_on=why_not == "",
        why_not=why_not or None,
        **found,
    )


def _sentence(last: Match, games: str, forfeits: list[int]) -> str:
    new, old = names = f"v{last.first.number}", f"v{last.second.number}"
    blame = " and ".join(
        f"{name} forfeited {count:,}" for name, count in zip(names, forfeits, strict=True) if count
    )
    sentences = {
        MatchState.QUEUED: f"{new} is waiting to play {old}.",
        MatchState.RUNNING: f"{new} is playing {old} now.",
        MatchState.VOID: f"{new} was not compared with {old}. {last.note}",
        "forfeits": f"Their play cannot be compared: of {games}, {blame}.",
        "identical": f"{new} made the same moves as {old} in all {games}.",
        "too_few_games": f"These versions are slow, so they played only {games}: too few to tell.",
        "too_close": f"{new} and {old} are too close to call in {games}.",
        "better": f"{new} is better than {old}.",
        "worse": f"{new} is worse than {old}.",
    }
    if last.comparison is None:
        return sentences[last.state]
    verdict = last.comparison["verdict"]
    if blame and verdict != "forfeits":
        return f"{sentences[verdict]} Forfeits count as losses: of {games}, {blame}."
    return sentences[verdict]
