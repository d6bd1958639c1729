"""A season's final: a round robin of the best hosted bots.

Most points win: one for a game won, a half for a draw. Bots that are level go by their points
against each other, then by their place on the leaderboard when the final began. The result
stands once every finalist's games are audited.
"""

from __future__ import annotations

import itertools
import time
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.errors import InputError
from referee.ladder.ranking.fixtures import queue_match, void_all
from referee.ladder.seasons.deadline import close_entries
from referee.ladder.seasons.ranks import with_ranks
from referee.ladder.store.queries import UNPLAYED, current_season, leaderboard, uploads_to_check
from referee.ladder.store.tables import (
    Audit,
    BotKind,
    Job,
    JobKind,
    JobState,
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
    table: list[dict[str, Any]]
    """The finalists, their points and their ranks, best first; empty without a final."""
    done: list[Match]
    waiting: list[Match]
    void: list[Match]
    """Given up through no finalist's fault, and not yet queued again."""
    audits: list[Job]
    """Those that the result waits for. One that has failed is for the host to decide."""

    @property
    def is_played(self) -> bool:
        return not self.waiting and not self.void

    @property
    def is_finished(self) -> bool:
        return self.is_played and not self.audits

    @property
    def uncleared(self) -> list[Version]:
        """The finalists with an audit that could not be done, or that left a doubt."""
        return list(dict.fromkeys(j.version for j in self.audits if j.state is JobState.FAILED))

    @property
    def held(self) -> list[Match]:
        return list(filter(is_held, self.waiting))

    @property
    def scheduled(self) -> int:
        return len(self.done) + len(self.waiting) + len(self.void)

    @property
    def winner(self) -> str | None:
        return winner_of(self.table) if self.is_finished else None

    @property
    def tie_breaks(self) -> list[str]:
        """A sentence for each two neighbours in a finished table that are level on points."""
        if not self.winner:
            return []
        among_level, sentences = _half_points_among_level(self.done), []
        for above, below in itertools.pairwise(r for r in self.table if not r["withdrawn"]):
            if above["points"] == below["points"]:
                rule = (
                    "their points against each other"
                    if among_level[above["id"]] != among_level[below["id"]]
                    else "their places on the leaderboard when the final began"
                )
                sentences.append(f"{label_of(above)} is ahead of {label_of(below)} by {rule}.")
        return sentences


def start_final(session: Session, top: int, games: int, *, samples: bool = False) -> None:
    season = current_season(session)
    if season.final_started_at is not None:
        raise InputError("this season's final has begun already; leave out --top to see its table")
    if pending := uploads_to_check(session):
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
    close_entries(season)
    season.final_started_at = time.time()
    is_queued = Match.state == MatchState.QUEUED
    void_all(session, "The final began.", is_queued, Match.kind == MatchKind.LADDER)
    # `read_final` recovers the seeding from this order.
    for first, second in itertools.combinations(seeds, 2):
        queue_match(session, first, second, MatchKind.FINAL, games)


def requeue_void(session: Session) -> int:
    """Queue the final's void matches again, with new keys. Returns how many."""
    owed = read_final(session, current_season(session)).void
    for match in owed:
        queue_match(session, match.first, match.second, MatchKind.FINAL, match.games)
    return len(owed)


def is_held(match: Match) -> bool:
    """Whether the server has stopped trying it. Its note says why, and it keeps its deals."""
    return match.kind is MatchKind.FINAL and match.state is MatchState.QUEUED and bool(match.note)


def held_matches(session: Session) -> list[Match]:
    noted = select(Match).filter_by(state=MatchState.QUEUED).where(Match.note != "")
    return list(filter(is_held, session.scalars(noted)))


def keep_result(session: Session) -> None:
    """Store the table if the final is finished, so that benching a finalist no longer changes it.

    Call it in each transaction that may finish a final: one that counts a match or an audit,
    or benches.
    """
    season = current_season(session)
    if season.final_result is None and (table := finished_table(session, season)):
        season.final_result = {"table": table}


def finished_table(session: Session, season: Season) -> list[dict[str, Any]] | None:
    """The table of the current season's final, once it is finished. Quick enough for every page."""
    if season.final_started_at is None:
        return None
    if kept := _kept_table(season):
        return kept
    active = select(Version.id).filter_by(state=VersionState.ACTIVE)
    to_come = select(Match.id).where(Match.kind == MatchKind.FINAL, Match.state.in_(UNPLAYED))
    playable = to_come.where(Match.first_id.in_(active), Match.second_id.in_(active))
    if session.scalar(playable.limit(1)):
        return None
    final = read_final(session, season)
    return final.table if final.is_finished else None


def winner_of(table: list[dict[str, Any]]) -> str | None:
    """The label of a finished table's best, unless no match counts."""
    return label_of(table[0]) if table and table[0]["games"] else None


def readmit(session: Session, version: Version) -> bool:
    """Reopen a finished final if `version` was withdrawn from it. Returns whether it was."""
    season = current_season(session)
    kept = _kept_table(season) or []
    was_withdrawn = any(row["id"] == version.id and row["withdrawn"] for row in kept)
    if was_withdrawn:
        season.final_result = None
    return was_withdrawn


def read_final(session: Session, season: Season) -> Final:
    query = select(Match).filter_by(season_id=season.id, kind=MatchKind.FINAL).order_by(Match.id)
    latest: dict[frozenset[int], Match] = {}
    seeds: dict[int, Version] = {}
    for match in session.scalars(query):
        seeds |= {match.first_id: match.first, match.second_id: match.second}
        latest[frozenset((match.first_id, match.second_id))] = match
    kept = _kept_table(season)
    audits = _audits_owed(session, season) if seeds and not season.final_result else []
    if kept is None:
        withdrawn = {version.id for match in latest.values() for version in _benched_in(match)}
        failed = select(Audit.version_id).where(Audit.has_failed, Audit.version_id.in_(seeds))
        withdrawn.update(session.scalars(failed))
        uncleared = (job.version for job in audits if job.state is JobState.FAILED)
        withdrawn.update(each.id for each in uncleared if each.state is not VersionState.ACTIVE)
    else:
        withdrawn = {row["id"] for row in kept if row["withdrawn"]}
    # So that all face the same field, no match of a withdrawn finalist counts.
    counted = [match for pair, match in latest.items() if not pair & withdrawn]
    done = [match for match in counted if match.state is MatchState.DONE]
    final = Final(
        table=_table(list(seeds.values()), withdrawn, done) if kept is None else kept,
        done=done,
        waiting=[match for match in counted if match.state in UNPLAYED],
        void=[match for match in counted if match.state is MatchState.VOID],
        audits=[job for job in audits if job.version_id not in withdrawn],
    )
    cut_short = season.archived_at is not None and not final.is_finished
    return replace(final, table=with_ranks(final.table, cut_short=cut_short))


def _audits_owed(session: Session, season: Season) -> list[Job]:
    audits = select(Job).filter_by(kind=JobKind.AUDIT).where(Job.state != JobState.DONE)
    of_final = (Match.kind == MatchKind.FINAL) & (Match.season_id == season.id)
    return list(session.scalars(audits.join(Match).where(of_final).order_by(Job.id)))


def _kept_table(season: Season) -> list[dict[str, Any]] | None:
    if season.archived_at is not None and season.standings is not None:
        return list(season.standings["final"])
    return list(season.final_result["table"]) if season.final_result else None


def _benched_in(match: Match) -> list[Version]:
    """The benched finalists for whose sake a match is unplayed."""
    if match.state is MatchState.DONE:
        return []
    benched = [v for v in (match.first, match.second) if v.state is not VersionState.ACTIVE]
    # A void match's note names the side that was at fault. The other had no match left to play.
    return [v for v in benched if match.note.startswith(f"{v.label} ")] or benched


def _table(seeds: list[Version], withdrawn: set[int], done: list[Match]) -> list[dict[str, Any]]:
    wins, games = Counter[int](), Counter[int]()
    for match in done:
        wins.update({match.first_id: match.first_wins, match.second_id: match.second_wins})
        games.update({match.first_id: match.games, match.second_id: match.games})
    total, among_level = _half_points(done), _half_points_among_level(done)
    ranked = sorted(seeds, key=lambda v: (v.id in withdrawn, -total[v.id], -among_level[v.id]))
    return [
        {
            **version.names(),
            "points": total[version.id] / 2,
            "wins": wins[version.id],
            "games": games[version.id],
            "withdrawn": version.id in withdrawn,
        }
        for version in ranked
    ]


def label_of(row: dict[str, Any]) -> str:
    return f"{row['name']} v{row['version']}"


def _half_points_among_level(matches: list[Match]) -> Counter[int]:
    total = _half_points(matches)
    return _half_points([m for m in matches if total[m.first_id] == total[m.second_id]])


def _half_points(matches: list[Match]) -> Counter[int]:
    points = Counter[int]()
    for match in matches:
        lead = match.first_wins - match.second_wins
        points.update({match.first_id: match.games + lead, match.second_id: match.games - lead})
    return points
