"""When a season's entries close."""

from __future__ import annotations

import time
from datetime import datetime

from referee.errors import InputError
from referee.ladder.store.tables import Season
from referee.text import quoted

_TIME_EXAMPLE = "give a date and a time, like 2031-05-30T17:00 (local) or 2031-05-30T17:00+02:00"


def parse_deadline(text: str) -> float:
    """An ISO date and time, local unless it has an offset."""
    typed = text.strip().upper()
    try:
        moment = datetime.fromisoformat(typed)
        deadline = moment.timestamp()
        datetime.fromtimestamp(deadline).astimezone()  # It must be possible to show it.
    except (ValueError, OverflowError, OSError):
        raise InputError(f"{quoted(text)} is not a time; {_TIME_EXAMPLE}") from None
    if "T" not in typed and " " not in typed:
        raise InputError(f"{quoted(text)} could mean that day's start or end; {_TIME_EXAMPLE}")
    if deadline < time.time():
        raise InputError(f"{quoted(text)} has passed; leave out --at to close entries now")
    return deadline


def close_entries(season: Season) -> None:
    """A closing time that has passed stays, as it says which uploads were late."""
    now = time.time()
    season.entries_close_at = min(now, season.entries_close_at or now)
