"""Failures of the host: logged in full, shown without detail, and tried again ever more slowly."""

from __future__ import annotations

import asyncio
import errno
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic

from sqlalchemy.exc import OperationalError

from referee.errors import RefereeError
from referee.ladder.engine.seating import PartnerError
from referee.ladder.state import LEAST_FREE_BYTES, is_disk_full
from referee.ladder.status import ServerStatus
from referee.matches.child import ShardLostError
from referee.matches.cluster import ClusterError
from referee.sandbox.limits import SandboxError
from referee.seats.launch import BotStartError

_FIRST_DELAY_SECONDS, _LONGEST_DELAY_SECONDS = 0.5, 60.0
# A problem that has not come back by then went away with the work that had it.
_SHOWN_SECONDS = 600.0

_log = logging.getLogger(__name__)


class Retries:
    """When to try again each activity, such as "Playing a match", that failed when it last ran."""

    def __init__(self, status: ServerStatus | None) -> None:
        """Without a `status` to show them in, only the log tells of the failures."""
        self._status = status
        self._delays: dict[str, float] = {}
        self._retry_at: dict[str, float] = {}
        self._messages: dict[str, str] = {}

    @contextmanager
    def guard(self, activity: str) -> Iterator[None]:
        """Swallows any error, after noting it. Only the task's own cancellation gets through."""
        try:
            yield
        except (Exception, asyncio.CancelledError) as error:
            # A library may leak a cancellation of its own, which would end a loop in silence.
            if isinstance(error, asyncio.CancelledError) and _is_told_to_stop():
                raise
            last = self._delays.get(activity)
            delay = min(2 * last, _LONGEST_DELAY_SECONDS) if last else _FIRST_DELAY_SECONDS
            self._delays[activity], self._retry_at[activity] = delay, monotonic() + delay
            self._messages[activity] = f"{activity} failed: {public_cause(error)}."
            is_bug = not isinstance(error, RefereeError | OSError | OperationalError)
            cause = error.orig if isinstance(error, OperationalError) else error
            _log.error("%s failed; next try in %g s: %s", activity, delay, cause, exc_info=is_bug)
        else:
            self._forget(activity)
        self._show()

    def wait_left(self, activity: str) -> float:
        """Seconds until it may be tried again."""
        left = self._retry_at.get(activity, monotonic()) - monotonic()
        if left < -_SHOWN_SECONDS:
            self._forget(activity)
            self._show()
        return max(0.0, left)

    def _forget(self, activity: str) -> None:
        for table in (self._delays, self._retry_at, self._messages):
            table.pop(activity, None)

    def _show(self) -> None:
        if self._status:
            self._status.problem = " ".join(self._messages.values())


def require_room(folder: Path) -> None:
    """Raise if the disk is nearly full: a build or a bot would fail, and seem to be at fault."""
    if is_disk_full(folder):
        raise OSError(errno.ENOSPC, f"less than {LEAST_FREE_BYTES >> 20} MB is free", str(folder))


def _is_told_to_stop() -> bool:
    task = asyncio.current_task()
    return task is None or task.cancelling() > 0


def public_cause(error: BaseException) -> str:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "the disk is full"
    causes = {
        OperationalError: "the database is not working",
        OSError: "a file or a process is out of reach",
        ClusterError: "the cluster is not working",
        SandboxError: "a sandbox could not be made",
        ShardLostError: "a referee process ended early",
        PartnerError: "the given partner forfeited a game",
        BotStartError: "even a sample bot does not start",
    }
    known = (cause for kind, cause in causes.items() if isinstance(error, kind))
    return next(known, "the server's log says why")
