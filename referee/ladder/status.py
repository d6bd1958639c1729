"""What only the running server knows, for its pages to show."""

from __future__ import annotations

import time
from dataclasses import dataclass, field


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
    """So far, by running match."""

    @property
    def takes_uploads(self) -> bool:
        return self.sandboxed or self.trust_bots
