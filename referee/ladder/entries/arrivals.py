"""Uploads that are on their way in. One is in time if it began to arrive before the deadline."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.orm import Session

from referee.errors import ForbiddenError, InputError
from referee.ladder.ladder import Ladder
from referee.ladder.store.queries import current_season
from referee.processes.system import hold_folder, is_held

GRACE_SECONDS = 300
"""How long after the deadline an upload that began in time may still be arriving."""


@contextmanager
def under_way(ladder: Ladder) -> Iterator[None]:
    """Let the host's commands see that an upload is not yet stored.

    A hold ends with its process, so a server that was killed holds up nothing.
    """
    hold = hold_folder(ladder.folder.scratch)
    try:
        yield
    finally:
        os.close(hold)


def check_grace(session: Session, received_at: float) -> None:
    """Refuse an upload whose last byte came too long after the deadline."""
    if _is_past_deadline(session, received_at - GRACE_SECONDS):
        raise ForbiddenError(
            f"the upload began in time, but was still arriving {GRACE_SECONDS // 60} minutes "
            "after entries closed; ask the host"
        )


def check_none_under_way(ladder: Ladder, session: Session) -> None:
    """Refuse to start a final that would leave out an upload that came in time."""
    # The second grace is for unpacking. After it, a trickle can hold up the final no longer.
    if _is_past_deadline(session, time.time() - 2 * GRACE_SECONDS):
        return
    if is_held(ladder.folder.scratch):
        raise InputError(
            "an upload is still arriving, and must be checked before the final; "
            "freeze entries, leave the server running and try again"
        )


def _is_past_deadline(session: Session, moment: float) -> bool:
    deadline = current_season(session).entries_close_at
    return deadline is not None and moment >= deadline
