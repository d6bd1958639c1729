"""Background jobs, each in a process of its own, so that none loads the server.

Audits run untrusted bots, so they are shards, which `audits` plays as a match's are played. Any
other kind of job is a program: `python -m MODULE RECORD SIDE FOLDER`, where SIDE is the place of
the job's version among the record's bots. `job_process` has what such programs share. One may be
killed at any moment, and finds in its folder what it left there, unless the server has restarted.
"""

from __future__ import annotations

import asyncio
import json
import logging
import os
import sys
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Any

from sqlalchemy import select, update

from referee.errors import RefereeError
from referee.ladder.engine.admission import storable
from referee.ladder.engine.host_paths import hide_paths
from referee.ladder.engine.job_process import DETAILS, REFUSAL, RESULT
from referee.ladder.engine.retries import require_room
from referee.ladder.ladder import Ladder
from referee.ladder.status import ServerStatus
from referee.ladder.store.disk import remove
from referee.ladder.store.folder import sync
from referee.ladder.store.tables import Job, JobKind, JobState, Match
from referee.processes.loop import in_thread
from referee.processes.system import APART

PROGRAMS = {JobKind.REVIEW: "referee.ladder.engine.review_job"}

_NICENESS = 19
_MOST_FAILURES = 3
# A process that reports no progress for this long is stuck.
_SILENT_SECONDS = 1800
NO_RECORD = "the match's record was removed to save disk"

_log = logging.getLogger(__name__)


class _LostError(RefereeError):
    """A job's process ended without a result. Its text is fit for the job's owner."""


class Tries:
    """Each job's failures in a row."""

    def __init__(self) -> None:
        self._failures: Counter[int] = Counter()

    def failed(self, job: Job, cause: str) -> str:
        """The reason for giving it up, or nothing while it has a try left."""
        self._failures[job.id] += 1
        if self._failures[job.id] < _MOST_FAILURES:
            return ""
        return f"{cause}, in each of {_MOST_FAILURES} tries; the host's log has more"

    def forget(self, job: Job) -> None:
        del self._failures[job.id]


class JobRunner:
    def __init__(self, ladder: Ladder, status: ServerStatus) -> None:
        self._ladder, self._progress = ladder, status.job_progress
        self._served_at: dict[int, float] = {}
        self._tries = Tries()

    def next_job(self, busy_owners: Collection[int]) -> Job | None:
        """Owners take turns, each with their oldest. One that was cut short keeps its place."""
        with self._ladder.db.read() as session:
            programs = select(Job).where(Job.kind.in_(PROGRAMS))
            waiting = session.scalars(programs.filter_by(state=JobState.WAITING)).all()
        return min(
            (job for job in waiting if job.version.bot.owner_id not in busy_owners),
            key=lambda job: (self._served_at.get(job.version.bot.owner_id, 0), job.id),
            default=None,
        )

    async def run(self, job: Job) -> None:
        """If this raises or is cancelled, the job is still waiting."""
        folder = self._ladder.folder
        require_room(folder.root)
        work, reason = folder.scratch / f"job-{job.id}", ""
        work.mkdir(exist_ok=True)
        self._progress[job.id] = 0.0
        try:
            try:
                if folder.record(job.match_id).is_file() and not (work / RESULT).exists():
                    await self._run_program(job, work)
            except _LostError as error:
                require_room(folder.root)  # A full disk uses up none of its tries.
                if not (reason := self._tries.failed(job, str(error))):
                    raise
            await in_thread(lambda: self._store(job, work, reason))
        finally:
            del self._progress[job.id]
        self._tries.forget(job)
        self._served_at[job.version.bot.owner_id] = monotonic()

    async def _run_program(self, job: Job, work: Path) -> None:
        side = await asyncio.to_thread(self._side_of, job)
        arguments = (self._ladder.folder.record(job.match_id), str(side), work)
        with (work / "log").open("w+b") as log:
            child = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", PROGRAMS[job.kind], *arguments),
                stdin=asyncio.subprocess.PIPE,  # It ends when this closes, as at our death.
                stdout=asyncio.subprocess.PIPE,
                stderr=log,
                **APART,
            )
            assert child.stdout
            try:
                _lower_priority(child.pid)
                while line := await asyncio.wait_for(child.stdout.readline(), _SILENT_SECONDS):
                    self._progress[job.id] = float(line)
                ending = f"ended early, with status {await child.wait()}"
            except TimeoutError:
                ending = f"made no progress for {_SILENT_SECONDS // 60} minutes"
            finally:
                with suppress(ProcessLookupError):
                    child.kill()
                await child.communicate(b"")
            if not ((work / RESULT).exists() or (work / REFUSAL).exists()):
                log.seek(max(0, log.seek(0, 2) - 2000))
                _log.warning("Job %d %s. %s", job.id, ending, log.read().decode(errors="replace"))
                raise _LostError(f"its process {ending}")

    def _side_of(self, job: Job) -> int:
        with self._ladder.db.read() as session:
            return int(job.version_id != session.get_one(Match, job.match_id).first_id)

    def _store(self, job: Job, work: Path, reason: str) -> None:
        """First its file, then the transaction that counts it. Safe to call again."""
        folder = self._ladder.folder
        home, target = folder.match(job.match_id), folder.job_file(job.match_id, job.id)
        outcome: dict[str, Any] = {"state": JobState.FAILED, "reason": reason}
        size = 0
        try:
            folder.record(job.match_id).stat()
            if (work / REFUSAL).exists():
                refusal = hide_paths((work / REFUSAL).read_text("utf-8"), folder.root)
                outcome["reason"] = storable(refusal)
            elif not reason:
                if (work / DETAILS).exists():
                    sync(work / DETAILS)
                    (work / DETAILS).replace(target)
                sync(home)
                size = sum(file.stat().st_size for file in home.iterdir())
                outcome = {
                    "state": JobState.DONE,
                    "result": json.loads((work / RESULT).read_bytes()),
                }
        except FileNotFoundError:
            outcome["reason"] = NO_RECORD
        with self._ladder.db.write() as session:
            session.execute(update(Job).filter_by(id=job.id).values(outcome))
            # If the cap has taken the match's files meanwhile, they stay at 0 bytes.
            grown = update(Match).filter_by(id=job.match_id).where(Match.stored_bytes > 0)
            if size:
                session.execute(grown.values(stored_bytes=size))
        remove(work)
        what = f"The {job.kind} of {job.version.label} in match {job.match_id}"
        _log.info("%s: %s. %s", what, outcome["state"], outcome.get("reason", ""))


def _lower_priority(leader: int) -> None:
    """Of a new session. Linux may share the CPUs among sessions first, and then within each."""
    with suppress(OSError):
        os.setpriority(os.PRIO_PROCESS, leader, _NICENESS)
    with suppress(OSError):
        Path(f"/proc/{leader}/autogroup").write_text(str(_NICENESS))
