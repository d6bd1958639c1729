"""`referee ladder stop`, and the advice that leads a host to it."""

from __future__ import annotations

from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.errors import InputError
from referee.ladder.advice import command
from referee.ladder.ranking.fixtures import void
from referee.ladder.store.queries import UNPLAYED
from referee.ladder.store.tables import Match, MatchKind, MatchState, Version


def stop_match(session: Session, folder: Path, number: int) -> list[str]:
    """Void a match, which makes a running server end it. Returns what to tell the host."""
    match = session.get(Match, number)
    if match is None or match.state not in UNPLAYED:
        running = ", ".join(str(other.id) for other in _running(session)) or "none"
        problem = f"match {number} is already {match.state}" if match else f"no match {number}"
        raise InputError(
            f"{problem}; only a queued or running match can be stopped (running now: {running})"
        )
    void(match, "The host stopped it.")
    lines = [f"Stopped {_named(match)}. It counts for nothing."]
    if match.kind is MatchKind.FINAL:
        lines += [
            f"The final still needs it. To play it again: {command('final --requeue', folder)}",
            "To finish without one of its bots, bench that bot.",
        ]
    elif match.kind is MatchKind.LADDER:
        lines.append("Its bots will be paired again unless they are benched.")
    return lines


def advice_after_bench(session: Session, folder: Path, version: Version) -> list[str]:
    return [
        f"It is still playing {_named(match)}. To end that: {command('stop', folder, match.id)}"
        for match in _running(session)
        if version.id in (match.first_id, match.second_id)
    ]


def _running(session: Session) -> list[Match]:
    running = select(Match).filter_by(state=MatchState.RUNNING).order_by(Match.id)
    return list(session.scalars(running))


def _named(match: Match) -> str:
    return f"match {match.id} ({match.first.label} against {match.second.label})"
