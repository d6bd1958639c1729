"""The engine's two loops: one starts checks, matches and jobs, one does upkeep. Neither dies."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from functools import partial
from operator import setitem

from sqlalchemy.exc import OperationalError

from referee.ladder.engine.admission import Admission
from referee.ladder.engine.audits import AuditRunner, Part
from referee.ladder.engine.jobs import JobRunner
from referee.ladder.engine.machines import Machines
from referee.ladder.engine.playing import MatchRunner
from referee.ladder.engine.remote import RemoteGate
from referee.ladder.engine.results import PlayedMatch, store
from referee.ladder.engine.retries import Retries, require_room
from referee.ladder.engine.scheduler import Scheduler
from referee.ladder.ladder import Ladder
from referee.ladder.ranking import ratings
from referee.ladder.status import ServerStatus
from referee.ladder.store import disk
from referee.ladder.store.tables import Job, Match, Version
from referee.seats.sizing import CHECKS_AT_ONCE

# The web site and the host's commands speak to the engine only through the database.
_POLL_SECONDS = 0.5
# A refit takes at most about this share of the time.
_REFIT_SHARE = 0.2
# Each takes some hundreds of megabytes.
_JOBS_AT_ONCE = 2

_CHECKING, _PLAYING, _STORING = "Checking an upload", "Playing a match", "Storing a match"
_CONNECTING, _FITTING, _PRUNING = "Reaching the cluster", "Fitting the ratings", "Freeing disk"
_FINDING, _WORKING, _AUDITING = "Finding uploads", "A background job", "An audit"
_STARTING = "Starting a match"


class Engine:
    def __init__(
        self, ladder: Ladder, status: ServerStatus, machines: Machines, gate: RemoteGate
    ) -> None:
        self._ladder, self._status, self._machines = ladder, status, machines
        self._retries = Retries(status)
        self._private_retries = Retries(None)
        """For jobs. A page that told of their failures would tell that there are some."""
        self._admission = Admission(ladder, machines)
        self._scheduler = Scheduler(ladder, status.takes_uploads)
        self._runner = MatchRunner(ladder, machines, gate)
        self._checks: dict[int, asyncio.Task[None]] = {}
        """By owner."""
        self._matches: dict[Match, asyncio.Task[None]] = {}
        self._job_runner = JobRunner(ladder, status)
        self._jobs: dict[int, asyncio.Task[None]] = {}
        """By owner, oldest first."""
        self._auditor = AuditRunner(ladder, machines)
        self._audits: dict[int, asyncio.Task[None]] = {}
        """By job. Each has a match's lane."""
        self._lane_freed = asyncio.Event()
        # The last server may have been killed between a match and these.
        self._chores_due = {_FITTING, _PRUNING}
        self._next_fit_at = 0.0

    async def run(self) -> None:
        """Run the loops until cancelled. Unfinished work stays as it is, for the next start."""
        try:
            async with asyncio.TaskGroup() as self._tasks:
                start = self._tasks.create_task
                start(self._repeat("Scheduling", self._start_work, self._lane_freed))
                start(self._repeat("Upkeep", self._do_chores, asyncio.Event()))
        finally:
            await self._machines.close()

    async def _repeat(
        self, activity: str, step: Callable[[], Awaitable[None]], wake: asyncio.Event
    ) -> None:
        while True:
            wake.clear()
            with self._retries.guard(activity):
                await step()
            await asyncio.sleep(self._retries.wait_left(activity))
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS):
                    await wake.wait()

    async def _check(self, version: Version) -> None:
        with self._retries.guard(_CHECKING):
            await self._admission.admit(version)
        self._chores_due.add(_PRUNING)  # A build may now be of no use.

    async def _start_work(self) -> None:
        self._status.heartbeat_at = time.time()
        self._checks = {owner: task for owner, task in self._checks.items() if not task.done()}
        self._matches = {match: task for match, task in self._matches.items() if not task.done()}
        self._jobs = {owner: task for owner, task in self._jobs.items() if not task.done()}
        self._audits = {job: task for job, task in self._audits.items() if not task.done()}
        in_play = {match.id: task for match, task in self._matches.items()}
        running = await asyncio.to_thread(self._scheduler.tidy, set(in_play), self._status.problem)
        for id, task in in_play.items():
            if id not in running and id in self._status.games_played and not task.cancelling():
                task.cancel()
        # Matches on other workers may outlive the failure that one of them met.
        if not (self._machines.is_open or self._in_lanes or self._retries.wait_left(_CONNECTING)):
            with self._retries.guard(_CONNECTING):
                await self._machines.open()
        await asyncio.to_thread(self._scheduler.top_up, self._machines.lanes)
        while self._in_lanes + len(self._checks) < self._machines.lanes.jobs:
            # Whichever has fewer CPUs goes first, so that neither can shut the other out.
            starts = [self._start_check, self._fill_lane]
            first, second = starts if len(self._checks) <= self._in_lanes else starts[::-1]
            if not (await first() or await second()):
                break
            for task in list(self._jobs.values())[self._room_for_jobs() :]:
                if not task.cancelling():
                    task.cancel()
        await self._start_job()

    @property
    def _in_lanes(self) -> int:
        return len(self._matches) + len(self._audits)

    def _room_for_jobs(self) -> int:
        """Checks, matches and audits start as if there were no reviews, which get what is left."""
        spare = self._machines.spare_cpus(len(self._checks), self._matches, len(self._audits))
        return min(_JOBS_AT_ONCE, spare)

    async def _start_job(self) -> None:
        if len(self._jobs) >= self._room_for_jobs() or self._private_retries.wait_left(_WORKING):
            return
        if job := await asyncio.to_thread(self._job_runner.next_job, set(self._jobs)):
            self._jobs[job.version.bot.owner_id] = self._start(self._run_job(job))

    async def _run_job(self, job: Job) -> None:
        with self._private_retries.guard(_WORKING):
            await self._job_runner.run(job)
            self._chores_due.add(_PRUNING)

    async def _start_check(self) -> bool:
        has_room = self._status.takes_uploads and len(self._checks) < CHECKS_AT_ONCE
        if not has_room or any(map(self._retries.wait_left, (_FINDING, _CHECKING))):
            return False
        with self._retries.guard(_FINDING):
            if version := await asyncio.to_thread(self._admission.next_version, set(self._checks)):
                self._checks[version.bot.owner_id] = self._start(self._check(version))
                return True
        return False

    async def _fill_lane(self) -> bool:
        """An audit that is due goes before any match, except that a final is played first."""
        lanes = self._machines.lanes
        if not self._machines.is_open or self._in_lanes >= lanes.matches:
            return False
        return (
            await self._start_audit(final_has_room=False)
            or await self._start_match()
            or await self._start_audit(final_has_room=self._in_lanes < lanes.long_matches)
        )

    async def _start_audit(self, *, final_has_room: bool) -> bool:
        if not self._status.takes_uploads or self._private_retries.wait_left(_AUDITING):
            return False
        part = await asyncio.to_thread(self._auditor.next_part, set(self._audits), final_has_room)
        if part:
            self._audits[part.job.id] = self._start(self._run_audit(part))
        return part is not None

    async def _run_audit(self, part: Part) -> None:
        with self._private_retries.guard(_AUDITING):
            await self._auditor.run(part)
            self._chores_due.add(_PRUNING)

    async def _start_match(self) -> bool:
        if any(map(self._retries.wait_left, (_STARTING, _PLAYING))):
            return False
        with self._retries.guard(_STARTING):
            # First, or a full disk would use up the tries of one queued match after another.
            require_room(self._ladder.folder.root)
            if match := await asyncio.to_thread(self._scheduler.start_next, self._machines.lanes):
                self._matches[match] = self._start(self._run_match(match))
                return True
        return False

    def _start(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        task = self._tasks.create_task(work)
        task.add_done_callback(lambda _: self._lane_freed.set())
        return task

    async def _run_match(self, match: Match) -> None:
        """However it fails, the match is left running, and the scheduler requeues it."""
        progress, played = self._status.games_played, None
        progress[match.id] = 0
        try:
            with self._retries.guard(_PLAYING):
                played = await self._runner.play(match, partial(setitem, progress, match.id))
        finally:
            del progress[match.id]
            self._chores_due.add(_PRUNING)
        if played:
            await self._store(match, played)
            self._chores_due |= {_FITTING, _PRUNING}
            self._scheduler.rest_after(match)

    async def _store(self, match: Match, played: PlayedMatch) -> None:
        """A full disk or a busy database is waited out, as the games are worth keeping."""
        played.transcript.close()
        must_wait = True
        while must_wait:
            must_wait = False
            with self._retries.guard(_STORING):
                try:
                    await asyncio.to_thread(store, self._ladder, match, played)
                except (OSError, OperationalError):
                    must_wait = True
                    raise
            await asyncio.sleep(self._retries.wait_left(_STORING))

    async def _do_chores(self) -> None:
        began = time.monotonic()
        if began >= self._next_fit_at and await self._do_chore(_FITTING, ratings.refit):
            self._next_fit_at = began + (time.monotonic() - began) / _REFIT_SHARE
        await self._do_chore(_PRUNING, disk.enforce_cap)

    async def _do_chore(self, activity: str, chore: Callable[[Ladder], object]) -> bool:
        if activity not in self._chores_due or self._retries.wait_left(activity):
            return False
        self._chores_due.remove(activity)
        with self._retries.guard(activity):
            await asyncio.to_thread(chore, self._ladder)
            return True
        self._chores_due.add(activity)
        return False
