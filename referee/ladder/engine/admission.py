"""Building and checking an upload, and entering it if it passes."""

from __future__ import annotations

import asyncio
import logging
import textwrap
from collections import Counter
from collections.abc import Callable, Collection
from time import monotonic
from typing import NamedTuple

from sqlalchemy import select

from referee.analysis.check import Status, StepResult, check_bot
from referee.errors import BuildError
from referee.ladder.engine.host_paths import hide_paths, hide_paths_in_log
from referee.ladder.engine.machines import Machines
from referee.ladder.engine.partner_check import try_beside_partner
from referee.ladder.engine.retries import require_room
from referee.ladder.entries.comparisons import queue_comparison
from referee.ladder.entries.versions import activate, why_known_to_fail
from referee.ladder.ladder import Ladder
from referee.ladder.store import queries
from referee.ladder.store.folder import Folder, sync
from referee.ladder.store.tables import Version, VersionState
from referee.processes.logs import CappedLog
from referee.text import shorten
from spades_sdk import Rules

_LONGEST_REASON = 4000
# Together less than the end of a log that an owner is shown, so that its start is seen.
_LONGEST_FAILURES, _KEPT_OF_FAILED_LOG = 12_000, 200 * 1024
_MOVES_A_HAND = 28
# How quickly a game of mason's nears its target. Forced bids are often set, so it takes longer.
_POINTS_A_HAND = {"free": 42, "whiz": 28, "mirror": 19, "suicide": 18}

_log = logging.getLogger(__name__)


class _Verdict(NamedTuple):
    """No `reason` is a pass."""

    reason: str = ""
    failures: str = ""
    """In full, for the top of the log."""
    seconds_per_game: float | None = None


class Admission:
    def __init__(self, ladder: Ladder, machines: Machines) -> None:
        self._ladder, self._machines = ladder, machines
        self._served_at: dict[int, float] = {}
        self._tries: Counter[int] = Counter()

    def next_version(self, busy_owners: Collection[int]) -> Version | None:
        """Owners take turns, each with their oldest. One that keeps failing on us waits longest."""
        with self._ladder.db.read() as session:
            pending = session.scalars(select(Version).filter_by(state=VersionState.PENDING)).all()
        version = min(
            (version for version in pending if version.bot.owner_id not in busy_owners),
            key=lambda v: (self._served_at.get(v.bot.owner_id, 0), self._tries[v.id], v.id),
            default=None,
        )
        if version:
            self._served_at[version.bot.owner_id] = monotonic()
            self._tries[version.id] += 1
        return version

    async def admit(self, version: Version) -> None:
        """Check a version. If this raises, the host has failed and the version is still pending."""
        folder = self._ladder.folder
        require_room(folder.root)
        # Unbuffered, so that its owner can follow it.
        with folder.check_log(version.id).open("wb", buffering=0) as file:
            errors: list[OSError] = []

            def write(data: bytes) -> None:
                try:
                    file.write(hide_paths_in_log(data, folder.root))
                except OSError as error:
                    errors.append(error)  # The caller is a pipe's reader, which cannot raise.

            log = CappedLog(write)
            verdict = await self._check(version, log.write)
            log.close()
            if errors:
                raise errors[0]
        await asyncio.to_thread(_finish_log, folder, version.id, verdict.failures)
        if reason := hide_paths(verdict.reason, folder.root):
            require_room(folder.root)
        pace = verdict.seconds_per_game
        state = await asyncio.to_thread(store_verdict, self._ladder, version.id, reason, pace)
        del self._tries[version.id]
        _log.info("Checked %s, by %s: %s", version.label, version.bot.owner.name, state)

    async def _check(self, version: Version, write: Callable[[bytes], None]) -> _Verdict:
        settings = self._ladder.settings
        try:
            spec = await self._machines.build(version, write)
        except BuildError as error:
            return _Verdict(str(error), f"{error}\n")
        report = await check_bot(
            spec,
            self._machines.launcher(),
            settings.rules,
            settings.matches.clock,
            on_step=lambda step: write(_describe(step).encode(errors="replace")),
            on_output=write,
        )
        failed = [step for step in report.steps if step.status is Status.FAILED]
        if settings.matches.partner and not failed:
            step = await try_beside_partner(self._ladder, self._machines, version, write)
            write(_describe(step).encode(errors="replace"))
            failed = [step] if step.status is Status.FAILED else []
        if not failed:
            pace = _per_game(report.seconds_per_move, settings.rules)
            return _Verdict(seconds_per_game=pace and pace / (2 if settings.matches.partner else 1))
        first, *others = failed
        also = f" It also failed {', '.join(step.name for step in others)}." if others else ""
        reason = f"It failed the check's step {first.name}: {first.detail.rstrip('.')}.{also}"
        return _Verdict(reason, "".join(map(_describe, failed)))


