"""Clearing a ladder's folder of what is past its cap, and of what a killed server left.

Results, ratings and sources always stay.
"""

from __future__ import annotations

import os
import shutil
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from referee.ladder.entries.archives import MB
from referee.ladder.ladder import Ladder
from referee.ladder.settings import Settings
from referee.ladder.store.database import EXEMPT_KIB, SIZE
from referee.ladder.store.queries import IS_AUDIT_DUE, IS_LIVE, UNPLAYED
from referee.ladder.store.samples import renew_samples
from referee.ladder.store.tables import Job, Match, MatchKind, MatchState, Version

_BATCH = 500
_RECORDS_LEAST_SHARE = 0.25
"""Of the cap. Uploads are refused before they would take it."""
# Freeing a little more than is needed spares the next matches the search for the oldest.
_FILL_AFTER_PRUNING = 0.98


@dataclass(frozen=True)
class Usage:
    """Bytes that count towards the cap."""

    records: int
    """Of records and logs."""
    lasting: int
    """Of uploads and the database, which are never removed."""

    @property
    def total(self) -> int:
        return self.records + self.lasting


def usage(session: Session) -> Usage:
    records = select(func.sum(Match.stored_bytes)).where(Match.stored_bytes > 0)
    return Usage(session.scalar(records) or 0, _lasting_bytes(session))


def _lasting_bytes(session: Session) -> int:
    uploads = session.scalar(select(func.sum(Version.size))) or 0
    return max(0, int(uploads + session.scalar(SIZE) - session.scalar(EXEMPT_KIB) * 1024))


def has_room(session: Session, settings: Settings) -> bool:
    """Whether another upload may be taken."""
    room = settings.disk.max_mb * MB * (1 - _RECORDS_LEAST_SHARE)
    return _lasting_bytes(session) <= room


def enforce_cap(ladder: Ladder) -> None:
    """Remove the oldest records and logs past the cap, and builds that are not in use."""
    _drop_unused_builds(ladder)
    cap = ladder.settings.disk.max_mb * MB
    with ladder.db.read() as session:
        used = usage(session)
        room = max(cap - used.lasting, int(cap * _RECORDS_LEAST_SHARE))
        if used.records <= room:
            return
        wanted = used.records - int(room * _FILL_AFTER_PRUNING)
        # A final's records make way for no upload: they go only if records alone pass the cap.
        doomed = _oldest(session, wanted, used.records - cap)
    for start in range(0, len(doomed), _BATCH):
        # Files first: after a crash the rows still count, so the next call ends the work.
        gone = [id for id in doomed[start : start + _BATCH] if remove(ladder.folder.match(id))]
        with ladder.db.write() as session:
            session.execute(update(Match).where(Match.id.in_(gone)).values(stored_bytes=0))


def _oldest(session: Session, wanted: int, needed: int) -> list[int]:
    """Matches whose files take `wanted` bytes.

    A final's go only to reach `needed`, and last of all those that are due an audit.
    """
    chosen, freed = [], 0
    stored = select(Match.id, Match.stored_bytes).where(Match.stored_bytes > 0)
    ended = stored.where(Match.state.not_in(UNPLAYED)).order_by(Match.id)
    is_final = Match.kind == MatchKind.FINAL
    is_due = Match.id.in_(select(Job.match_id).where(IS_AUDIT_DUE))
    order = ((~is_final & ~is_due, wanted), (is_final & ~is_due, needed), (is_due, needed))
    for kind, goal in order:
        with session.connection().execute(ended.where(kind)) as rows:
            for id, size in rows:
                if freed >= goal:
                    break
                chosen.append(id)
                freed += size
    return chosen


def _drop_unused_builds(ladder: Ladder) -> None:
    # Listed before the query, so that the build of a newer upload is never taken for unused.
    built = {path.name: path for path in ladder.folder.built(0).parent.glob("*")}
    with ladder.db.read() as session:
        in_use = set(session.scalars(select(Version.id).where(IS_LIVE)))
        in_use.update(session.scalars(select(Job.version_id).where(IS_AUDIT_DUE)))
        waiting = select(Match.first_id, Match.second_id).where(Match.state.in_(UNPLAYED))
        for players in session.execute(waiting):
            in_use.update(players)
    in_use.update(ladder.builds_at_tables)
    for name, path in built.items():
        if name.isdecimal() and int(name) not in in_use:
            remove(path)


def remove(path: Path) -> bool:
    """Whether it is gone."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return True
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():  # A build may leave folders that cannot be written.
        _unlock(path)
        for parent, names, _ in os.walk(path):
            for name in names:
                _unlock(Path(parent, name))
        shutil.rmtree(path, ignore_errors=True)
    return not path.exists()


def _unlock(folder: Path) -> None:
    with suppress(OSError):
        if not folder.is_symlink():
            folder.chmod(stat.S_IRWXU)


def recover(ladder: Ladder) -> None:
    """Clear away half-done work. Call it with the folder's lock held, before anything is served."""
    folder = ladder.folder
    with ladder.db.read() as session:
        versions = set(map(str, session.scalars(select(Version.id))))
        # The host may have voided a match between its files and its transaction.
        uncounted = select(Match.id).where(Match.state != MatchState.DONE, Match.stored_bytes == 0)
        unfinished = session.scalars(uncounted).all()
        renew_samples(session, folder)
    for path in folder.scratch.glob("*"):
        remove(path)
    for path in folder.built(1).parent.glob("*"):
        if path.name not in versions:
            remove(path)
    for path in folder.source(1).parents[1].glob("*"):
        if path.name.isdigit() and path.name not in versions:
            remove(path)
    for match in unfinished:
        remove(folder.match(match))
