"""The ladder's state, worked out once for every page, the API, refusals and the host's commands."""

from __future__ import annotations

import shutil
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path

from sqlalchemy.orm import Session

from referee.ladder.seasons import finals
from referee.ladder.settings import Settings
from referee.ladder.status import ServerStatus
from referee.ladder.store import disk
from referee.ladder.store.queries import current_season, uploads_to_check
from referee.ladder.store.tables import BotKind

STUCK_SECONDS = 120
LEAST_FREE_BYTES = 64 * 1024**2
NO_SANDBOX = (
    "this ladder takes no uploads, because its sandbox does not work; "
    "its host can find out why with referee ladder doctor"
)
NO_ROOM = (
    "this ladder takes no uploads, because its disk allowance is used up; "
    "its host can raise [disk] max_mb in ladder.toml"
)


class Phase(StrEnum):
    OPEN = "open"
    CLOSED = "closed"
    FINAL_RUNNING = "final_running"
    FINAL_FINISHED = "final_finished"


@dataclass(frozen=True)
class LadderState:
    season: int
    season_name: str
    phase: Phase
    deadline: float | None
    """When entries close, or closed."""
    paused: bool
    problem: str
    """Public sentences on what keeps the ladder from working. Empty if nothing does."""
    runs_uploads: bool
    """False if the server is known to have no sandbox, and not to trust bots."""
    has_room: bool
    """False if uploads and the database are known to have used up their share of the disk cap."""
    winner: str | None = None
    """The label of the version that won the final."""

    @property
    def has_final(self) -> bool:
        return self.phase in (Phase.FINAL_RUNNING, Phase.FINAL_FINISHED)

    @property
    def why_closed(self) -> str | None:
        """Why no upload or remote bot is taken any more this season, as a refusal words it."""
        if self.phase is Phase.OPEN:
            return None
        if self.phase is Phase.CLOSED:
            return f"entries closed on {describe_moment(self.deadline or 0)}"
        return self.because_of_final("entries are closed")

    @property
    def why_no_upload(self) -> str | None:
        if not self.runs_uploads:
            return NO_SANDBOX
        return self.why_closed or (None if self.has_room else NO_ROOM)

    def because_of_final(self, consequence: str) -> str:
        stage = "is over" if self.phase is Phase.FINAL_FINISHED else "has begun"
        return f"the final {stage}, so {consequence} until the next season"

    @property
    def sentence(self) -> str:
        """All of the state but its `problem`."""
        if self.phase is Phase.FINAL_FINISHED:
            entries = f"{describe_result(self.winner)} Entries are closed."
        elif self.phase is Phase.FINAL_RUNNING:
            entries = "The final has begun. Entries are closed."
        elif self.phase is Phase.OPEN and (why := self.why_no_upload):
            entries = f"{why.partition(';')[0].capitalize()}."  # The rest is for the host.
            if self.deadline is not None:
                entries += f" {describe_entries(self.deadline, is_open=True)}"
        else:
            entries = describe_entries(self.deadline, is_open=self.phase is Phase.OPEN)
        return f"{entries} The host has paused the matches." if self.paused else entries


def ladder_state(
    session: Session,
    status: ServerStatus | None = None,
    at: float | None = None,
    *,
    settings: Settings | None = None,
) -> LadderState:
    """`status` adds what only a running server knows, and `settings` whether the disk cap is met.

    `at` is when an upload arrived; without it, the deadline is held against the present.
    """
    season, winner = current_season(session), None
    deadline = season.entries_close_at
    if season.final_started_at is None:
        is_open = deadline is None or (time.time() if at is None else at) < deadline
        phase = Phase.OPEN if is_open else Phase.CLOSED
    elif table := finals.finished_table(session, season):
        phase, winner = Phase.FINAL_FINISHED, finals.winner_of(table)
    else:
        phase = Phase.FINAL_RUNNING
    return LadderState(
        season=season.id,
        season_name=season.title,
        phase=phase,
        deadline=deadline,
        paused=season.paused,
        problem=_problem(session, status, phase),
        runs_uploads=status is None or status.takes_uploads,
        has_room=settings is None or disk.has_room(session, settings),
        winner=winner,
    )


def describe_result(winner: str | None) -> str:
    result = f"{winner} wins" if winner else "none of its matches counts"
    return f"The final is over: {result}."


def describe_entries(deadline: float | None, *, is_open: bool) -> str:
    if deadline is None:
        return "Entries are open."
    return f"Entries {'close' if is_open else 'closed'} on {describe_moment(deadline)}."


def describe_moment(moment: float) -> str:
    """A time in the host's zone, and in UTC if that differs."""
    utc = datetime.fromtimestamp(moment, UTC)
    local = utc.astimezone()
    when = f"{local:%A %Y-%m-%d at %H:%M %Z}"
    return f"{when} ({utc:%Y-%m-%d %H:%M} UTC)" if local.utcoffset() else when


def is_disk_full(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < LEAST_FREE_BYTES


def _problem(session: Session, status: ServerStatus | None, phase: Phase) -> str:
    if status and (silence := time.time() - status.heartbeat_at) > STUCK_SECONDS:
        return f"The ladder has not looked for work in {silence // 60:.0f} minutes."
    if status and not status.takes_uploads and (work := _work_for_sandbox(session, phase)):
        return f"{work} waits for the host, as the sandbox does not work. No bot is to blame."
    if phase is Phase.FINAL_RUNNING and (held := finals.held_matches(session)):
        return held[0].note
    if status and status.problem:
        return status.problem
    # An idle or a paused engine tries nothing, so it would never learn of a full disk.
    if is_disk_full(Path(session.get_bind().engine.url.database or "").parent):
        return "The disk is full: nothing is checked or played, and uploads may fail."
    return ""


def _work_for_sandbox(session: Session, phase: Phase) -> str:
    if phase is Phase.FINAL_RUNNING:
        final = finals.read_final(session, current_season(session))
        kinds = {side.bot.kind for m in final.waiting for side in (m.first, m.second)}
        return "The final" if final.audits or BotKind.HOSTED in kinds else ""
    return "Checking uploads" if uploads_to_check(session) else ""
