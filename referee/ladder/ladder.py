"""Opening a ladder's folder, and making a new one."""

from __future__ import annotations

import shutil
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import select

from referee.bots.spec import quoted
from referee.errors import InputError
from referee.ladder.samples import enter_samples
from referee.ladder.settings import TEMPLATE, Settings, load_settings
from referee.ladder.store.database import Database
from referee.ladder.store.folder import Folder
from referee.ladder.store.tables import Season


@dataclass(frozen=True)
class Ladder:
    folder: Folder
    settings: Settings
    db: Database


def open_ladder(root: Path, *, create: bool = False) -> Ladder:
    """With `create`, a missing or empty folder, or one with only settings, becomes a ladder."""
    folder, where = Folder(root), quoted(str(root))
    try:
        if not folder.database.exists():
            if not create:
                raise InputError(f"{where} holds no ladder; referee ladder serve makes one")
            _prepare(folder, where)
        settings = load_settings(folder.settings)
        folder.scratch.mkdir(exist_ok=True)
        db = Database(folder.database)
        with db.write() as session:
            if session.scalar(select(Season.id).limit(1)) is None:
                session.add(Season())
                enter_samples(session, folder)
    except OSError as error:
        raise InputError(f"cannot keep a ladder in {where}: {error.strerror}") from None
    return Ladder(folder, settings, db)


def _prepare(folder: Folder, where: str) -> None:
    folder.root.mkdir(parents=True, exist_ok=True)
    if any(folder.root.iterdir()) and not folder.settings.exists():
        raise InputError(f"{where} is not empty and holds no ladder; name a new or an empty folder")
    if folder.source(1).parents[1].exists():
        raise InputError(f"{where} has lost its {folder.database.name}; restore it from a backup")
    # It will hold deal keys, private code and logs.
    folder.root.chmod(0o700)
    if not folder.settings.exists():
        shutil.copyfile(TEMPLATE, folder.settings)
