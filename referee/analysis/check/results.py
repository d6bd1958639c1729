"""What a check found. Its texts may quote the bot: escape them wherever they are shown."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NOT_RUN = "not_run"
    NOTE = "note"


@dataclass(frozen=True)
class StepResult:
    """One line of a check. `log` is a stack trace, or the end of what the bot printed."""

    name: str
    status: Status
    detail: str
    position: str = ""
    fix: str = ""
    log: str = ""


@dataclass(frozen=True)
class Report:
    """`deterministic` is `None` if that could not be tried."""

    steps: tuple[StepResult, ...]
    deterministic: bool | None

    @property
    def passed(self) -> bool:
        return all(step.status is not Status.FAILED for step in self.steps)
