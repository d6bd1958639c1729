"""The ways in which a bot forfeits a game."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from referee.bots.copies.mirror import with_real_paths


class FaultKind(StrEnum):
    TIMEOUT = "timeout"
    ILLEGAL = "illegal"
    CRASH = "crash"
    PROTOCOL = "protocol"


@dataclass(frozen=True)
class Fault:
    """What a bot did, as a clause that can follow its name, and its stack trace if any."""

    kind: FaultKind
    detail: str
    trace: str = ""

    def __post_init__(self) -> None:
        for part in ("detail", "trace"):
            object.__setattr__(self, part, with_real_paths(getattr(self, part)))


class FaultError(Exception):
    """The bot at a seat made no legal move."""

    def __init__(self, bot: str, seat: int, fault: Fault) -> None:
        super().__init__(fault.detail)
        self.bot, self.seat, self.fault = bot, seat, fault
