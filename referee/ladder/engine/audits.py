"""Running audit jobs, a few games at a time, and keeping them to a tenth of the time."""

from __future__ import annotations

import asyncio
import logging
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from time import monotonic

from sqlalchemy import select
from sqlalchemy.orm import Session, undefer

from referee.analysis.audit.evidence import Evidence
from referee.analysis.audit.work import Audited, audit_shard
from referee.errors import RefereeError
from referee.ladder.audits import findings
from referee.ladder.engine.admission import storable
from referee.ladder.engine.host_paths import hide_paths
from referee.ladder.engine.jobs import NO_RECORD, Tries
from referee.ladder.engine.machines import Machines
from referee.ladder.engine.retries import public_cause, require_room
from referee.ladder.ladder import Ladder
from referee.ladder.seasons import finals
from referee.ladder.store import queries
from referee.ladder.store.tables import Job, JobState, Match, MatchKind
from referee.processes.loop import in_thread
from referee.records.header import Header
from referee.records.lines import GameLine
from referee.records.reader import RecordReader
from referee.seats.launch import BotStartError
from referee.seats.listener import Listener
from referee.text import shorten

_SHARE = 0.1
_MOST_SAVED_SECONDS = 60.0
_PART_SECONDS, _MOST_GAMES = 30.0, 50
# A guess at a version's pace may be far out, so its first part is short.
_FIRST_GAMES = 4
# What starting a part's sandboxes takes, and a first guess at valuing a game's differences.
_SET_UP_SECONDS, _VALUING_SECONDS = 3.0, 1.0
# A bot could hold a lane for hours by using all of its clock only when it is audited.
_LEAST_LIMIT_SECONDS, _MOST_OVERRUN = 300.0, 10
# An owner who was caught before, or whose bot seems to gain, gets a larger share.
_SUSPECT_WEIGHT, _SUSPECT_POINTS = 4, 3.0

_log = logging.getLogger(__name__)


class Allowance:
    """Seconds for audits, earned as time passes. A part waits until it can be paid for."""

    def __init__(self) -> None:
        self._saved, self._counted_at = 0.0, monotonic()

    def covers(self, seconds: float) -> bool:
        now = monotonic()
        earned = _SHARE * (now - self._counted_at)
        # Time in which nothing was due must not pay for a long burst.
        self._saved = min(self._saved + earned, seconds + _MOST_SAVED_SECONDS)
        self._counted_at = now
        return self._saved >= seconds

    def spend(self, seconds: float) -> None:
        self._saved -= seconds


@dataclass(frozen=True)
class Part:
    """The games of a job that are audited next."""

    job: Job
    match: Match
    games: range
    seconds: float
    """That they are expected to take."""

    @property
    def is_final(self) -> bool:
        return self.match.kind is MatchKind.FINAL


class _Found(Listener):
    def __init__(self) -> None:
        self.by_place: dict[int, Evidence] = {}
        self.fault = ""

    def game_ended(self, line: Audited) -> None:
        self.by_place.setdefault(line["game"], Evidence.from_json(line["evidence"]))
        self.fault = self.fault or line["fault"]


