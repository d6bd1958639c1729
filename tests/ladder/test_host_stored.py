"""What a release has stored, every later one must open. Add to `stored/`, but change nothing there.

`first-release` is a ladder that was really played: an archived season with a final, and a second
season with a match still running. `ladder.sql` is a dump of its database; its backup has its files.
"""

import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

from referee.ladder.ladder import open_ladder
from referee.ladder.store.tables import Table
from referee.records.header import hash_key
from tests.ladder.host_support import host, host_json
from tests.ladder.support import Server, bearer
from tests.support import run_inside

STORED = Path(__file__).with_name("stored") / "first-release"


def stored_folder(root):
    with ZipFile(STORED / "backup.zip") as archive:
        archive.extractall(root, set(archive.namelist()) - {"ladder.db", "backup.json"})
    with closing(sqlite3.connect(f"{root}/ladder.db")) as database:
        database.executescript((STORED / "ladder.sql").read_text(encoding="utf-8"))
    return Path(root)


def test_a_stored_folder_and_its_backup_open_with_every_row():
    host("restore", "restored", STORED / "backup.zip")
    for root in (stored_folder("club"), Path("restored")):
        with closing(open_ladder(root).db) as database, database.read() as session:
            rows = {m.class_.__name__: session.query(m).all() for m in Table.registry.mappers}
        counts = {"Owner": 3, "Bot": 6, "Version": 6, "Season": 2, "Match": 6, "Pairing": 1}
        assert {name: len(rows[name]) for name in counts} == counts
        assert all(match.key_hash == hash_key(match.key) for match in rows["Match"])
        status = host_json("status", root)
        assert {"name": "bob", "revoked": True} in status["owners"]
        assert [bot["rating"] for bot in status["bots"] if bot["name"] == "adabot"] == [809.2]
        assert len(host("export", root, "--season", 1).stdout.splitlines()) == 6


@pytest.mark.slow
def test_a_stored_folder_is_served_and_plays_on():
    with Server(stored_folder("club")) as server:

        def get(path):
            response = server.client.get(path, headers=bearer("adas-token"))
            assert response.status_code == 200, path
            return response

        assert {bot["name"] for bot in get("/api/v1/me").json()["bots"]} == {"adabot", "far"}
        version = get("/api/v1/versions/4").json()
        assert all(version[key] for key in ("log", "history", "scouting", "head_to_head"))
        season = get("/api/v1/seasons/1").json()
        assert season["name"] == "Autumn"
        assert [(bot["wins"], bot["games"]) for bot in season["final"]] == [(1, 2), (1, 2)]
        for page in ("/", "/bots/adabot", "/seasons/1", "/matches/4", "/matches/4/replay"):
            assert "adabot" in get(page).text
        run_inside("verify", server.ladder.folder.record(4))

        [match] = server.until(lambda: server.matches(id=6, state="done"))
        assert not match.note
        assert [server.version(id).forfeit_streak for id in (2, 5)] == [0, 0]
