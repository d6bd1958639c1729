"""What a check found, and how to mend it. Its texts may quote the bot: escape them when shown."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from referee.analysis.check.probe import FailedCaseError
from referee.seats.faults import FaultKind
from spades_sdk.rules import COUNTS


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
    """`deterministic` and `seconds_per_move` are `None` if they could not be tried."""

    steps: tuple[StepResult, ...]
    deterministic: bool | None
    seconds_per_move: float | None

    @property
    def passed(self) -> bool:
        return all(step.status is not Status.FAILED for step in self.steps)


START_AGAIN = "A match starts a bot many times, so it must not need a lock, port or file to itself."
HELLO = "Set protocol_version in the Hello as above, or update the SDK."
SHUTDOWN = "Exit when the stream ends, for whatever reason, and let no thread hold that up."
STDIO_SHUTDOWN = "Exit when standard input ends."
STAY = "Keep the stream open until the referee ends it."
DETERMINISM = (
    "For games that can be replayed, take all randomness from the decision's seed "
    "(view.rng in Python) and do not let the time decide."
)

_BY_STEP = {
    "restart": (
        "It answered this very decision before the restart. Treat what you keep for a table "
        "as a cache: the decision holds all that the seat knows."
    ),
    "unknown-fields": "Ignore fields and messages that you do not know; later referees add some.",
}
_BATCHES = "Answer every decision of a batch, each under its own id, or lower max_batch."
_REPLIES = "After the Hello send only Replies, only to decisions, and copy each decision's id."
_CLOCK = "Answer within time_left_ms, by thinking less, or play with a longer --move-time."
_BARRED = (
    "These rules bar some bids, so always choose from legal_bids. "
    "In Python, return view.nearest_bid(n) in place of n."
)
_FIELDS = {
    "blind_nil": "Answer a blind nil offer with the field blind_nil, even when it is false.",
    "bid": "Answer with the field bid, chosen from legal_bids; 0 is nil.",
    "play": "Answer with the field card, chosen from legal_cards.",
}
_WORDS = {"blind_nil": "yes or no", "bid": "one of legal_bids", "play": "one of legal_cards"}


def fix_for(step: str, error: FailedCaseError, is_stdio: bool) -> str:
    game = error.case.game
    kind, choose = error.fault.kind, _FIELDS[game.kind]
    if kind is FaultKind.ILLEGAL and game.kind == "bid" and len(game.hand.legal_bids) < len(COUNTS):
        return _BARRED
    if is_stdio and kind is FaultKind.TIMEOUT:
        return "Print a line and flush it within time_left, or play with a longer --move-time."
    if is_stdio and kind is FaultKind.CRASH and step != "restart":
        return "Mend what ends the program here, and keep reading lines until the input ends."
    if is_stdio and step != "restart":
        return f"Print one line that begins with {_WORDS[game.kind]}, and flush it."
    if step in _BY_STEP:
        return _BY_STEP[step]
    if kind is FaultKind.TIMEOUT:
        return f"{_BATCHES if error.in_batch else 'Answer every decision.'} {_CLOCK}"
    if error.in_batch:
        return f"It answered this decision when it was asked alone. {_BATCHES}"
    if kind is FaultKind.CRASH:
        fix = "Mend the error, which this position brings out."
        return f"{fix} A blind nil offer has no cards." if game.kind == "blind_nil" else fix
    return f"{_REPLIES} {choose}" if kind is FaultKind.PROTOCOL else choose
