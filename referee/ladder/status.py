"""What a running server tells others: its state, to its pages, and its address, to commands.

The address is in the lock file that keeps a second server out of the folder.
"""

from __future__ import annotations

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TextIO

from referee.errors import InputError
from referee.ladder.ladder import Ladder
from referee.serving.addresses import web_url
from referee.text import quoted

# Other commands hold the lock for a moment, to learn whether a server runs.
_TRIES, _RETRY_SECONDS = 10, 0.05


@dataclass
class ServerStatus:
    sandboxed: bool
    trust_bots: bool
    remote_address: str | None = None
    started_at: float = field(default_factory=time.time)
    heartbeat_at: float = field(default_factory=time.time)
    """When the engine last looked for work."""
    problem: str = ""
    """What keeps matches from running, such as a full disk. Public, so it names no path."""
    games_played: dict[int, int] = field(default_factory=dict)
    """The games that each running match has finished."""
    job_progress: dict[int, float] = field(default_factory=dict)
    """The share of its work that each running job has done. Private, as jobs are."""

    @property
    def takes_uploads(self) -> bool:
        return self.sandboxed or self.trust_bots


@contextmanager
def serve_lock(ladder: Ladder) -> Iterator[TextIO]:
    """The emptied lock file, for the server's address. The lock ends with the process."""
    with ladder.folder.lock.open("a", encoding="utf-8") as file:
        for _ in range(_TRIES):
            with suppress(BlockingIOError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            time.sleep(_RETRY_SECONDS)
        else:
            where = f", at {url}" if (url := running_url(ladder)) else ""
            raise InputError(
                f"a server is already running for {quoted(str(ladder.folder.root))}{where}; "
                "stop it first"
            )
        file.truncate(0)
        yield file


def authors_url(ladder: Ladder) -> str:
    web = ladder.settings.web
    return web.public_url.rstrip("/") or running_url(ladder) or web_url(web.host, web.port)


def running_url(ladder: Ladder) -> str:
    with suppress(OSError), ladder.folder.lock.open(encoding="utf-8", errors="replace") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return file.readline(300).strip()
    return ""
