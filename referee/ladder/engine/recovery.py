"""Clearing away what a stopped or killed server left half done."""

from __future__ import annotations

import shutil
from pathlib import Path

from sqlalchemy import select

from referee.ladder.ladder import Ladder
from referee.ladder.store.tables import Match, MatchState, Version


def recover(ladder: Ladder) -> None:
    """Call it with the folder's lock held, before anything is served."""
    folder = ladder.folder
    with ladder.db.read() as session:
        versions = set(map(str, session.scalars(select(Version.id))))
        # The host may have voided a match between its files and its transaction.
        unfinished = session.scalars(select(Match.id).where(Match.state != MatchState.DONE)).all()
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


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
