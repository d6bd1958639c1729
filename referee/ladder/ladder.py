"""Opening a ladder's folder, and making a new one."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from sqlalchemy import select

from referee.errors import InputError
from referee.files import written_whole
from referee.ladder.advice import command
from referee.ladder.entries.accounts import HOUSE
from referee.ladder.seasons.finals import keep_result
from referee.ladder.settings import TEMPLATE, Settings, load_settings
from referee.ladder.store.database import Database
from referee.ladder.store.folder import Folder
from referee.ladder.store.samples import enter_samples
from referee.ladder.store.tables import Season
from referee.text import quoted


@dataclass(frozen=True)
class Ladder:
    folder: Folder
    db: Database
    _settings: Settings | None
    builds_at_tables: list[int] = field(default_factory=list, compare=False)
    """The versions that people are playing with in this process, whose builds must stay."""

    @cached_property
    def settings(self) -> Settings:
        return self._settings or load_settings(self.folder.settings)


def open_ladder(root: Path, *, create: bool = False, needs_settings: bool = True) -> Ladder:
    """Open a ladder. `create` makes one in a missing or empty folder, or one with only settings.

    Without `needs_settings` they are read on first use, so a typo stops only what needs them.
    """
    folder, where = Folder(root), quoted(str(root))
    try:
        if not folder.database.exists():
            if not create:
                raise InputError(f"{where} holds no ladder. To make one: {command('serve', root)}")
            _prepare(folder, where)
        settings = load_settings(folder.settings) if needs_settings else None
        folder.scratch.mkdir(exist_ok=True)
        db = Database(folder.database)
        with db.write() as session:
            if session.scalar(select(Season.id).limit(1)) is None:
                session.add(Season())
                enter_samples(session, folder, HOUSE)
            keep_result(session)  # The first release kept no finished final's table.
    except OSError as error:
        raise InputError(f"cannot keep a ladder in {where}: {error.strerror}") from None
    return Ladder(folder, db, settings)


def _prepare(folder: Folder, where: str) -> None:
    folder.root.mkdir(parents=True, exist_ok=True)
    if any(folder.root.iterdir()) and not folder.settings.exists():
        raise InputError(f"{where} is not empty and holds no ladder; name a new or an empty folder")
    if folder.source(1).parents[1].exists():
        raise InputError(f"{where} has lost its {folder.database.name}; restore it from a backup")
    # It will hold deal keys, private code and logs.
    folder.root.chmod(0o700)
    if not folder.settings.exists():
        with written_whole(folder.settings) as file:
            file.write(TEMPLATE.read_bytes())
