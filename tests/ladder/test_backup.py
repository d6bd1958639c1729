"""Backups, and what a restore makes of good, damaged and crafted ones."""

import json
import random
import resource
import shutil
import stat
import subprocess
import sys
import warnings
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile, ZipInfo

import pytest
from sqlalchemy import update

from referee.errors import InputError
from referee.ladder.admin import backup
from referee.ladder.admin.restore import restore_backup
from referee.ladder.entries import intake
from referee.ladder.ladder import open_ladder
from referee.ladder.store import disk
from referee.ladder.store.tables import Bot, Match
from tests.ladder.host_support import (
    enter,
    files_under,
    finish,
    host,
    host_json,
    owner_named,
    queue,
    rows,
)
from tests.ladder.support import quick_ladder
from tests.support import referee

pytestmark = pytest.mark.slow


@pytest.fixture
def ladder():
    ladder = quick_ladder("club", {"disk": {"max_mb": 1}, "remote": {"certificate": "tls/a.pem"}})
    enter(ladder, "mine")
    finish(ladder, queue(ladder, "mine", "mason"))
    yield ladder
    ladder.db.close()


def rewritten(changes):
    """The good backup with members added, replaced or, for `None`, left out; its count fits."""
    with ZipFile("good.zip") as good:
        members = {name: good.read(name) for name in good.namelist()}
    label = json.loads(members.pop("backup.json"))
    members = {name: data for name, data in (members | changes).items() if data is not None}
    if "backup.json" not in changes:
        members["backup.json"] = json.dumps(label | {"files": len(members)})
    with ZipFile("bad.zip", "w") as bad, warnings.catch_warnings(action="ignore"):
        for name, data in members.items():
            bad.writestr(name, data)
    return "bad.zip"


def test_a_restored_folder_has_all_but_what_is_made_again(ladder):
    for name in ("built/4/bot", "scratch/draft", "tls/a.pem", "versions/4/check.log"):
        Path("club", name).parent.mkdir(parents=True, exist_ok=True)
        Path("club", name).write_text(name)
    Path("club/versions/4/source/entry.py").chmod(0o755)
    assert "4 versions and 1 record" in host("backup", "club", "safe/one.zip").stdout
    assert stat.S_IMODE(Path("safe/one.zip").stat().st_mode) == 0o600
    assert list(Path("safe").iterdir()) == [Path("safe/one.zip")]
    Path("empty").mkdir()
    lasting = {
        name: data
        for name, data in files_under("club").items()
        if not name.startswith(("built", "scratch", "ladder.db"))
    }
    for target in (Path("new/club"), Path("empty")):
        host("restore", target, "safe/one.zip")
        restored = files_under(target)
        assert restored.pop("ladder.db")
        assert restored == lasting
        assert stat.S_IMODE(target.stat().st_mode) == 0o700
        assert (target / "versions/4/source/entry.py").stat().st_mode & stat.S_IXUSR
        assert host("status", target).stdout == host("status", "club").stdout


def test_nothing_is_overwritten(ladder):
    Path("notes").write_text("mine")
    Path("link").symlink_to("nowhere")
    for target in ("notes", "link", "notes/b.zip"):
        assert "overwrites nothing" in host("backup", "club", target, status=2).stderr
    host("backup", "club", ".")
    [dated] = Path().glob("ladder-*.zip")
    for target in ("club", "notes", "link"):
        assert "new or an empty folder" in host("restore", target, dated, status=2).stderr
    assert "restore DIR FILE" in host("restore", dated, "new", status=2).stderr
    assert Path("notes").read_text() == "mine"


def test_a_backup_or_a_restore_that_cannot_be_written_leaves_nothing(ladder):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (64 * 1024,) * 2)

    host("backup", "club", "good.zip")
    Path("out").mkdir()
    for words in (("backup", "club", "out/b.zip"), ("restore", "out/new", "good.zip")):
        assert "cannot" in referee("ladder", *words, status=1, preexec_fn=small_files).stderr
        assert not list(Path("out").iterdir())


def test_records_that_the_cap_removes_meanwhile_are_not_promised(ladder, monkeypatch):
    for _ in range(3):
        finish(ladder, queue(ladder, "mine", "mason"), size=600_000)
    add = backup._add

    def add_then_prune(*arguments):
        add(*arguments)
        disk.enforce_cap(ladder)

    monkeypatch.setattr(backup, "_add", add_then_prune)
    host("backup", "club", "b.zip")
    host("restore", "new", "b.zip")
    with closing((new := open_ladder(Path("new"))).db):
        matches = rows(new, Match, state="done")
    assert [bool(match.stored_bytes) for match in matches] == [True, False, False, True]
    assert [new.folder.record(match.id).exists() for match in matches] == [True, False, False, True]


def test_a_typo_in_the_settings_stops_neither_a_pause_nor_a_backup(ladder):
    ladder.folder.settings.write_text("[web]\nprot = 1\n[remote]\nprivate_key = 'my key.pem'")
    Path("club/my key.pem").write_text("key")
    host("pause", "club")
    assert "did you mean port" in host("backup", "club", "b.zip").stderr
    host("restore", "new", "b.zip")
    assert Path("new/my key.pem").read_text() == "key"
    assert "did you mean port" in host("serve", "new", status=2).stderr
    Path("new/ladder.toml").write_text("")
    assert host_json("status", "new")["paused"]


