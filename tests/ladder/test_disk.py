"""The cap on records and logs, and built copies that nobody needs."""

import shutil
from pathlib import Path

import pytest
from sqlalchemy import update

from referee.ladder.store import disk
from referee.ladder.store.tables import Match, MatchKind, Pairing, Version
from tests.ladder.host_support import enter, finish, queue, rows
from tests.ladder.support import quick_ladder

KB = 1024


@pytest.fixture
def ladder():
    ladder = quick_ladder("club", {"disk": {"max_mb": 1}})
    yield ladder
    ladder.db.close()


def played(ladder, kb, kind=MatchKind.LADDER):
    return finish(ladder, queue(ladder, "mason", "random", kind), size=kb * KB)


def kept(ladder):
    disk.enforce_cap(ladder)
    matches = rows(ladder, Match)
    assert all(bool(m.stored_bytes) == ladder.folder.match(m.id).exists() for m in matches)
    return [match.id for match in matches if match.stored_bytes]


def test_the_oldest_go_first_and_their_results_stay(ladder):
    ids = [played(ladder, 200) for _ in range(4)]
    assert kept(ladder) == ids
    ids.append(played(ladder, 400))
    assert kept(ladder) == ids[2:]
    assert len(rows(ladder, Match, state="done", first_wins=2)) == 5
    assert rows(ladder, Pairing)[0].counts in ([5, 0, 0, 0, 0], [0, 0, 0, 0, 5])


def test_uploads_and_the_database_count_but_leave_records_a_quarter(ladder):
    final = played(ladder, 50, MatchKind.FINAL)
    ids = [played(ladder, 100) for _ in range(7)]
    assert kept(ladder) == [final, *ids]
    for kb, left, has_room in ((400, ids[-4:], True), (5000, ids[-2:], False)):
        with ladder.db.write() as session:
            session.get_one(Version, 1).size = kb * KB
            assert disk.usage(session).lasting > kb * KB
            assert disk.has_room(session, ladder.settings) == has_room
        assert kept(ladder) == [final, *left]


def test_finals_go_last(ladder):
    finals = [played(ladder, 510, MatchKind.FINAL) for _ in range(2)]
    played(ladder, 100)
    assert kept(ladder) == finals
    finals.append(played(ladder, 100, MatchKind.FINAL))
    assert kept(ladder) == finals[1:]


def test_a_removal_that_was_cut_short_is_completed(ladder):
    old, new = played(ladder, 600), played(ladder, 600)
    shutil.rmtree(ladder.folder.match(old))
    assert kept(ladder) == [new]


def test_only_builds_that_can_no_longer_play_are_dropped(ladder):
    states = ("pending", "active", "benched", "failed", "superseded", "retired")
    ids = {state: enter(ladder, state, state=state) for state in states}
    ids["playing"] = enter(ladder, "playing")
    match = queue(ladder, "playing", "mason")
    with ladder.db.write() as session:
        session.execute(update(Version).filter_by(id=ids["playing"]).values(state="retired"))
        session.execute(update(Match).filter_by(id=match).values(state="running"))
    outside = Path("outside").absolute()
    (outside / "file").mkdir(parents=True)
    for id in ids.values():
        locked = ladder.folder.built(id) / "cache"
        locked.mkdir(parents=True)
        (locked / "link").symlink_to(outside)
        locked.chmod(0o500)
    disk.enforce_cap(ladder)
    left = [name for name, id in ids.items() if ladder.folder.built(id).exists()]
    assert left == ["pending", "active", "benched", "playing"]
    assert all(ladder.folder.source(id).is_dir() for id in ids.values())
    assert (outside / "file").exists()
