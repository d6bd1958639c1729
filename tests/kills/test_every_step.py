"""Whatever a kill between any two steps leaves, the next run goes on from it and clears it away."""

import shutil
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from referee.analysis.tune.state import State
from referee.errors import InputError
from referee.files import write_new
from referee.ladder.admin.backup import make_backup
from referee.ladder.admin.restore import restore_backup
from referee.matches.settings import Settings
from referee.processes.work_folder import work_folder
from referee.records.writer import RecordWriter
from tests.ladder.host_support import files_under
from tests.ladder.support import quick_ladder
from tests.records.games import make_header, read

HEADER = make_header()
CHANGES = {
    "open",
    "close",
    "flock",
    "write",
    "link",
    "mkdir",
    "rename",
    "replace",
    "rmdir",
    "unlink",
}


def after_each_step(work):
    """Copies of the folder that `work` is given, as a kill at each moment would leave it."""
    live, seen = Path("live"), []
    live.mkdir(exist_ok=True)

    def look(_, event, function):
        if event in ("c_call", "c_return") and function.__name__ in CHANGES:
            state = {path: path.is_file() and path.stat().st_size > 0 for path in live.rglob("*")}
            if [state] != seen[-1:]:
                seen.append(state)
                shutil.copytree(live, f"killed-{len(seen)}")

    sys.setprofile(look)
    try:
        work(live)
    finally:
        sys.setprofile(None)
    assert len(seen) > 3
    return sorted(Path().glob("killed-*"))


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_record_can_be_begun_again_or_resumed():
    def play(folder):
        with RecordWriter.create(folder / "m.jsonl", HEADER) as writer:
            writer.rewrite(HEADER)

    for folder in after_each_step(play):
        if (path := folder / "m.jsonl").exists():
            RecordWriter.reopen(path, read(path)[0].file.intact_bytes).close()
        else:
            play(folder)
        assert names_in(folder) == ["m.jsonl"]


def test_a_tuning_can_be_begun_again_or_resumed():
    def begin(folder):
        State(HEADER, 60.0).create(Settings(out=folder / "t.json"), "a")

    for folder in after_each_step(begin):
        if (path := folder / "t.json").exists():
            State.load(path).save(path)
        else:
            begin(folder)
        assert names_in(folder) == ["t.json"]


def test_a_new_file_needs_no_links_and_overwrites_nothing(monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr("os.link", refuse)
    write_new(Path("new"), b"first")
    monkeypatch.setattr("os.path.lexists", lambda _: False)  # As if it came a moment later.
    with pytest.raises(FileExistsError):
        write_new(Path("new"), b"second")
    assert files_under(".") == {"new": b"first"}


def test_a_work_folder_is_cleared_but_not_a_users_own():
    def work(folder):
        with work_folder(".work-", folder) as own:
            for name in "abcxyz":
                (own / name).touch()

    Path("live/.work-precious").mkdir(parents=True)
    Path("live/.work-precious/lock").touch()
    Path("live/.work-precious/data").touch()
    for folder in after_each_step(work):
        work(folder)
        assert names_in(folder) == [".work-precious"]
        assert names_in(folder / ".work-precious") == ["data", "lock"]


@pytest.fixture
def ladder(monkeypatch):
    monkeypatch.setattr("os.sync", lambda: None)
    ladder = quick_ladder("club")
    for version in (1, 2, 3):  # Each file would be three more steps.
        for file in ladder.folder.source(version).rglob("*.py"):
            file.unlink()
    yield ladder
    ladder.db.close()


@pytest.mark.slow
def test_a_backup_is_whole_or_absent(ladder):
    for folder in after_each_step(lambda folder: make_backup(ladder, folder / "b.zip")):
        with suppress(InputError):
            make_backup(ladder, folder / "b.zip")
        assert names_in(folder) == ["b.zip"]
        assert (folder / "b.zip").stat().st_size > 0


@pytest.mark.slow
@pytest.mark.parametrize("is_there", [False, True])
def test_a_restore_can_be_run_again(ladder, is_there):
    backup = make_backup(ladder, Path("b.zip")).path
    Path("live/new" if is_there else "live").mkdir(parents=True)
    for folder in after_each_step(lambda folder: restore_backup(backup, folder / "new")):
        with suppress(InputError):
            restore_backup(backup, folder / "new")
        assert names_in(folder) == ["new"]
        assert names_in(folder / "new") == names_in(Path("live/new"))
