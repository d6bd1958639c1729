"""Keeping the queue sound and short, and choosing the match to start. All of it blocks."""

from __future__ import annotations

import random
import time
from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session, joinedload

from referee.ladder.ladder import Ladder
from referee.ladder.ranking import pairing
from referee.ladder.ranking.fixtures import queue_match, void
from referee.ladder.store import queries
from referee.ladder.store.tables import (
    Bot,
    BotKind,
    Match,
    MatchKind,
    MatchState,
    Season,
    Version,
    VersionState,
)

MOST_ATTEMPTS = 5
_OFFLINE_SECONDS = 600.0


class Scheduler:
    def __init__(self, ladder: Ladder, plays_uploads: bool) -> None:
        self._ladder, self._plays_uploads = ladder, plays_uploads
        self._rng = random.Random()
        self._last_kind = MatchKind.LADDER
        self._offline_since: dict[int, float] = {}
        self.rest_until = 0.0
        """On the monotonic clock. It holds only while no rating is provisional."""

    def tidy(self, in_play: Collection[int]) -> set[int]:
        """Void what cannot be played and requeue what nobody plays. Returns what still runs."""
        with self._ladder.db.read() as session:
            season, matches = queries.current_season(session), _open_matches(session)
            self._note_absences(matches)
            is_sound = not any(
                self._why_void(match, season, in_play) or _is_orphan(match, in_play)
                for match in matches
            )
        if not is_sound:
            with self._ladder.db.write() as session:
                season, matches = queries.current_season(session), _open_matches(session)
                for match in matches:
                    if note := self._why_void(match, season, in_play):
                        void(match, note)
                    elif _is_orphan(match, in_play):
                        _requeue(session, match)
        return {match.id for match in matches if match.state is MatchState.RUNNING}

    def top_up(self, length: int) -> None:
        """Queue ladder matches ahead, so that their keys' hashes are public before they start."""
        for _ in range(length):
            with self._ladder.db.read() as session:
                season = queries.current_season(session)
                if season.paused or season.final_started_at:
                    return
                waiting = [m for m in _open_matches(session) if m.state is MatchState.QUEUED]
                if sum(m.kind is MatchKind.LADDER and self._is_ready(m) for m in waiting) >= length:
                    return
                pair = pairing.next_pairing(session, self._rng, hosted=self._plays_uploads)
            if pair is None:
                return
            with self._ladder.db.write() as session:
                first, second = (session.get_one(Version, version.id) for version in pair)
                games = pairing.games_for(first, second, self._ladder.settings)
                queue_match(session, first, second, MatchKind.LADDER, games)

    def start_next(self) -> Match | None:
        """A match, now marked as running, with its versions loaded."""
        with self._ladder.db.read() as session:
            if self._choose(session) is None:
                return None
        with self._ladder.db.write() as session:
            if match := self._choose(session):
                match.state, match.started_at = MatchState.RUNNING, time.time()
                match.attempts += 1
                self._last_kind = match.kind
            return match

    def _choose(self, session: Session) -> Match | None:
        season = queries.current_season(session)
        if season.paused:
            return None
        matches = _open_matches(session)
        busy = {v.bot_id for m in matches if m.state is MatchState.RUNNING for v in remotes_of(m)}
        # Challenges and ladder matches take turns.
        kinds = [MatchKind.FINAL, MatchKind.COMPARISON, MatchKind.CHALLENGE]
        if not self._is_resting(session):
            kinds.insert(2 if self._last_kind is MatchKind.CHALLENGE else 3, MatchKind.LADDER)
        ready = (
            match
            for match in matches
            if match.state is MatchState.QUEUED
            and match.kind in kinds
            and self._is_ready(match)
            and not self._why_void(match, season, ())
            and busy.isdisjoint(version.bot_id for version in remotes_of(match))
        )
        # A final's match is never given up, so one that keeps failing must let the others by.
        return min(
            ready,
            key=lambda m: (m.attempts >= MOST_ATTEMPTS and m.attempts, kinds.index(m.kind), m.id),
            default=None,
        )

    def _is_resting(self, session: Session) -> bool:
        if time.monotonic() >= self.rest_until:
            return False
        unsure = select(Bot).join(Version).filter_by(state=VersionState.ACTIVE, provisional=True)
        return not any(map(self._is_present, session.scalars(unsure)))

    def _is_present(self, bot: Bot) -> bool:
        if bot.kind is BotKind.REMOTE:
            return bot.online
        return bot.kind is BotKind.SAMPLE or self._plays_uploads

    def _is_ready(self, match: Match) -> bool:
        return self._is_present(match.first.bot) and self._is_present(match.second.bot)

    def _note_absences(self, matches: list[Match]) -> None:
        away = {v.id for match in matches for v in remotes_of(match) if not v.bot.online}
        self._offline_since = {id: self._offline_since.get(id, time.monotonic()) for id in away}

    def _why_void(self, match: Match, season: Season, in_play: Collection[int]) -> str:
        if match.season_id != season.id:
            return "Its season ended."
        if match.id in in_play:
            return ""  # Retiring is no way out of a match that goes badly.
        if match.kind is MatchKind.LADDER and season.final_started_at:
            return "The final began."
        if match.attempts >= MOST_ATTEMPTS and match.kind is not MatchKind.FINAL:
            return f"The server could not finish it in {match.attempts} tries. No bot is to blame."
        for version in (match.first, match.second):
            is_compared = match.kind is MatchKind.COMPARISON and version is match.second
            if version.state is not VersionState.ACTIVE and not is_compared:
                return f"{version.label} was {version.state}."
            now = time.monotonic()
            if now - self._offline_since.get(version.id, now) > _OFFLINE_SECONDS:
                return f"{version.label} stayed offline."
        return ""


def remotes_of(match: Match) -> list[Version]:
    return [v for v in (match.first, match.second) if v.bot.kind is BotKind.REMOTE]


def _open_matches(session: Session) -> list[Match]:
    is_open = Match.state.in_(queries.UNPLAYED)
    versions = joinedload(Match.first), joinedload(Match.second)
    return list(session.scalars(select(Match).where(is_open).options(*versions)))


def _is_orphan(match: Match, in_play: Collection[int]) -> bool:
    return match.state is MatchState.RUNNING and match.id not in in_play


def _requeue(session: Session, match: Match) -> None:
    if not remotes_of(match):
        match.state, match.started_at = MatchState.QUEUED, None
        return
    # A remote bot may remember the deals.
    again = queue_match(
        session,
        match.first,
        match.second,
        match.kind,
        match.games,
        challenger_id=match.challenger_id,
    )
    again.attempts = match.attempts
    void(match, f"It was interrupted. Match {again.id} takes its place, with new deals.")
