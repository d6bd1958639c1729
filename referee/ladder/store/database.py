"""SQLite in WAL mode, shared by the server's threads and the host's commands."""

from __future__ import annotations

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import URL, Connection, create_engine, event, text
from sqlalchemy.exc import DatabaseError
from sqlalchemy.orm import Session

from referee.errors import InputError, RefereeError
from referee.ladder.store.tables import Table

_BUSY_SECONDS = 30

SIZE = text("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
EXEMPT_KIB = text("PRAGMA user_version")
"""What the disk cap does not count: all that a ladder of 0.1.0 held, and what upgrades added."""


class Database:
    """Opens the file, creating it or bringing its tables up to date first."""

    def __init__(self, path: Path) -> None:
        url = URL.create("sqlite", database=str(path))
        arguments = {"timeout": _BUSY_SECONDS, "isolation_level": None}
        self.engine = create_engine(url, connect_args=arguments, max_overflow=-1)
        event.listen(self.engine, "connect", _configure)
        event.listen(self.engine, "begin", _begin)
        self._writer = self.engine.execution_options(writes=True)
        try:
            self._migrate(path)
        except (DatabaseError, sqlite3.Error) as error:
            raise RefereeError(f"cannot open {path}: {_cause(error, path.parent)}") from None

    @contextmanager
    def read(self) -> Iterator[Session]:
        """One consistent view. It never waits for a writer."""
        with Session(self.engine, expire_on_commit=False) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """One transaction, which is on disk when the block ends. Other writers wait: be brief."""
        with Session(self._writer, expire_on_commit=False) as session, session.begin():
            yield session

    def close(self) -> None:
        self.engine.dispose()

    def _migrate(self, path: Path) -> None:
        config = migration_config()
        scripts = ScriptDirectory.from_config(config)
        with self.engine.connect() as connection:
            revision = MigrationContext.configure(connection).get_current_revision()
        if revision == scripts.get_current_head():
            return
        if revision and revision not in {script.revision for script in scripts.walk_revisions()}:
            raise InputError(f"{path} was made by a newer referee; upgrade spades-referee")
        with self._writer.connect() as connection:
            # Changing a table means dropping it, which its foreign keys would forbid. They can
            # only be turned off between transactions, so this connection is not used again.
            connection.connection.cursor().execute("PRAGMA foreign_keys = OFF")
            connection.detach()
            with connection.begin():
                config.attributes["connection"] = connection
                # Asked again under the lock, as another command may have made them meanwhile.
                if MigrationContext.configure(connection).get_current_revision() is None:
                    Table.metadata.create_all(connection, checkfirst=False)
                    command.stamp(config, "head")
                size = connection.scalar(SIZE)
                command.upgrade(config, "head")
                # What an upgrade adds must not cost a full ladder its oldest records.
                exempt = connection.scalar(EXEMPT_KIB) + (connection.scalar(SIZE) - size) // 1024
                connection.exec_driver_sql(f"PRAGMA user_version = {exempt}")
                if broken := connection.exec_driver_sql("PRAGMA foreign_key_check").first():
                    raise RefereeError(
                        f"cannot upgrade {path}: a row of {broken.table} names a missing row of "
                        f"{broken.parent}. Nothing was changed; restore the ladder from a backup"
                    )


@contextmanager
def failures_explained(folder: Path) -> Iterator[None]:
    """For a command that uses the database in this folder."""
    try:
        yield
    except DatabaseError as error:
        cause = _cause(error, folder)
        raise RefereeError(f"cannot use the database in {folder}: {cause}") from None


def _cause(error: Exception, folder: Path) -> str:
    # Where there is no room for its shared memory, SQLite says only "disk I/O error".
    if shutil.disk_usage(folder).free < 1024**2:
        return "the disk is full; make room, and run this again"
    return str(getattr(error, "orig", error))


def migration_config() -> Config:
    config = Config()
    folder = str(Path(__file__).with_name("migrations"))
    config.set_main_option("script_location", folder.replace("%", "%%"))
    return config


def _configure(connection: sqlite3.Connection, _: object) -> None:
    for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _begin(connection: Connection) -> None:
    # A transaction that first reads and later writes would fail, not wait, if another wrote.
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
