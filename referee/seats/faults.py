"""The ways in which a bot forfeits a game."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum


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
