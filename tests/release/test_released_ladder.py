"""Each release's ladder opens, from its folder and from its backup, and plays on."""

import gzip
from pathlib import Path

import pytest

import spades_bots
from referee.ladder.ladder import open_ladder
from referee.ladder.store import disk
from tests.release import hosting
from tests.release.pins import SECOND, STORED, assert_kept, copy_inputs, pinned, without
from tests.support import read_record, run_inside


def corrected_pins():
    """The release exported a rating of 1000 for bots that had played no game."""
    ladder = pinned("ladder")
    for table in (ladder["host"]["export"], ladder["host"]["archived"]):
        for row, games in enumerate(table["games"]):
            if games == "0":
                table["rating"][row] = table["low"][row] = table["high"][row] = ""
    return ladder


@pytest.mark.slow
def test_the_folder_serves_every_route_and_plays_on():
    copy_inputs()
    ladder = corrected_pins()
    assert_kept(ladder["host"], hosting.observe_host(hosting.unpack_folder("club")))
    with hosting.serving("club") as site:
        await_first_fit(site, ladder)
        assert_kept(ladder["api"], hosting.observe_api(site))
        assert_kept(ladder["openapi"], hosting.observe_openapi(site))
        assert_kept(ladder["pages"], hosting.observe_pages(site))
        assert_uploads_play(site)
        assert_kept(ladder["actions"], hosting.observe_actions(site, "club"))


@pytest.mark.slow
def test_the_backup_restores_and_plays_on():
    ladder = corrected_pins()
    run_inside("ladder", "restore", "club", STORED / "ladder-backup.zip")
    assert_kept(ladder["host"], hosting.observe_host("club"))
    with hosting.serving("club") as site:
        await_first_fit(site, ladder)
        assert_kept(ladder["api"], hosting.observe_api(site))
        assert_uploads_play(site)


def test_its_sample_bots_learn_the_house_rules():
    hosting.unpack_folder("club")
    ladder = open_ladder(Path("club"))
    copies = {file.name: file for file in Path("club").glob("versions/*/source/spades_bots/*.py")}
    assert "nearest_bid" not in copies["mason.py"].read_text()
    disk.recover(ladder)
    today = Path(spades_bots.__file__).parent
    assert {"mason.py", "charlie.py", "random.py"} <= copies.keys()
    assert all(file.read_bytes() == (today / name).read_bytes() for name, file in copies.items())


def await_first_fit(site, ladder):
    """A server answers before it has fitted the ratings to the last stored match."""
    fitted = [bot["rating"] for bot in ladder["api"]["/leaderboard"]["bots"]]
    site.until("/leaderboard", lambda x: [b["rating"] for b in x["bots"]] == pytest.approx(fitted))


def assert_uploads_play(site):
    """The release left a challenge between two uploaded bots in the queue."""
    [queued] = (m for m in site.api("/queue")["queued"] if m["kind"] == "challenge")
    path = f"/matches/{queued['id']}"
    run_inside("ladder", "resume", "club")
    site.until(path, lambda match: match["state"] != "queued")
    run_inside("ladder", "pause", "club")
    site.until(path, lambda match: match["state"] != "running")
    assert site.api(path)["state"] == "done"
    Path("played.gz").write_bytes(site.send("GET", f"/api/v1{path}/record").body)
    run_inside("verify", "played.gz")
    Path("played.jsonl").write_bytes(gzip.decompress(Path("played.gz").read_bytes()))
    games = read_record("played.jsonl")[1]
    assert [(game["end"], game["faults"]) for game in games] == [("max_hands", [])] * 2


@pytest.mark.slow
def test_a_full_ladder_of_the_second_release_loses_nothing_and_plays_on():
    ladder = without(pinned("ladder", SECOND), "python")  # That is the host's own.
    assert ladder["host"]["status"]["used_mb"] == ladder["host"]["status"]["max_mb"]
    hosting.unpack_folder("club", SECOND)
    files = files_of_matches("club")
    assert_kept(ladder["host"], hosting.observe_host("club"))
    disk.enforce_cap(open_ladder(Path("club")))
    with hosting.serving("club") as site:
        await_first_fit(site, ladder)
        assert_kept(ladder["api"], hosting.observe_api(site, SECOND))
        assert_kept(ladder["versions"], hosting.observe_versions(site))
        assert_kept(ladder["openapi"], hosting.observe_openapi(site))
        assert_kept(ladder["pages"], hosting.observe_pages(site, SECOND))
        assert files_of_matches("club") == files
        assert_uploads_play(site)


@pytest.mark.slow
def test_the_backup_of_the_second_release_restores():
    run_inside("ladder", "restore", "club", SECOND / "ladder-backup.zip")
    assert_kept(pinned("ladder", SECOND)["host"], hosting.observe_host("club"))
    assert files_of_matches("club") == files_of_matches(hosting.unpack_folder("old", SECOND))


def files_of_matches(folder):
    files = Path(folder, "matches").rglob("*.*")
    return {file.relative_to(folder): file.read_bytes() for file in files}
