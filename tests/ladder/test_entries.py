"""Versions, names, allowances, deadlines, remote bots and challenges."""

import itertools
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from sqlalchemy import select, update

from referee.errors import ForbiddenError, InputError, NotFoundError, RefereeError, TooOftenError
from referee.ladder.entries import accounts, intake
from referee.ladder.store import queries
from referee.ladder.store.tables import Match, UploadAttempt, Version, VersionState
from tests.ladder.support import quick_ladder
from tests.ladder.test_archives import TOML, zipped

ALLOWANCES = {"per_hour": 8, "bots_per_owner": 2, "challenges_per_hour": 2}
_file_numbers = itertools.count()


@pytest.fixture
def ladder():
    return quick_ladder("ladder", {"uploads": ALLOWANCES})


def invited(ladder, name):
    with ladder.db.write() as session:
        return accounts.authenticate(session, accounts.invite(session, name))


@pytest.fixture
def amber(ladder):
    return invited(ladder, "amber")


def upload(ladder, owner, content=b"pass", name=None, filename="mine.py"):
    file = Path(f"upload-{next(_file_numbers)}")
    file.write_bytes(content)
    return intake.accept_upload(ladder, owner, file, filename, name)


def set_state(ladder, version, state):
    with ladder.db.write() as session:
        session.get_one(Version, version.id).state = VersionState(state)


def states(ladder, name):
    with ladder.db.read() as session:
        own = select(Version.state).filter_by(bot=queries.find_bot(session, name))
        return list(session.scalars(own.order_by(Version.number)))


def test_an_upload_is_a_pending_version_with_all_its_files(ladder, amber):
    data = zipped(("bot.toml", TOML), ("node_modules/.stamp", "1"), ("vendor/a.log", "22"))
    version = upload(ladder, amber, data, filename="x.zip")
    assert (version.state, version.size, version.bot.owner.name) == (
        "pending",
        len(TOML) + 3,
        "amber",
    )
    spec = intake.spec_of(ladder, version)
    assert (spec.name, spec.hash) == ("mine v1", version.content_hash)
    assert spec.files == ("bot.toml", "node_modules/.stamp", "vendor/a.log")
    assert not any(ladder.folder.scratch.iterdir())


def test_only_new_content_makes_a_version_and_old_files_stay(ladder, amber):
    first = upload(ladder, amber)
    assert upload(ladder, amber, name="MINE").id == first.id
    set_state(ladder, first, "active")
    assert upload(ladder, amber, zipped(("x/mine.py", "pass")), filename="x.zip").id == first.id
    second = upload(ladder, amber, b"1")
    set_state(ladder, second, "failed")
    assert upload(ladder, amber, b"1").label == "mine v3"
    # Going back must outlast the version that is waiting for its check.
    assert upload(ladder, amber).label == "mine v4"
    assert (ladder.folder.source(first.id) / "mine.py").read_text() == "pass"


def test_a_name_keeps_its_owner_and_its_kind(ladder, amber):
    upload(ladder, amber)
    intake.retire(ladder, amber, "mine")
    blue = invited(ladder, "blue")
    for name in (None, " Mine ", "mason"):
        with pytest.raises(ForbiddenError, match="somebody else; choose another name"):
            upload(ladder, blue, name=name)
    with pytest.raises(ForbiddenError):
        intake.retire(ladder, blue, "mine")
    with pytest.raises(InputError, match="is a hosted bot"):
        intake.register_remote(ladder, amber, "mine")
    intake.register_remote(ladder, amber, "far")
    with pytest.raises(InputError, match="is a remote bot"):
        upload(ladder, amber, name="far")
    with pytest.raises(InputError, match=r"1 to 40 characters.*another name"):
        upload(ladder, amber, filename="x" * 41 + ".py")


def test_retiring_makes_room_for_another_bot(ladder, amber):
    upload(ladder, amber, name="a")
    intake.register_remote(ladder, amber, "b")
    with pytest.raises(ForbiddenError, match=r"2 bots.*'a' or 'b'"):
        upload(ladder, amber, name="c")
    upload(ladder, amber, b"1", name="a")
    intake.retire(ladder, amber, "a")
    assert states(ladder, "a") == ["retired", "retired"]
    upload(ladder, amber, name="c")
    with pytest.raises(ForbiddenError, match="2 bots"):
        upload(ladder, amber, name="a")


def test_refused_uploads_count_for_an_hour(ladder, amber):
    for _ in range(8):
        with pytest.raises(InputError, match="not a zip"):
            upload(ladder, amber, filename="x.zip")
    with pytest.raises(TooOftenError, match="8 uploads an hour; try again in"):
        intake.check_may_upload(ladder, amber)
    assert not any(ladder.folder.scratch.iterdir())
    upload(ladder, invited(ladder, "blue"), name="bobs")
    with ladder.db.write() as session:
        session.execute(update(UploadAttempt).values(created_at=time.time() - 3601))
    assert upload(ladder, amber).number == 1


