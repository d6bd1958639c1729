"""Queuing a new version's comparison with the one that it replaced, and playing on with it."""

from __future__ import annotations

from sqlalchemy import select
from sqlalchemy.orm import Session, undefer

from referee.errors import ForbiddenError, TooOftenError
from referee.ladder.entries import intake, versions
from referee.ladder.ladder import Ladder
from referee.ladder.ranking.fixtures import queue_match, void
from referee.ladder.state import ladder_state
from referee.ladder.store.queries import UNPLAYED, partner_pace
from referee.ladder.store.tables import Match, MatchKind, MatchState, Owner, Version, VersionState
from referee.viewer.selection import MAX_GAMES

FEWEST_GAMES = 10
"""For a verdict."""
MOST_ROUNDS = 4
"""Each is another look at the result, and `engine/comparisons.py` allows for this many."""
# A later look needs more evidence, so fewer games would hardly narrow the interval.
_LATER_ROUNDS_LONGER = 3
_SECONDS, _SECONDS_IF_SLOW, _MOST_SECONDS = 25.0, 120.0, 600.0
# What the referee itself spends on a game's two tables.
_REFEREE_SECONDS = 0.08


def queue_comparison(session: Session, new: Version, old: Version) -> None:
    """As many games as fit the time. It is void from the start if even two would take too long."""
    seconds = _seconds_a_game(session, new, old)
    fitting = max(_SECONDS / seconds, min(FEWEST_GAMES, _SECONDS_IF_SLOW / seconds))
    games = _in_pairs(min(MAX_GAMES, fitting))
    match = queue_match(session, new, old, MatchKind.COMPARISON, games)
    if games * seconds > _MOST_SECONDS:
        minutes = f"{games * seconds / 60:.0f} minutes"
        void(match, f"At these versions' pace, even {games} games would take about {minutes}.")


def rounds_of(session: Session, version: Version) -> list[Match]:
    """The matches of a version's comparison, oldest first. A void one counts only if alone."""
    if version.number == 1:  # Spares the search through a sample bot's many matches.
        return []
    own = select(Match).filter_by(first_id=version.id, kind=MatchKind.COMPARISON)
    found = list(session.scalars(own.order_by(Match.id).options(undefer(Match.comparison))))
    return [match for match in found if match.state is not MatchState.VOID] or found[:1]


def counted(rounds: list[Match]) -> list[Match]:
    """Those whose games are in the last one's figures. An earlier release kept no sums to add."""
    return [m for m in rounds if m is rounds[-1] or "sums" in (m.comparison or {})]


def why_not_play_on(session: Session, rounds: list[Match]) -> str:
    if not rounds or rounds[-1].state is MatchState.VOID:
        return "this version was compared with no other"
    last = rounds[-1]
    if last.comparison is None:
        return f"its comparison has not ended; wait for match {last.id}"
    if last.comparison["verdict"] in ("better", "worse", "identical"):
        return "its comparison has a verdict"
    if len(rounds) >= MOST_ROUNDS:
        return (
            f"a comparison ends after {MOST_ROUNDS} matches; "
            "for more, run referee match --hand-pairs on your own computer"
        )
    if last.first.state is not VersionState.ACTIVE:
        return "only the active version can play on"
    if why := versions.why_barred(session, last.second):
        return f"it cannot play v{last.second.number} again, as {why}"
    if (state := ladder_state(session)).has_final:
        return state.because_of_final("no comparison is played")
    return ""


def play_on(ladder: Ladder, owner: Owner, version_id: int) -> None:
    """Queue another round of a comparison. It counts as a challenge."""
    with ladder.db.write() as session:
        new = versions.own_upload(session, ladder, owner, version_id)
        rounds = rounds_of(session, new)
        if why := why_not_play_on(session, rounds):
            raise ForbiddenError(why)
        own = select(Match.id).filter_by(kind=MatchKind.COMPARISON, challenger_id=owner.id)
        if other := session.scalar(own.where(Match.state.in_(UNPLAYED))):
            raise TooOftenError(f"you are playing on in match {other}; let that end first")
        intake.check_challenge_rate(session, ladder, owner)
        old, wanted = rounds[0].second, _LATER_ROUNDS_LONGER * rounds[0].games
        games = _in_pairs(min(wanted, _MOST_SECONDS / _seconds_a_game(session, new, old)))
        queue_match(session, new, old, MatchKind.COMPARISON, games, challenger_id=owner.id)


def _seconds_a_game(session: Session, new: Version, old: Version) -> float:
    pace = new.seconds_per_game or 0.0
    return _REFEREE_SECONDS + 2 * (pace + (old.seconds_per_game or pace) + partner_pace(session))


def _in_pairs(games: float) -> int:
    return max(2, int(games / 2) * 2)
