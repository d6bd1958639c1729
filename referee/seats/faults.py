"""The ways in which a bot forfeits a game."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from referee.bots.copies.mirror import with_real_paths
from spades_sdk import wire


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

    @classmethod
    def raised(cls, summary: str, trace: str) -> Fault:
        """The fault for an error that the bot reports of itself."""
        what = summary[: wire.MAX_ERROR_CHARS].strip() or "an error without a message"
        if what.startswith(prefix := f"{wire.StdioError.__name__}: "):
            return cls(FaultKind.PROTOCOL, what.removeprefix(prefix))
        return cls(FaultKind.CRASH, f"raised {what}", trace[: wire.MAX_TRACE_CHARS])


class FaultError(Exception):
    """The bot at a seat made no legal move."""

    def __init__(self, bot: str, seat: int, fault: Fault) -> None:
        super().__init__(fault.detail)
        self.bot, self.seat, self.fault = bot, seat, fault