def test_simultaneous_uploads_get_distinct_numbers_within_the_rate(ladder, amber):
    with ThreadPoolExecutor(12) as pool:
        tries = [pool.submit(upload, ladder, amber, b"%d" % n) for n in range(12)]
    assert sorted(t.result().number for t in tries if not t.exception()) == [*range(1, 9)]
    assert {type(t.exception()) for t in tries} == {type(None), TooOftenError}


@pytest.mark.parametrize("column", ["entries_close_at", "final_started_at"])
def test_entries_close(ladder, amber, column):
    with ladder.db.write() as session:
        queries.current_season(session).entries_close_at = time.time() + 3600
    upload(ladder, amber)
    with ladder.db.write() as session:
        setattr(queries.current_season(session), column, time.time())
    for attempt in (
        lambda: intake.check_may_upload(ladder, amber),
        lambda: upload(ladder, amber, b"1"),
        lambda: intake.register_remote(ladder, amber, "far"),
    ):
        with pytest.raises(ForbiddenError, match=r"entries (are )?closed"):
            attempt()


KILLED_UPLOAD = """
import os, signal, sys
from pathlib import Path
from referee.ladder.entries import intake
from referee.ladder.ladder import open_ladder
from referee.ladder.store.tables import Owner
ladder = open_ladder(Path("ladder"))
with ladder.db.read() as session:
    owner = session.get_one(Owner, int(sys.argv[1]))
def die_once_the_files_are_in_place(event, _):
    if event == "open" and ladder.folder.source(4).exists():
        os.kill(os.getpid(), signal.SIGKILL)
Path("lost.py").write_text("pass")
sys.addaudithook(die_once_the_files_are_in_place)
intake.accept_upload(ladder, owner, Path("lost.py"), "lost.py", None)
"""


@pytest.mark.slow
def test_a_kill_before_the_commit_leaves_no_version_and_harms_no_later_one(ladder, amber):
    done = subprocess.run([sys.executable, "-c", KILLED_UPLOAD, str(amber.id)], check=False)
    assert done.returncode == -signal.SIGKILL
    with pytest.raises(NotFoundError):
        states(ladder, "lost")
    ladder.folder.built(4).mkdir(parents=True)
    version = upload(ladder, amber)
    assert (version.id, intake.spec_of(ladder, version).files) == (4, ("bot.toml", "mine.py"))
    assert not ladder.folder.built(4).exists()


def test_trouble_with_the_disk_is_not_the_authors_and_names_no_path(ladder, amber):
    ladder.folder.scratch.rmdir()
    with pytest.raises(RefereeError, match="tell its host") as caught:
        upload(ladder, amber)
    assert not isinstance(caught.value, InputError)
    assert "/" not in str(caught.value)


def test_registering_again_replaces_the_token_and_the_version(ladder, amber):
    def stored_hash():
        with ladder.db.read() as session:
            return queries.find_bot(session, "far").token_hash

    first, second = (intake.register_remote(ladder, amber, "far") for _ in range(2))
    assert accounts.hash_token(first) != stored_hash() == accounts.hash_token(second)
    assert states(ladder, "far") == ["superseded", "active"]
    intake.retire(ladder, amber, "far")
    assert stored_hash() is None


def test_challenges_are_unrated_limited_and_for_ones_own_bot(ladder, amber):
    version = upload(ladder, amber)
    with pytest.raises(InputError, match="no version on the ladder"):
        intake.challenge(ladder, amber, "mine", "mason")
    set_state(ladder, version, "active")
    intake.register_remote(ladder, amber, "far")
    for mine, theirs, sentence in [
        ("mason", "mine", "somebody else"),
        ("mine", "mine", "itself"),
        ("mine", "charlie", "benched"),
        ("mine", "far", "offline"),
        ("mine", "nobody", "no bot"),
    ]:
        with pytest.raises(InputError, match=sentence):
            intake.challenge(ladder, amber, mine, theirs)
    for _ in range(2):
        match = intake.challenge(ladder, amber, "mine", "mason")
    assert (match.rated, match.kind, match.first_id) == (False, "challenge", version.id)
    with pytest.raises(TooOftenError, match="2 challenges an hour"):
        intake.challenge(ladder, amber, "mine", "random")
    intake.retire(ladder, amber, "mine")
    with ladder.db.read() as session:
        assert list(session.scalars(select(Match.state))) == ["void", "void"]