class AuditRunner:
    def __init__(self, ladder: Ladder, machines: Machines) -> None:
        self._ladder, self._machines = ladder, machines
        self._allowance, self._tries = Allowance(), Tries()
        self._paces: dict[int, float] = {}
        """The seconds that auditing a game took, by version."""
        self._used: defaultdict[int, float] = defaultdict(float)
        """Weighted seconds, by owner. Whoever has had the fewest is next."""

    def next_part(self, running: Collection[int], final_has_room: bool) -> Part | None:
        """`running` has jobs' ids. A final's audits are all that is done once it has begun."""
        with self._ladder.db.read() as session:
            season = queries.current_season(session)
            in_final = season.final_started_at is not None
            if (
                season.paused
                or season.final_result
                or (not final_has_room if in_final else running)
            ):
                return None
            due = select(Job).where(queries.IS_AUDIT_DUE, Job.id.not_in(running))
            if in_final:
                due = due.join(Match).where(Match.kind == MatchKind.FINAL).order_by(Job.id).limit(1)
            jobs = session.scalars(due.options(undefer(Job.result))).all()
            if not jobs:
                return None
            part = self._part_of(session, self._whose_turn(jobs))
        return part if in_final or self._allowance.covers(part.seconds) else None

    async def run(self, part: Part) -> None:
        """If this raises or is cancelled, the job is where it was."""
        job, began = part.job, monotonic()
        require_room(self._ladder.folder.root)
        found, reason = None, ""
        try:
            if self._ladder.folder.record(job.match_id).is_file():
                found = await self._audit(part)
            else:
                reason = NO_RECORD
        except Exception as error:
            require_room(self._ladder.folder.root)  # A full disk uses up none of its tries.
            if not (reason := self._tries.failed(job, _cause_of(error))):
                raise
            _log.error("The audit of %s failed: %s", job.version.label, error)
        finally:
            seconds, owner = monotonic() - began, job.version.bot.owner_id
            self._used[owner] += seconds
            if not part.is_final:
                self._allowance.spend(seconds)
        if await in_thread(lambda: self._store(part, found, reason)):
            self._used[owner] -= seconds * (1 - 1 / _SUSPECT_WEIGHT)
        self._tries.forget(job)
        if found and found.games:
            self._paces[job.version_id] = max(seconds - _SET_UP_SECONDS, seconds / 2) / found.games
            what = f"{found.games} games of {job.version.label} in match {job.match_id}"
            _log.info("Audited %s, in %.1f s.", what, seconds)

    def _whose_turn(self, jobs: Collection[Job]) -> Job:
        owners = {job.version.bot.owner_id for job in jobs}
        # An owner who had nothing waiting comes in level with the others, not far behind.
        level = min((self._used[each] for each in owners & self._used.keys()), default=0.0)
        self._used = defaultdict(float, {each: self._used.get(each, level) for each in owners})
        return min(jobs, key=lambda job: (self._used[job.version.bot.owner_id], job.id))

    def _part_of(self, session: Session, job: Job) -> Part:
        match, start = session.get_one(Match, job.match_id), findings.games_done(job)
        played = (match.finished_at or 0) - (match.started_at or match.finished_at or 0)
        pace = self._paces.get(job.version_id, max(played, 0) / match.games + _VALUING_SECONDS)
        most = _MOST_GAMES if job.version_id in self._paces else _FIRST_GAMES
        count = 2 * max(1, int(min(_PART_SECONDS / pace, most) / 2))
        games = range(start, min(start + count, match.games))
        return Part(job, match, games, _SET_UP_SECONDS + len(games) * pace)

    async def _audit(self, part: Part) -> Evidence:
        header, lines = await asyncio.to_thread(self._read, part)
        if not lines:  # A bot dropped out before these games.
            return Evidence()
        version, found = part.job.version, _Found()
        bot = await self._machines.prepare(version, lambda _: None, here=False)
        shard = audit_shard(
            header,
            lines,
            header.bots[version.id != part.match.first_id].name,
            bot,
            startup_time=header.startup_time,
            sandbox=self._machines.limits,
            source=str(part.match.id),
        )
        limit = _LEAST_LIMIT_SECONDS + 4 * header.startup_time + _MOST_OVERRUN * part.seconds
        async with asyncio.timeout(limit):
            await self._machines.play(shard, found)
        if found.fault:
            _log.warning("In its audit, %s %s", version.label, shorten(found.fault))
        if len(found.by_place) < len(shard.games):
            raise RefereeError("a shard ended without all of its games")
        return sum(found.by_place.values(), Evidence())

    def _read(self, part: Part) -> tuple[Header, list[GameLine]]:
        with RecordReader(self._ladder.folder.record(part.match.id)) as reader:
            first = islice(reader, part.games.stop)
            return reader.header, [line for line in first if line["game"] in part.games]

    def _store(self, part: Part, found: Evidence | None, reason: str) -> bool:
        """Returns whether the owner is under suspicion."""
        with self._ladder.db.write() as session:
            job = session.get_one(Job, part.job.id)
            if job.state is not JobState.WAITING or findings.games_done(job) != part.games.start:
                return False  # The host has overruled it meanwhile, or ended the season.
            gain = None
            if found is None:
                reason = storable(hide_paths(reason, self._ladder.folder.root))
                findings.give_up(session, job, reason)
            else:
                is_last = part.games.stop >= part.match.games
                total = findings.add_evidence(session, job, found, len(part.games), is_last)
                gain = total.gain["value"]
            finals.keep_result(session)
            was_caught = queries.failed_audits(session, job.version.bot.owner_id)
            return bool(was_caught) or (gain or 0) > _SUSPECT_POINTS


def _cause_of(error: Exception) -> str:
    if isinstance(error, BotStartError):
        return f"it {error.problem}"
    if isinstance(error, TimeoutError):
        return "it took far longer than in its games"
    return public_cause(error)
