"""Upgrading a full ladder of the first release: sign-ins, matches, a final and two seasons."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import inspect

from referee.errors import RefereeError
from referee.ladder.entries.versions import why_not_again
from referee.ladder.ladder import open_ladder
from referee.ladder.store import database, disk
from referee.ladder.store.tables import Table, Version
from tests.ladder.host_support import files_under, host
from tests.release.hosting import unpack_folder

REBUILDS = """
from alembic import op

revision, down_revision = "next", "HEAD"

def upgrade():
    for table in ("owners", "bots", "versions", "seasons", "matches"):
        with op.batch_alter_table(table, recreate="always"):
            pass
"""


@pytest.fixture
def file():
    return Path(unpack_folder("club"), "ladder.db")


def contents(file):
    with closing(sqlite3.connect(file)) as connection:
        connection.row_factory = sqlite3.Row
        names = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {
            name: [dict(row) for row in connection.execute(f"SELECT * FROM {name} ORDER BY 1, 2")]
            for (name,) in names
            if name != "alembic_version"
        }


def add_migration(monkeypatch, text):
    config = database.migration_config()
    head = database.ScriptDirectory.from_config(config).get_current_head()
    shutil.copytree(config.get_main_option("script_location"), "migrations")
    Path("migrations/versions/next.py").write_text(text.replace("HEAD", head))
    config.set_main_option("script_location", "migrations")
    monkeypatch.setattr(database, "migration_config", lambda: config)


@pytest.mark.parametrize("rebuilds_tables", [False, True])
def test_every_stored_value_stays(file, monkeypatch, rebuilds_tables):
    if rebuilds_tables:
        add_migration(monkeypatch, REBUILDS)
    before = contents(file)
    assert all(before.values())
    with closing(database.Database(file)) as db, db.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Table.metadata) == []
        assert connection.exec_driver_sql("PRAGMA foreign_keys").scalar() == 1
    after = contents(file)
    for name, rows in before.items():
        assert [{column: row[column] for column in rows[0]} for row in after[name]] == rows


def test_a_migration_that_loses_a_row_changes_nothing(file, monkeypatch):
    add_migration(monkeypatch, REBUILDS + "    op.execute('DELETE FROM owners')\n")
    before = contents(file)
    with pytest.raises(RefereeError, match="missing row of owners"):
        database.Database(file)
    assert contents(file) == before


def test_a_full_ladder_loses_no_record_until_it_grows(file):
    file.with_name("ladder.toml").write_text("[disk]\nmax_mb = 1")
    with closing(sqlite3.connect(file)) as old, old:
        old.execute("UPDATE versions SET size = 1000000")
        (count,) = old.execute("SELECT count(*) FROM matches WHERE stored_bytes > 0").fetchone()
        old.execute("UPDATE matches SET stored_bytes = ? WHERE stored_bytes > 0", [2**20 // count])
    records = files_under("club/matches")
    host("backup", "club", "club.zip")
    host("restore", "restored", "club.zip")
    for root in map(Path, ("club", "restored")):
        ladder = open_ladder(root)
        with closing(ladder.db):
            disk.enforce_cap(ladder)
            assert files_under(root / "matches") == records
            with ladder.db.write() as session:
                assert disk.has_room(session, ladder.settings)
                session.get_one(Version, 1).size += 500_000
            disk.enforce_cap(ladder)
            assert len(files_under(root / "matches")) < len(records)


def test_a_new_ladder_has_the_tables_of_an_upgraded_one(file):
    def columns(path):
        with closing(database.Database(path)) as db:
            schema = inspect(db.engine)
            return {
                table: {
                    (x["name"], str(x["type"]), x["nullable"]) for x in schema.get_columns(table)
                }
                | {index["name"] for index in schema.get_indexes(table)}
                for table in schema.get_table_names()
            }

    assert columns(Path("new.db")) == columns(file)


@pytest.mark.parametrize("seconds_per_game", [None, 0.1])
def test_a_retired_version_may_return_if_it_ever_played(file, seconds_per_game):
    with closing(sqlite3.connect(file)) as old, old:
        old.execute("UPDATE versions SET state = 'retired', reason = ''")
        old.execute("UPDATE versions SET seconds_per_game = ?", [seconds_per_game])
    with closing(database.Database(file)) as db, db.read() as session:
        assert bool(why_not_again(session.get_one(Version, 4))) == (seconds_per_game is None)
