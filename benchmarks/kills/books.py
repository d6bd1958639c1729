"""What must be true of a ladder's folder whenever its server has ended, in whatever way."""

from __future__ import annotations

import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from sqlalchemy import select, text
from sqlalchemy.orm import Session

import referee
from benchmarks.kills.bot import Cheap
from benchmarks.kills.machine import BOT
from benchmarks.kills.trial import Trial, games_in, require
from referee.ladder.store import queries
from referee.ladder.store.database import Database
from referee.ladder.store.folder import Folder
from referee.ladder.store.judgements import read_judged
from referee.ladder.store.tables import (
    Audit,
    BotKind,
    Job,
    JobKind,
    JobState,
    Match,
    MatchState,
    Pairing,
    Version,
    VersionState,
)
from referee.records.lines import GameLine
from referee.records.verify import verify_record
from referee.stats.scouting import Scouting
from spades_bots.mason import Mason
from spades_sdk import Rules

_RULES = Rules(max_hands=1)


class Books:
    def __init__(self, trial: Trial, root: Path) -> None:
        self._trial, self._folder = trial, Folder(root)
        self.uploads: dict[int, str] = {}
        """The sources that were acknowledged, by version."""
        self.hosted_sides: list[tuple[int, Version]] = []
        """Of the finished matches."""
        self.reviews: list[tuple[Any, Any]] = []
        self._keys: dict[int, str] = {}
        self._done: dict[int, object] = {}

    def check(self) -> None:
        # A copy, since opening the database would mend it in the next server's place.
        with tempfile.TemporaryDirectory() as folder:
            for file in self._folder.root.glob("ladder.db*"):
                shutil.copy(file, folder)
            with closing(Database(Path(folder, "ladder.db"))) as db, db.read() as session:
                require(session.scalar(text("PRAGMA integrity_check")) == "ok", "it is damaged")
                self._check_uploads(session)
                done = self._check_matches(session)
                self._check_sums(session, done)
                self._check_jobs(session)
                self._check_final(session, done)

    def _check_uploads(self, session: Session) -> None:
        hosted = {v.id: v for v in session.scalars(select(Version)) if _is_hosted(v)}
        for id, source in self.uploads.items():
            file = self._folder.source(id) / "bot.py"
            is_kept = id in hosted and file.is_file() and file.read_text("utf-8") == source
            require(is_kept, f"upload {id} was acknowledged, and is lost")
        failed = [v.reason for v in hosted.values() if v.state is VersionState.FAILED]
        require(len(failed) <= self._trial.hit.count(BOT), f"a sound upload failed: {failed}")
        live = [v for v in hosted.values() if v.state is not VersionState.FAILED]
        require(len({v.bot_id for v in live}) == len(live), "an upload is there twice")
        require(not any(v.reason for v in live), "a bot was benched")

    def _check_matches(self, session: Session) -> list[Match]:
        matches = session.scalars(select(Match)).all()
        keys = {match.id: match.key for match in matches}
        require(self._keys.items() <= keys.items(), "a queued match was lost, or has other deals")
        void = [match.note for match in matches if match.state is MatchState.VOID]
        require(not void, f"a match was given up: {void}")
        done = [match for match in matches if match.state is MatchState.DONE]
        found = {match.id: self._check_match(match) for match in done}
        require(self._done.items() <= found.items(), "a finished match was lost or changed")
        self._keys, self._done = keys, found
        self.hosted_sides = [(m.id, v) for m in done for v in (m.first, m.second) if _is_hosted(v)]
        return done

    def _check_match(self, match: Match) -> object:
        record = self._folder.record(match.id)
        verify_record(record, match.key_hash)
        games = games_in(record)
        self._trial.compare(games, _played_unbroken(match))
        wins = Counter(g["seats"][g["winner"][0]] for g in games.values() if g["winner"])
        counted = match.first_wins, match.second_wins
        require(counted == (wins[match.first.label], wins[match.second.label]), "miscounted wins")
        return counted, match.pair_counts, match.finished_at, record.read_bytes()

    def _check_sums(self, session: Session, done: Sequence[Match]) -> None:
        played, rated = Counter[int](), Counter[int]()
        pairs: defaultdict[tuple[int, int], Counter[int]] = defaultdict(Counter)
        for match in done:
            for id in (ids := (match.first_id, match.second_id)):
                played[id] += match.games
                rated[id] += match.games * match.rated
            if match.rated and match.pair_counts:
                counts = match.pair_counts[:: 1 if ids[0] < ids[1] else -1]
                pairs[min(ids), max(ids)].update(dict(enumerate(counts)))
        stored = {
            (each.first_id, each.second_id): Counter(dict(enumerate(each.counts)))
            for each in session.scalars(select(Pairing))
        }
        require(stored == pairs, "the ratings do not rest on the finished matches")
        for version in session.scalars(select(Version)):
            scouted = Scouting.from_json(version.scouting or {}, _RULES).profile(version.label)
            # A hand that a crash cuts short is not scouted.
            short = played[version.id] - scouted.counts.hands
            require(version.games == rated[version.id], f"{version.label}'s games are miscounted")
            require(0 <= short <= self._trial.hit.count(BOT), f"{version.label} is misscouted")

    def _check_jobs(self, session: Session) -> None:
        jobs, audited = session.scalars(select(Job)).all(), Counter[int]()
        require(len({(j.kind, j.match_id, j.version_id) for j in jobs}) == len(jobs), "a job twice")
        self.reviews = []
        for job in jobs:
            if job.kind is JobKind.AUDIT:
                audited[job.version_id] += (job.result or {}).get("games", 0)
            elif job.state is JobState.DONE:
                details = read_judged(self._folder.job_file(job.match_id, job.id))
                self.reviews.append((job.result, details))
            else:
                self.reviews.append((None, job.reason))
        audits = session.scalars(select(Audit)).all()
        evidence = Counter({audit.version_id: audit.evidence["games"] for audit in audits})
        require(evidence == audited, "an audit's games are lost or doubled")
        require(not any(audit.has_failed for audit in audits), "an honest bot failed its audit")

    def _check_final(self, session: Session, done: Sequence[Match]) -> None:
        if result := queries.current_season(session).final_result:
            [match] = done
            wins = {row["id"]: (row["wins"], row["games"]) for row in result["table"]}
            sides = {match.first_id: match.first_wins, match.second_id: match.second_wins}
            wanted = {id: (count, match.games) for id, count in sides.items()}
            require(wins == wanted, "the final's table is not its match's")
            audited = [audit.evidence["games"] for audit in session.scalars(select(Audit))]
            require(audited == [match.games] * 2, "the final's result stands without its audits")


def _is_hosted(version: Version) -> bool:
    return version.bot.kind is BotKind.HOSTED


def _played_unbroken(match: Match) -> dict[int, GameLine]:
    """From the match's key, in this process."""
    sides = (match.first, match.second)
    bots = [type(f"side{v.id}", (Cheap if _is_hosted(v) else Mason,), {}) for v in sides]
    labels = {f"side{version.id}": version.label for version in sides}
    with tempfile.TemporaryDirectory() as folder:
        record = Path(folder, "m.jsonl")
        referee.match(*bots, games=match.games, seed=match.key, rules=_RULES, out=record)
        games = games_in(record)
    for game in games.values():
        game["seats"] = {seat: labels[name] for seat, name in game["seats"].items()}
    return games
