"""A ladder's folder, settings, database and tokens."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from referee.errors import InputError, RefereeError
from referee.ladder.entries import accounts
from referee.ladder.ladder import open_ladder
from referee.ladder.store import queries
from referee.ladder.store.tables import Table, Version


@pytest.fixture
def ladder():
    return open_ladder(Path("club é 100%?"), create=True)


def test_a_new_ladder_has_the_sample_bots_once_with_mason_at_1000(ladder):
    with open_ladder(ladder.folder.root).db.read() as session:
        board = [(version.bot.name, version.rating) for version in queries.leaderboard(session)]
    assert board == [("mason", 1000), ("random", None), ("charlie", None)]


def test_the_migrations_give_the_declared_tables(ladder):
    with ladder.db.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Table.metadata) == []
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


def test_a_newer_database_is_refused(ladder):
    with sqlite3.connect(ladder.folder.database) as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(InputError, match="newer referee"):
        open_ladder(ladder.folder.root)


def test_a_damaged_database_is_named(ladder):
    ladder.db.close()
    ladder.folder.database.write_bytes(b"junk" * 1000)
    with pytest.raises(RefereeError, match=r"ladder\.db: file is not a database"):
        open_ladder(ladder.folder.root)


def test_a_folder_with_other_files_is_left_alone():
    Path("thesis.tex").touch()
    with pytest.raises(InputError, match="is not empty"):
        open_ladder(Path(), create=True)
    assert [path.name for path in Path().iterdir()] == ["thesis.tex"]


def test_writers_take_turns(ladder):
    def add_a_game(_):
        with ladder.db.write() as session:
            session.get_one(Version, 1).games += 1

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(add_a_game, range(40)))
    with ladder.db.read() as session:
        assert session.get_one(Version, 1).games == 40


def test_a_token_is_stored_hashed_and_works_until_it_is_revoked(ladder):
    with ladder.db.write() as session:
        token = accounts.invite(session, "Team É")
        with pytest.raises(InputError, match="has a token already"):
            accounts.invite(session, "team  é")
    assert not any(token.encode() in f.read_bytes() for f in ladder.folder.root.glob("ladder.db*"))
    with ladder.db.write() as session:
        assert accounts.authenticate(session, token).name == "Team É"
        accounts.revoke(session, "TEAM É")
        assert accounts.authenticate(session, token) is None
        assert accounts.authenticate(session, accounts.invite(session, "team é")).name == "Team É"


def test_settings_may_be_partial_and_saved_on_windows(ladder):
    ladder.folder.settings.write_bytes(
        b"\xef\xbb\xbf[Web]\r\nPort = 9\r\n[rules]\r\nTarget = 99\r\n"
    )
    settings = open_ladder(ladder.folder.root).settings
    assert (settings.web.port, settings.rules.target, settings.matches.games) == (9, 99, 20)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[web]\nprot = 1", "did you mean port"),
        ("[web]\nport = '80'", "web.port"),
        ("[matches]\ngames = 3", "matches.games"),
        ("[matches]\nmove_time = nan", "matches.move_time"),
        ("[web]\npublic_url = 'https://example.org/spades'", "cannot live under a path"),
        ("web = 1", "must be a section"),
        ("[rules]\ntarget = 0", "target"),
    ],
)
def test_a_bad_setting_is_named(ladder, text, named):
    ladder.folder.settings.write_text(text)
    with pytest.raises(InputError, match=named):
        open_ladder(ladder.folder.root)
