"""From a backup to a ladder's folder: whole, or not at all. The file is not trusted."""

from __future__ import annotations

import json
import os
import shutil
import sqlite3
import stat
import zlib
from contextlib import closing, suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from sqlalchemy import select, update
from sqlalchemy.exc import SQLAlchemyError

from referee.errors import InputError, RefereeError
from referee.files import write_new
from referee.ladder.admin.backup import FORMAT, FORMAT_VERSION, LABEL
from referee.ladder.entries.archives import MB
from referee.ladder.ladder import open_ladder
from referee.ladder.ranking.fixtures import void
from referee.ladder.store.folder import Folder
from referee.ladder.store.queries import UNPLAYED
from referee.ladder.store.tables import Bot, BotKind, Match
from referee.processes.work_folder import clear_abandoned, work_folder
from referee.text import quoted

_MAX_LABEL_BYTES = 4096
_DRAFT, _MOVING = ".restore-", "moving.json"
_MAX_DEPTH = 200
_SPARE_BYTES = 64 * MB
_BLOCK_BYTES = 4096
_NEVER_BACKED_UP = ("built", "scratch", "serve.lock")
_DAMAGE = (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, RecursionError)


class _UnusableError(Exception):
    """Its text ends the sentence "FILE cannot be restored: "."""


def restore_backup(file: Path, root: Path) -> None:
    where = quoted(str(root))
    try:
        if not file.is_file():
            raise InputError(f"{quoted(str(file))} is no file; the order is: restore DIR FILE")
        clear_abandoned(_DRAFT, root.parent)
        clear_abandoned(_DRAFT, root, _move_back)
        if os.path.lexists(root) and (not root.is_dir() or any(root.iterdir())):
            raise InputError(f"{where} is in use; restore into a new or an empty folder")
        root.parent.mkdir(parents=True, exist_ok=True)
        # An existing folder may be a mount point, or lie in one that cannot be written.
        beside = root if root.exists() else root.parent
        with work_folder(_DRAFT, beside) as work:
            draft = Folder(Path(work, "ladder"))
            draft.root.mkdir(0o700)
            _unpack(file, draft.root)
            _check_database(draft)
            _prepare(draft)
            os.sync()
            _move_in(draft, root)
    except _UnusableError as error:
        raise InputError(f"{quoted(str(file))} cannot be restored: {error}") from None
    except OSError as error:
        raise RefereeError(
            f"cannot restore {quoted(str(file))} into {where}: {error.strerror}"
        ) from None


def _unpack(file: Path, root: Path) -> None:
    try:
        with ZipFile(file) as archive:
            members = archive.infolist()
            for member in members:
                _check_member(member)
            _check_label(archive)
            _check_room(members, root)
            for member in members:
                if member.filename != LABEL:
                    _extract(archive, member, root / member.filename)
    except _DAMAGE:
        raise _UnusableError("it is damaged or is no backup; try another copy") from None


def _check_member(member: ZipInfo) -> None:
    name, parts = quoted(member.filename), member.filename.split("/")
    if {"", ".", ".."} & set(parts) or len(parts) > _MAX_DEPTH:
        raise _UnusableError(f"{name} is not a plain path within the ladder's folder")
    if stat.S_IFMT(member.external_attr >> 16) not in (0, stat.S_IFREG):
        raise _UnusableError(f"{name} is a link or a special file, which no backup holds")
    if parts[0] in _NEVER_BACKED_UP or parts[0].startswith("ladder.db-"):
        raise _UnusableError(f"no backup holds {name}")
    is_encrypted = member.flag_bits & 1
    if is_encrypted or member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise BadZipFile
    if member.header_offset < 0:
        raise BadZipFile


def _check_label(archive: ZipFile) -> None:
    label = None
    if LABEL in archive.namelist():
        with archive.open(LABEL) as file:
            label = json.loads(file.read(_MAX_LABEL_BYTES))
    if not isinstance(label, dict) or label.get("format") != FORMAT:
        raise _UnusableError("it was not made by referee ladder backup")
    if label.get("version") != FORMAT_VERSION:
        raise _UnusableError("it was made by a newer referee; upgrade spades-referee")
    if label.get("files") != len(archive.infolist()) - 1:
        raise _UnusableError("files were added to it or lost from it; try another copy")


def _check_room(members: list[ZipInfo], root: Path) -> None:
    """`zipfile` yields no more of a member than its stated size."""
    needed = sum(member.file_size + _BLOCK_BYTES for member in members) + _SPARE_BYTES
    free = shutil.disk_usage(root).free
    if needed > free:
        raise _UnusableError(f"it needs {needed // MB:,} MB of disk, and {free // MB:,} MB is free")


def _extract(archive: ZipFile, member: ZipInfo, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with archive.open(member) as packed, path.open("xb") as file:
            shutil.copyfileobj(packed, file)
    except (FileExistsError, NotADirectoryError):
        raise _UnusableError(f"it holds {quoted(member.filename)} twice") from None
    mode = member.external_attr >> 16
    path.chmod(0o600 | mode & 0o155)


def _check_database(folder: Folder) -> None:
    for path in (folder.database, folder.settings):
        if not path.is_file():
            raise _UnusableError(f"it holds no {path.name}")
    try:
        with closing(sqlite3.connect(folder.database)) as database:
            is_sound = (
                database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
                and not database.execute("PRAGMA foreign_key_check").fetchone()
                and database.execute("SELECT id FROM seasons").fetchone()
            )
            with_record = "SELECT id FROM matches WHERE stored_bytes > 0 AND state = 'done'"
            stored = database.execute(with_record).fetchall()
    except sqlite3.DatabaseError:
        is_sound = False
    if not is_sound:
        raise _UnusableError("its database is damaged; try another copy")
    for (match,) in stored:
        if not isinstance(match, int) or not folder.record(match).is_file():
            raise _UnusableError(f"it lacks the record of match {quoted(str(match))}")


def _prepare(folder: Folder) -> None:
    """Bring its tables up to date, and forget what was true only of the old server."""
    try:
        ladder = open_ladder(folder.root, needs_settings=False)
        with closing(ladder.db) as database, database.write() as session:
            session.execute(update(Bot).values(online=False))
            for match in session.scalars(select(Match).where(Match.state.in_(UNPLAYED))).all():
                # A remote bot may have seen these deals since the backup was made.
                if BotKind.REMOTE in (match.first.bot.kind, match.second.bot.kind):
                    void(match, "The ladder was restored from a backup.")
    except RefereeError as error:
        raise _UnusableError(str(error).replace(f"{folder.root}/", "its ")) from None
    except (SQLAlchemyError, LookupError):
        raise _UnusableError("its database is damaged; try another copy") from None


def _move_in(draft: Folder, root: Path) -> None:
    if not root.exists():
        draft.root.rename(root)
        return
    root.chmod(0o700)
    # The database goes last: a folder without it is never taken for a ladder.
    paths = sorted(draft.root.iterdir(), key=lambda path: path == draft.database)
    write_new(draft.root.with_name(_MOVING), json.dumps([path.name for path in paths]).encode())
    for path in paths:
        path.rename(root / path.name)


def _move_back(work: Path) -> None:
    """Undo what a restore had moved in when it was killed."""
    root = Folder(work.parent)
    if (work / _MOVING).exists() and not root.database.exists():
        for name in json.loads((work / _MOVING).read_bytes()):
            with suppress(FileNotFoundError):
                (root.root / name).rename(work / f"back-{name}")