def _per_game(seconds_per_move: float | None, rules: Rules) -> float | None:
    """A team's thinking time in a game of the usual length."""
    return seconds_per_move and seconds_per_move * _MOVES_A_HAND * usual_hands(rules)


def usual_hands(rules: Rules) -> float:
    return min(rules.max_hands, max(1, rules.target / _POINTS_A_HAND[rules.bidding]))


def _finish_log(folder: Folder, version_id: int, failures: str) -> None:
    """Put the failures first, and hide the paths that came in two pieces."""
    path, draft = folder.check_log(version_id), folder.scratch / f"check-{version_id}.log"
    log = hide_paths_in_log(path.read_bytes(), folder.root)
    if failures:
        top = shorten(hide_paths(failures, folder.root), _LONGEST_FAILURES).rstrip()
        extent = "whole" if len(log) <= _KEPT_OF_FAILED_LOG else "end of the"
        log = f"{top}\n\nThe {extent} log:\n".encode(errors="replace") + log[-_KEPT_OF_FAILED_LOG:]
    draft.write_bytes(log)
    sync(draft)
    draft.replace(path)


def store_verdict(
    ladder: Ladder, version_id: int, reason: str, seconds_per_game: float | None = None
) -> VersionState:
    """Store a check's verdict; no `reason` is a pass."""
    with ladder.db.write() as session:
        version = session.get_one(Version, version_id)
        if version.state is not VersionState.PENDING:
            return version.state  # It was retired meanwhile.
        entered = queries.entered_version(session, version.bot)
        playing = entered if entered and entered.state is VersionState.ACTIVE else None
        version.seconds_per_game = seconds_per_game
        if not reason and (why := why_known_to_fail(session, version)):
            reason = f"It cannot be entered: {why}."
        if reason:
            version.state, version.reason = VersionState.FAILED, storable(reason)
        elif entered and entered.number > version.number:
            version.state, version.reason = VersionState.SUPERSEDED, ""
        elif playing and version.reason:  # Its owner has made another active since the upload.
            version.state = VersionState.SUPERSEDED
            version.reason = (
                "It passed its check, but you made another version active meanwhile. "
                f"It can be made active in the place of v{playing.number}."
            )
        else:
            if playing:
                queue_comparison(session, version, playing)
            activate(session, version)
        return version.state


def storable(reason: str) -> str:
    return shorten(reason, _LONGEST_REASON).encode(errors="replace").decode()


def _describe(step: StepResult) -> str:
    more = [
        step.position and f"Position: {step.position}",
        textwrap.indent(step.log.rstrip(), "| "),
        step.fix and f"Fix: {step.fix}",
    ]
    lines = [textwrap.indent(text, " " * 9) for text in more if text]
    mark = "FAILED" if step.status is Status.FAILED else step.status.replace("_", " ")
    return "\n".join([f"{mark:<8} {step.name:<15} {step.detail}", *lines, ""])
