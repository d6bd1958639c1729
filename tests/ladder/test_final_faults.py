"""A final that the host cannot play stops, says why, and goes on once the fault is mended."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from referee.ladder.engine.scheduler import Scheduler
from referee.ladder.ranking.fixtures import MOST_ATTEMPTS
from referee.ladder.store.tables import Match, Version
from referee.seats.sizing import Lanes
from tests.ladder.host_support import enter, finish, host, host_json, rows
from tests.ladder.support import Server
from tests.ladder.web_support import text_of, web_fixture  # noqa: F401

pytestmark = pytest.mark.slow

LANES, CAUSE = Lanes.of_cluster(1), "Playing a match failed: a sandbox could not be made."


@pytest.fixture
def root(web):
    for name in "abcd":
        enter(web.ladder, name)
    host("final", web.ladder.folder.root, "--top", 4)
    return web.ladder.folder.root


def start_server(web):
    scheduler = Scheduler(web.ladder, plays_uploads=True)
    scheduler.tidy(())
    return scheduler


def play(web, scheduler, failing=range(99)):
    """The matches that are started, until none is."""
    started = []
    while len(started) < 50 and (match := scheduler.start_next(LANES)):
        started.append(match.id)
        if match.id not in failing:
            finish(web.ladder, match.id)
        scheduler.tidy((), CAUSE)
    return started


@pytest.mark.parametrize("way_on", ["requeue", "restart"])
def test_a_fault_that_recurs_stops_the_final_until_it_is_mended(web, root, way_on):
    keys, scheduler = [match.key for match in rows(web.ladder, Match)], start_server(web)
    assert play(web, scheduler) == [1] * MOST_ATTEMPTS + [2]
    said = host("final", root)
    assert f"Once the fault is mended: referee ladder final {root} --requeue" in said.stdout
    told = (said.stderr, host("status", root).stdout, host_json("final", root)["problem"])
    for text in (*told, text_of(web.client, "/seasons/1")):
        assert all(words in text for words in ("waits for the host", "no bot is to blame", CAUSE))
    assert web.client.get("/api/v1/health").status_code == 503
    if way_on == "requeue":
        assert not host("final", root, "--requeue").stderr
    else:
        scheduler = start_server(web)
    assert sorted(play(web, scheduler, failing=())) == [1, 2, 3, 4, 5, 6]
    assert [match.key for match in rows(web.ladder, Match)] == keys
    assert host_json("final", root)["finished"]
    assert not rows(web.ladder, Version, state="benched")


def test_one_match_that_keeps_failing_holds_up_no_other(web, root):
    assert play(web, start_server(web), failing=[1]) == [1] * MOST_ATTEMPTS + [2, 3, 4, 5, 6]
    assert "Stopped matches: 1." in host("final", root).stdout
    assert play(web, start_server(web)) == [1]


def test_killing_the_server_stops_no_final(web, root):
    for _ in range(MOST_ATTEMPTS * 7):
        assert start_server(web).start_next(LANES)


def test_a_full_disk_is_told(web, root, monkeypatch):
    scheduler = start_server(web)
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=4096))
        assert "The disk is full" in host("final", root).stderr
    assert len(play(web, scheduler, failing=())) == 6


def test_the_host_is_told_of_a_server_that_has_no_sandbox_or_is_not_running():
    settings = {"sandbox": {"extra_paths": [str(Path("missing").absolute())]}}
    with Server("club", settings=settings, paused=True) as server:
        for name, state in {"a": "active", "b": "active", "c": "pending"}.items():
            late = enter(server.ladder, name, state=state)
        said = host("final", "club", "--top", 2, status=2).stderr
        assert "Checking uploads waits for the host, as the sandbox does not work" in said
        with server.ladder.db.write() as session:
            session.get_one(Version, late).state = "failed"
        said = host("final", "club", "--top", 2)
        assert "The final waits for the host, as the sandbox does not work" in said.stderr
        assert "referee ladder doctor club" in said.stdout
    assert "referee ladder serve club" in host("final", "club").stdout