def test_what_a_killed_backup_or_restore_left_is_cleared(ladder):
    Path("new").mkdir()
    code = "import os, sys, pathlib, referee.processes.work_folder as w\n"
    code += "with w.work_folder(sys.argv[1], pathlib.Path(sys.argv[2])): os._exit(0)"
    for prefix, parent in ((".backup-", "."), (".restore-", "new")):
        subprocess.run([sys.executable, "-c", code, prefix, parent], check=True)
    assert len(list(Path().glob("**/.*-*"))) == 2
    host("backup", "club", "b.zip")
    host("restore", "new", "b.zip")
    assert not list(Path().glob("**/.*-*"))


def test_a_void_match_keeps_its_logs_through_a_backup_and_a_start(ladder):
    id = queue(ladder, "mine", "mason")
    with ladder.db.write() as session:
        session.execute(update(Match).filter_by(id=id).values(state="void", stored_bytes=3))
    ladder.folder.match(id).mkdir()
    ladder.folder.match_log(id, 4).write_text("why")
    assert "1 record " in host("backup", "club", "b.zip").stdout
    host("restore", "new", "b.zip")
    with closing((new := open_ladder(Path("new"))).db):
        disk.recover(new)
    assert new.folder.match_log(id, 4).read_text() == "why"


def test_a_lost_source_is_reported_and_the_rest_is_saved(ladder):
    shutil.rmtree(ladder.folder.source(4))
    assert "versions/4/source is missing" in host("backup", "club", "b.zip").stderr
    host("restore", "new", "b.zip")


def test_a_remote_bot_never_meets_a_restored_key(ladder):
    intake.register_remote(ladder, owner_named(ladder, "amber"), "far")
    waiting, running = queue(ladder, "far", "mason"), queue(ladder, "mine", "far")
    hosted = queue(ladder, "mine", "mason")
    with ladder.db.write() as session:
        session.execute(update(Match).filter_by(id=running).values(state="running"))
        session.execute(update(Bot).filter_by(name="far").values(online=True))
    assert not host("backup", "club", "b.zip").stderr
    host("restore", "new", "b.zip")
    with closing((new := open_ladder(Path("new"))).db):
        states = {match.id: match.state for match in rows(new, Match)}
        assert not rows(new, Bot, online=True)
    assert [states[id] for id in (waiting, running, hosted)] == ["void", "void", "queued"]


def test_a_crafted_backup_is_refused_and_leaves_nothing(ladder):
    host("backup", "club", "good.zip")
    host("restore", "control", rewritten({}))
    link = ZipInfo("versions/4/source/link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    label = {"format": "spades-ladder-backup", "version": 1, "files": 1}
    Path("out/empty").mkdir(parents=True)
    for changes, complaint in [
        ({"../../escaped": "x"}, "not a plain path"),
        ({str(Path("out/escaped").absolute()): "x"}, "not a plain path"),
        ({link: "../../../ladder.db"}, "is a link"),
        ({"built/4/bot": "x"}, "no backup holds"),
        ({"ladder.db-wal": "x"}, "no backup holds"),
        ({ZipInfo("ladder.toml"): "x"}, "twice"),
        ({"ladder.toml/x": "x"}, "twice"),
        ({"backup.json": None}, "not made by referee ladder backup"),
        ({"backup.json": "[" * 4000}, "damaged"),
        ({"backup.json": json.dumps(label)}, "added to it or lost"),
        ({"backup.json": json.dumps(label | {"version": 2})}, "newer referee"),
        ({"ladder.db": None}, "holds no ladder.db"),
        ({"ladder.db": "not a database"}, "database is damaged"),
        ({"ladder.db": ""}, "database is damaged"),
        ({"matches/0/1/record.jsonl.gz": None}, "lacks the record of match"),
    ]:
        for target in ("out/new", "out/empty"):
            assert complaint in host("restore", target, rewritten(changes), status=2).stderr
            assert list(Path("out").rglob("*")) == [Path("out/empty")]


def test_a_backup_too_large_for_the_disk_is_refused_unread(ladder):
    host("backup", "club", "good.zip")
    with ZipFile(rewritten({}), "a") as archive:
        archive.getinfo("ladder.db").file_size = 2**60
        archive.comment = b"Setting this makes zipfile write its list again."
    assert "MB is free" in host("restore", "new", "bad.zip", status=2).stderr


def test_a_damaged_backup_is_refused_or_restores_the_same_files(ladder):
    host("backup", "club", "good.zip")
    host("restore", "good", "good.zip")
    good, expected = Path("good.zip").read_bytes(), files_under("good")
    rng, refused = random.Random(1), 0
    for trial in range(60):
        data = bytearray(good)
        # Half of the damage goes to the list of members, at the end.
        place = rng.randrange(len(data) - 1500 if trial % 2 else 0, len(data))
        data[place] ^= 1 << rng.randrange(8)
        Path("bad.zip").write_bytes(data[:place] if trial % 10 == 0 else data)
        target = Path(f"try-{trial}")
        try:
            restore_backup(Path("bad.zip"), target)
        except InputError:
            refused += 1
            assert not target.exists()
        else:
            assert files_under(target) == expected
    assert refused > 30
