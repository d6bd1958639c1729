"""A season's final: a round robin of the best hosted bots.

Most points win: one for a game won, a half for a draw. Bots that are level go by their points
against each other, then by their place on the leaderboard when the final began.
"""

from __future__ import annotations

import itertools
import time
from collections import Counter
from dataclasses import dataclass
from typing import Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from referee.errors import InputError
from referee.ladder.ranking.fixtures import queue_match, void
from referee.ladder.store.queries import UNPLAYED, current_season, leaderboard
from referee.ladder.store.tables import (
    BotKind,
    Match,
    MatchKind,
    MatchState,
    Season,
    Version,
    VersionState,
)
from referee.text import count_of


@dataclass(frozen=True)
class Final:
    seeds: list[Version]
    withdrawn: set[int]
    """Benched with a match still to play. So that all face the same field, none of theirs count."""
    done: list[Match]
    waiting: list[Match]
    void: list[Match]
    """Given up through no finalist's fault, and not yet queued again."""

    @property
    def is_finished(self) -> bool:
        return not self.waiting and not self.void


def start_final(session: Session, top: int, games: int, *, samples: bool = False) -> None:
    season = current_season(session)
    if season.final_started_at is not None:
        raise InputError("this season's final has begun already; leave out --top to see its table")
    if pending := session.scalar(select(func.count()).where(Version.state == VersionState.PENDING)):
        raise InputError(
            f"{count_of(pending, 'upload')} must be checked before the final; "
            "freeze entries, leave the server running and try again"
        )
    kinds = (BotKind.HOSTED, BotKind.SAMPLE) if samples else (BotKind.HOSTED,)
    active = (version for version in leaderboard(session) if version.state is VersionState.ACTIVE)
    eligible = (version for version in active if version.bot.kind in kinds)
    # The rating of a version without a game is a guess, and earns no place.
    seeds = sorted(eligible, key=lambda version: version.games == 0)[:top]
    if len(seeds) < 2:
        fix = "unbench some" if samples else "--samples lets the sample bots in"
        raise InputError(f"a final needs two active hosted bots, not {len(seeds)}; {fix}")
    now = time.time()
    season.final_started_at = now
    season.entries_close_at = min(now, season.entries_close_at or now)
    queued = select(Match).filter_by(state=MatchState.QUEUED, kind=MatchKind.LADDER)
    for match in session.scalars(queued).all():
        void(match, "The final began.")
    # `read_final` recovers the seeding from this order.
    for first, second in itertools.combinations(seeds, 2):
        queue_match(session, first, second, MatchKind.FINAL, games)


def requeue_void(session: Session) -> int:
    """Queue the final's void matches again, with new keys. Returns how many."""
    owed = read_final(session, current_season(session)).void
    for match in owed:
        queue_match(session, match.first, match.second, MatchKind.FINAL, match.games)
    return len(owed)


def read_final(session: Session, season: Season) -> Final:
    query = select(Match).filter_by(season_id=season.id, kind=MatchKind.FINAL).order_by(Match.id)
    latest: dict[frozenset[int], Match] = {}
    seeds: dict[int, Version] = {}
    for match in session.scalars(query):
        seeds |= {match.first_id: match.first, match.second_id: match.second}
        latest[frozenset((match.first_id, match.second_id))] = match
    owing = {id for pair, match in latest.items() if match.state != MatchState.DONE for id in pair}
    withdrawn = {id for id in owing if seeds[id].state is not VersionState.ACTIVE}
    counted = [match for pair, match in latest.items() if not pair & withdrawn]
    return Final(
        seeds=list(seeds.values()),
        withdrawn=withdrawn,
        done=[match for match in counted if match.state is MatchState.DONE],
        waiting=[match for match in counted if match.state in UNPLAYED],
        void=[match for match in counted if match.state is MatchState.VOID],
    )


def final_table(session: Session, season: Season) -> list[dict[str, Any]]:
    """The finalists and their points, best first; empty without a final."""
    if season.standings is not None:  # Its finalists may have been retired since.
        return list(season.standings["final"])
    final = read_final(session, season)
    wins, games = Counter[int](), Counter[int]()
    for match in final.done:
        wins.update({match.first_id: match.first_wins, match.second_id: match.second_wins})
        games.update({match.first_id: match.games, match.second_id: match.games})
    total = _half_points(final.done)
    among_level = _half_points([m for m in final.done if total[m.first_id] == total[m.second_id]])
    ranked = sorted(
        final.seeds, key=lambda v: (v.id in final.withdrawn, -total[v.id], -among_level[v.id])
    )
    return [
        {
            "id": version.id,
            "name": version.bot.name,
            "version": version.number,
            "owner": version.bot.owner.name,
            "points": total[version.id] / 2,
            "wins": wins[version.id],
            "games": games[version.id],
            "withdrawn": version.id in final.withdrawn,
        }
        for version in ranked
    ]


def _half_points(matches: list[Match]) -> Counter[int]:
    points = Counter[int]()
    for match in matches:
        lead = match.first_wins - match.second_wins
        points.update({match.first_id: match.games + lead, match.second_id: match.games - lead})
    return points
