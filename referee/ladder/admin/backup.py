"""A ladder as one zip file, made while it runs.

The database is copied first, at one instant. Sources and records are whole before a transaction
names them and never change, so the files that the copy names agree with it whenever they are read.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from referee import __version__
from referee.errors import InputError, RefereeError
from referee.files import place_new
from referee.ladder.entries.source import files_in
from referee.ladder.ladder import Ladder
from referee.ladder.store.folder import Folder
from referee.processes.work_folder import clear_abandoned, work_folder
from referee.text import quoted, say

FORMAT, FORMAT_VERSION = "spades-ladder-backup", 1
LABEL = "backup.json"
_DRAFT = ".backup-"


@dataclass(frozen=True)
class Backup:
    path: Path
    versions: int
    records: int
    lost_sources: list[int]
    """Versions whose files were gone from the ladder's folder already."""


def make_backup(ladder: Ladder, target: Path) -> Backup:
    """`target` is a new file, or a folder in which to make one. It is whole or it is not there."""
    try:
        if target.is_dir():
            target /= f"ladder-{datetime.now(UTC):%Y-%m-%d-%H%M%S}.zip"
        clear_abandoned(_DRAFT, target.parent)
        if os.path.lexists(target):
            raise FileExistsError
        target.parent.mkdir(parents=True, exist_ok=True)
        # Beside the target: the ladder's own disk may be the full one.
        with work_folder(_DRAFT, target.parent) as work:
            draft, snapshot = Path(work, "draft.zip"), Path(work, "snapshot.db")
            draft.touch(0o600)
            with draft.open("wb") as file:
                with ZipFile(file, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
                    counts = _fill(archive, ladder, snapshot)
                file.flush()
                os.fsync(file.fileno())
            place_new(draft, target)
    except FileExistsError:
        raise InputError(
            f"{quoted(str(target))} or a file on the way to it exists; "
            "a backup overwrites nothing, so choose another name"
        ) from None
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise RefereeError(f"cannot back up to {quoted(str(target))}: {cause}") from None
    return Backup(target, *counts)


def _fill(archive: ZipFile, ladder: Ladder, snapshot: Path) -> tuple[int, int, list[int]]:
    folder = ladder.folder
    with closing(sqlite3.connect(snapshot)) as copy:
        with closing(sqlite3.connect(folder.database, timeout=30)) as live:
            live.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")  # So that it is one file.
        # Oldest first, which is the order in which the disk cap would take them.
        query = "SELECT id, state = 'done' FROM matches WHERE stored_bytes > 0 ORDER BY id"
        stored = dict(copy.execute(query).fetchall())
        removed = [(id,) for id in stored if not _add_match(archive, folder, id, stored[id])]
        copy.executemany("UPDATE matches SET stored_bytes = 0 WHERE id = ?", removed)
        copy.commit()
        query = "SELECT v.id FROM versions v JOIN bots b ON b.id = bot_id WHERE kind != 'remote'"
        versions = [id for (id,) in copy.execute(query)]
    lost = [id for id in versions if not _add_version(archive, folder, id)]
    archive.write(snapshot, folder.database.name)
    archive.write(folder.settings, folder.settings.name)
    try:
        remote = ladder.settings.remote
        tls_files = [remote.certificate, remote.private_key]
    except InputError as error:
        text = folder.settings.read_text("utf-8", "replace")
        # Any quoted word may be the name of one.
        tls_files = re.findall(r"""(?<=["'])[^"'\n\0]{1,200}(?=["'])""", text)
        say(f"note: {error}. The backup has these settings as they are")
    for name in set(map(os.path.normpath, tls_files)) - set(archive.namelist()):
        is_inside = not Path(name).is_absolute() and ".." not in Path(name).parts
        if is_inside and (folder.root / name).is_file():
            archive.write(folder.root / name, name)
    label = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "referee": __version__,
        "files": len(archive.infolist()),
    }
    archive.writestr(LABEL, json.dumps(label))
    records = sum(stored.values()) - sum(stored[id] for (id,) in removed)
    return len(versions) - len(lost), records, lost


def _add_match(archive: ZipFile, folder: Folder, match: int, has_record: bool) -> bool:
    """Whether its files were still there. A void match has only logs."""
    try:
        logs = [path for path in folder.match(match).iterdir() if path != folder.record(match)]
        if has_record:
            _add(archive, folder, folder.record(match), ZIP_STORED)
    except FileNotFoundError:
        return False
    for log in logs:
        with suppress(FileNotFoundError):
            _add(archive, folder, log)
    return True


def _add_version(archive: ZipFile, folder: Folder, version: int) -> bool:
    source = folder.source(version)
    names = files_in(source)
    for name in names:
        _add(archive, folder, source / name)
    with suppress(FileNotFoundError):
        _add(archive, folder, folder.check_log(version))
    return bool(names)


def _add(archive: ZipFile, folder: Folder, path: Path, compression: int = ZIP_DEFLATED) -> None:
    """A file that vanishes is either in the archive whole, or raises before it is begun."""
    with path.open("rb") as file:
        name = path.relative_to(folder.root).as_posix()
        info = ZipInfo.from_file(path, name, strict_timestamps=False)
        info.compress_type = compression
        with archive.open(info, "w") as member:
            shutil.copyfileobj(file, member)
