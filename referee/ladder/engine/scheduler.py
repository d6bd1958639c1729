"""Keeping the queue sound and short, and choosing the match to start. All of it blocks."""

from __future__ import annotations

import random
import time
from collections.abc import Collection
from functools import partial

from sqlalchemy import select
from sqlalchemy.orm import Session, joinedload

from referee.ladder.ladder import Ladder
from referee.ladder.ranking import pairing
from referee.ladder.ranking.fixtures import MOST_ATTEMPTS, queue_match, void
from referee.ladder.seasons import finals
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
from referee.seats.sizing import Lanes

_EXTRAS = (MatchKind.CHALLENGE, MatchKind.COMPARISON)
_OFFLINE_SECONDS = 600.0
# A comparison waits this long for its version's first rated match to be queued.
_DEBUT_SECONDS = 60.0
# A match that has run for this long is a long one, whatever was expected.
_OVERDUE_SECONDS = 2 * pairing.MATCH_SECONDS
_HELD = (
    "The final waits for the host, as the server keeps failing to play it. "
    "No result is lost, and no bot is to blame."
)


class Scheduler:
    def __init__(self, ladder: Ladder, plays_uploads: bool) -> None:
        self._ladder, self._plays_uploads = ladder, plays_uploads
        self._rng, self._is_new = random.Random(), True
        self._last_kind = MatchKind.LADDER
        self._offline_since: dict[int, float] = {}
        self._open_draw_at = 0.0
        """When it may next be anybody's turn, although some ratings are provisional."""
        self.rest_until = 0.0
        """On the monotonic clock. Until then, ladder matches are for provisional ratings only."""

    def tidy(self, in_play: Collection[int], failure: str = "") -> set[int]:
        """Void what cannot be played and requeue what nobody plays. Returns what still runs.

        `failure` is what the public may know of why matches fail.
        """
        with self._ladder.db.read() as session:
            season, matches = queries.current_season(session), _open_matches(session)
            self._note_absences(matches)
            is_sound = not any(
                self._why_void(match, season, in_play) or _is_orphan(match, in_play)
                for match in matches
            )
        if not is_sound or (self._is_new and any(map(finals.is_held, matches))):
            with self._ladder.db.write() as session:
                season, matches = queries.current_season(session), _open_matches(session)
                for match in matches:
                    if note := self._why_void(match, season, in_play):
                        void(match, note)
                    elif _is_orphan(match, in_play):
                        _requeue(session, match)
                        if match.kind is MatchKind.FINAL and not self._is_new:
                            _hold_if_failing(match, matches, failure)
                if self._is_new:  # Whatever stopped the last server's final may be mended.
                    for match in filter(finals.is_held, matches):
                        match.note = ""
        self._is_new = False
        return {match.id for match in matches if match.state is MatchState.RUNNING}

    def top_up(self, lanes: Lanes) -> None:
        """Queue ladder matches ahead, so that their keys' hashes are public before they start."""
        for _ in range(lanes.matches + 1):
            with self._ladder.db.read() as session:
                pair = self._wanted_pairing(session, lanes)
            if pair is None:
                return
            with self._ladder.db.write() as session:
                first, second = (session.get_one(Version, version.id) for version in pair)
                beside = queries.partner_pace(session)
                games = pairing.games_for(first, second, self._ladder.settings, beside)
                queue_match(session, first, second, MatchKind.LADDER, games)

    def start_next(self, lanes: Lanes) -> Match | None:
        """A match, now marked as running, with its versions loaded."""
        with self._ladder.db.read() as session:
            if self._choose(session, lanes) is None:
                return None
        with self._ladder.db.write() as session:
            if match := self._choose(session, lanes):
                match.state, match.started_at, match.note = MatchState.RUNNING, time.time(), ""
                match.attempts += 1
                self._last_kind = match.kind
                self.rest_after(match)
            return match

    def rest_after(self, match: Match) -> None:
        """Call it when a match starts and when it ends."""
        if _is_routine(match):
            self.rest_until = time.monotonic() + self._ladder.settings.matches.rest_seconds

    def _wanted_pairing(self, session: Session, lanes: Lanes) -> tuple[Version, Version] | None:
        """What the queue lacks. Matches that cannot start now must not fill it."""
        season = queries.current_season(session)
        if season.paused or season.final_started_at:
            return None
        matches = [m for m in _open_matches(session) if self._is_ready(m)]
        waiting = [
            m for m in matches if m.state is MatchState.QUEUED and m.kind is MatchKind.LADDER
        ]
        startable = [m for m in waiting if self._has_lane(m, matches, lanes)]
        long = [m for m in matches if m.state is MatchState.RUNNING or m in startable]
        draw = partial(
            pairing.next_pairing,
            session,
            self._rng,
            hosted=self._plays_uploads,
            long=sum(map(_is_long, long)) < lanes.long_matches,
        )
        if len(startable) >= lanes.matches:
            return None if any(map(_is_debut, startable)) else draw(turns=pairing.Turns.NEW)
        routine = sum(map(_is_routine, waiting))
        if routine < lanes.matches and time.monotonic() >= self._open_draw_at:
            self._open_draw_at = time.monotonic() + self._ladder.settings.matches.rest_seconds
            return draw()
        return (
            draw(turns=pairing.Turns.PROVISIONAL_ENTRIES)
            or draw(turns=pairing.Turns.PROVISIONAL)
            or (None if routine else draw())
        )

    def _choose(self, session: Session, lanes: Lanes) -> Match | None:
        season = queries.current_season(session)
        if season.paused:
            return None
        matches = _open_matches(session)
        busy = {v.bot_id for m in matches if m.state is MatchState.RUNNING for v in remotes_of(m)}
        ready = (
            match
            for match in matches
            if match.state is MatchState.QUEUED
            and self._is_ready(match)
            and not finals.is_held(match)
            and self._has_lane(match, matches, lanes)
            and not self._why_void(match, season, ())
            and busy.isdisjoint(version.bot_id for version in remotes_of(match))
        )
        return min(ready, key=self._place_in_queue, default=None)

    def _place_in_queue(self, match: Match) -> tuple[int, ...]:
        return (
            # A final's match that has failed before must let the others by.
            match.attempts >= MOST_ATTEMPTS and match.attempts,
            match.kind is not MatchKind.FINAL,
            not _is_debut(match),
            # Ladder matches take turns with challenges and comparisons.
            (match.kind in _EXTRAS) == (self._last_kind in _EXTRAS),
            match.id,
        )

    def _has_lane(self, match: Match, matches: list[Match], lanes: Lanes) -> bool:
        """Whether a match of its sort may start beside the other open `matches`."""
        running = [other for other in matches if other.state is MatchState.RUNNING]
        if _is_long(match) and sum(map(_is_long, running)) >= lanes.long_matches:
            return False
        if match.kind is MatchKind.COMPARISON:
            comparing = sum(other.kind is MatchKind.COMPARISON for other in running)
            return comparing < max(1, lanes.matches // 2) and not _awaits_debut(match, matches)
        return not (_is_routine(match) and self._is_resting())

    def _is_resting(self) -> bool:
        return time.monotonic() < self.rest_until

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
        if match.kind in (MatchKind.LADDER, MatchKind.COMPARISON) and season.final_started_at:
            return "The final began."
        if match.attempts >= MOST_ATTEMPTS and match.kind is not MatchKind.FINAL:
            return f"The server could not finish it in {match.attempts} tries. No bot is to blame."
        # The second side of a comparison is a version that was replaced.
        is_comparison = match.kind is MatchKind.COMPARISON
        for version in [match.first] if is_comparison else [match.first, match.second]:
            if version.state is not VersionState.ACTIVE:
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


def _is_long(match: Match) -> bool:
    """A final's matches count as long, so that they are played with CPUs to spare."""
    tables = 2 if match.kind is MatchKind.COMPARISON else 1
    thinking = tables * match.games * pairing.pace_of(match.first, match.second)
    is_overdue = bool(match.started_at and time.time() - match.started_at > _OVERDUE_SECONDS)
    return match.kind is MatchKind.FINAL or thinking > pairing.MATCH_SECONDS or is_overdue


def _is_debut(match: Match) -> bool:
    """Whether it gives an author's new version its first rating."""
    is_new = not match.first.games and match.first.bot.kind is not BotKind.SAMPLE
    return match.kind is MatchKind.LADDER and is_new


def _is_routine(match: Match) -> bool:
    """Whether it is a ladder match between two settled ratings."""
    is_unsure = match.first.provisional or match.second.provisional
    return match.kind is MatchKind.LADDER and not is_unsure


def _awaits_debut(comparison: Match, matches: list[Match]) -> bool:
    if comparison.first.games:
        return False
    is_coming = any(_is_debut(m) and m.first_id == comparison.first_id for m in matches)
    return is_coming or time.time() - comparison.created_at < _DEBUT_SECONDS


def _is_orphan(match: Match, in_play: Collection[int]) -> bool:
    return match.state is MatchState.RUNNING and match.id not in in_play


def _hold_if_failing(failed: Match, matches: list[Match], failure: str) -> None:
    """Stop trying a final's match that keeps failing, and the whole final if a second fails too."""
    is_second = any(map(finals.is_held, matches))
    if is_second or failed.attempts >= MOST_ATTEMPTS:
        for match in matches if is_second else [failed]:
            if match.kind is MatchKind.FINAL and match.state is MatchState.QUEUED:
                match.note = f"{_HELD} {failure}".strip()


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
