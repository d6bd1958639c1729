"""The real server: starting, stopping, checking uploads, playing and benching."""

import gzip
import json
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from referee.ladder.ranking.fixtures import queue_match
from referee.ladder.store.tables import MatchKind, Season, Version
from tests.cluster.dask_cluster import Cluster
from tests.ladder.engine_rows import MASON, RANDOM, change, is_alive, names_of_processes, workers_of
from tests.ladder.host_support import host
from tests.ladder.support import Server, bearer
from tests.support import referee, run_inside, wait_until, write_bot

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("ladder-engine")]

# It passes its check; a test then breaks its built copy.
PICKY = """
def bid(self, view):
    print("thinking aloud")
    if Path(__file__).with_name("broken").exists():
        raise ValueError("out of ideas")
    return 3
"""
# In mid-match it gives a sign, waits for the test's word, exits and never starts again.
SORE_START = """
GONE = Path(__file__).with_name("gone")
assert not GONE.exists()
"""
SORE_LOSER = """
def bid(self, view):
    if not GONE.with_name("losing").exists():
        return 3
    subprocess.Popen(["sleep", "60"])
    while not GONE.exists():
        time.sleep(0.05)
    os._exit(1)
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """It plays only the matches that a test queues."""
    with Server(tmp_path_factory.mktemp("engine") / "ladder", paused=True) as server:
        yield server


def play(server, version, games, meanwhile=lambda: None):
    """A final's match against mason, which goes before the ladder's own."""
    with server.ladder.db.write() as session:
        pair = session.get_one(Version, version), session.get_one(Version, MASON)
        id = queue_match(session, *pair, MatchKind.FINAL, games).id
    change(server.ladder, Season, 1, final_started_at=1.0, paused=False)
    meanwhile()
    server.until(lambda: server.matches(id=id)[0].state in ("done", "void"))
    change(server.ladder, Season, 1, final_started_at=None, paused=True)
    return server.matches(id=id)[0]


def enter(server, name, body="pass", top=""):
    version = server.upload(server.invite(name), write_bot(f"{name}.py", body, top), name)
    assert server.checked(version).state == "active", server.version(version).reason
    return version


def built_file(server, version):
    return next(server.ladder.folder.built(version).glob("*.py"))


def test_a_failed_check_leaves_its_reason_and_log_for_the_owner(server):
    token = server.invite("careless")
    version = server.upload(token, write_bot("typo.py", top="import no_such_module"))
    assert "start-up" in server.checked(version).reason
    shown = server.client.get(f"/api/v1/versions/{version}", headers=bearer(token)).json()
    assert shown["state"] == "failed"
    assert "No module named 'no_such_module'" in shown["log"]


def test_ten_forfeits_across_matches_bench_a_bot_and_count_as_losses(server):
    version, folder = enter(server, "picky", PICKY), server.ladder.folder
    built_file(server, version).with_name("broken").touch()
    first = play(server, version, 6)
    assert server.version(version).state == "active"
    second = play(server, version, 4)
    assert (first.second_wins, second.second_wins, second.pair_counts) == (6, 4, [2, 0, 0, 0, 0])
    benched = server.version(version)
    assert benched.state == "benched"
    assert "10 games in a row" in benched.reason
    assert "out of ideas" in benched.reason

    run_inside("verify", folder.record(second.id))
    record = gzip.decompress(folder.record(second.id).read_bytes()).decode()
    header = json.loads(record.splitlines()[0])
    assert [(bot["command"], bot["options"]) for bot in header["bots"]] == [([], {})] * 2
    assert header["seed"] == second.key
    log = folder.match_log(second.id, version).read_text()
    for private in ("Traceback", "thinking aloud", "picky.py"):
        assert private in log
        assert private not in record
    assert str(folder.root) not in record
    assert second.stored_bytes == sum(f.stat().st_size for f in folder.match(second.id).iterdir())


def test_a_bot_that_no_longer_starts_is_benched_and_its_match_is_void(server):
    version = enter(server, "fickle")
    built_file(server, version).write_text("raise SystemExit('no licence')")
    match = play(server, version, 2)
    assert (match.state, match.note) == ("void", "fickle v1 did not start.")
    assert server.version(version).state == "benched"
    assert "no licence" in server.version(version).reason


def test_dropping_out_of_a_match_loses_all_that_is_left_of_it(server):
    version = enter(server, "sore", SORE_LOSER, top=SORE_START)
    built_file(server, version).with_name("losing").touch()

    def make_it_quit():
        server.until(lambda: "sleep" in names_of_processes(server))
        built_file(server, version).with_name("gone").touch()

    match = play(server, version, 6, meanwhile=make_it_quit)
    assert (match.state, match.first_wins, match.second_wins) == ("done", 0, 6)
    assert "sore v1 dropped out" in match.note
    assert server.version(version).state == "benched"
    run_inside("verify", server.ladder.folder.record(match.id))


def test_a_failing_host_is_shown_blames_nobody_and_is_tried_again(server):
    matches, kept = server.folder / "matches", server.folder / "kept"
    matches.mkdir(exist_ok=True)
    matches.rename(kept)
    matches.touch()

    def health():
        return server.client.get("/api/v1/health").text

    def mend():
        server.until(lambda: "Storing a match failed" in health())
        assert str(server.folder) not in health()
        matches.unlink()
        kept.rename(matches)

    match = play(server, RANDOM, 2, meanwhile=mend)
    assert (match.state, match.attempts) == ("done", 1)
    server.until(lambda: "failed" not in health())


def test_a_second_server_is_refused_and_an_invitation_names_the_first(server):
    assert server.url in host("serve", server.folder, status=2).stderr
    invited = json.loads(referee("ladder", "invite", server.folder, "Zoë", "--json").stdout)
    assert invited["url"] == server.url
    assert server.client.get("/api/v1/me", headers=bearer(invited["token"])).json()["name"] == "Zoë"


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = host("serve", "new", "--port", taken.getsockname()[1], status=2)
    assert "the port is in use" in done.stderr


def test_without_the_extra_a_command_says_what_to_install():
    script = "import sys; sys.modules['sqlalchemy'] = None; from referee.cli import main; main()"
    command = [sys.executable, "-c", script, "ladder", "invite", "new", "amber"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, "pip install '.[ladder]'" in done.stderr) == (2, True)
    assert not Path("new").exists()


@pytest.mark.parametrize(("how", "status"), [(signal.SIGTERM, 0), (signal.SIGINT, 130)])
def test_a_signal_in_mid_match_leaves_no_process(how, status):
    endless = {"matches": {"games": 1000}, "rules": {"max_hands": 50}}
    with Server("ladder", settings=endless, cold=True) as up:
        up.until(lambda: any(len(worker.children()) > 4 for worker in workers_of(up)))
        started = psutil.Process(up.process.pid).children(recursive=True)
        assert up.stop(how) == status
        wait_until(lambda: not any(map(is_alive, started)))
        assert "Traceback" not in up.log


def test_without_a_sandbox_uploads_need_trust_and_the_samples_play_on(tmp_path):
    (tmp_path / "bwrap").symlink_to(shutil.which("false"))
    env = {"PATH": str(tmp_path)}
    with Server("ladder", env=env) as server:
        token = server.invite("amber")
        assert not server.client.get("/api/v1/me", headers=bearer(token)).json()["may_upload"]
        server.until(lambda: server.version(RANDOM).rating is not None)
        server.pause()
    with Server("ladder", "--trust-bots", env=env) as server:
        assert server.checked(server.upload(token, write_bot("mine.py"))).state == "active"


def test_matches_run_on_a_cluster_once_it_has_a_worker(tmp_path_factory):
    with (
        Cluster(tmp_path_factory.mktemp("cluster")) as cluster,
        Server("ladder", "--cluster", cluster.address) as server,
    ):
        server.until(lambda: "cluster is not working" in server.client.get("/api/v1/health").text)
        assert "cluster is not working" in host("status", "ladder").stdout
        cluster.add_workers("a")
        match, *_ = server.until(lambda: server.matches(state="done"))
        assert cluster.shipments("a") == 2
    run_inside("verify", server.ladder.folder.record(match.id))
