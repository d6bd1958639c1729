"""Clusters that are missing, wrong, or break in mid-match."""

import subprocess
import sys
from pathlib import Path

import pytest

from referee.errors import InputError
from referee.matches.cluster import parse_address
from tests.matches.live import (
    HANG_GUARD,
    QUICK,
    assert_no_bot_is_left,
    closed_address,
    games_in,
    messages,
    running,
)
from tests.support import games_of, referee, run_inside, wait_until, write_bot


def write_held_bot(folder):
    """On a worker, it stops at its ninth bid for as long as the file `hold` exists."""
    Path("pids").mkdir()
    Path("hold").touch()
    top = f"os.chdir({str(folder)!r})\nPath('pids', str(os.getpid())).touch()\nbids = []"
    body = """
    def bid(self, view):
        bids.append(1)
        while len(bids) > 8 and "WORKER" in os.environ and Path("hold").exists():
            time.sleep(0.05)
        return view.rng.randint(1, 4)
    """
    return write_bot("held.py", body, top)


@pytest.mark.slow
def test_killing_a_worker_in_mid_shard_loses_and_doubles_nothing(empty_cluster, tmp_path):
    cluster = empty_cluster
    cluster.add_workers("a", "b")
    settings = (write_held_bot(tmp_path), "random", *QUICK, "--games", 32, "--seed", 7)
    run_inside("match", *settings, "--out", "local.jsonl")
    flags = ("--tables", 2, "--out", "m.jsonl", "--cluster", cluster.address)
    with running(*settings, *flags) as process:
        wait_until(lambda: games_in("m.jsonl") == 8)
        cluster.kill("a")
        # The new worker gets the bot as it was when the match began.
        Path("held.py").write_text("raise SystemExit")
        cluster.add_workers("c")
        wait_until(lambda: games_in("m.jsonl") == 12)
        Path("hold").unlink()
        assert process.wait(HANG_GUARD) == 0, messages()
    assert games_of("m.jsonl") == games_of("local.jsonl")
    assert [cluster.shipments(name) for name in "abc"] == [2, 2, 2]
    assert_no_bot_is_left()


@pytest.mark.slow
def test_a_scheduler_that_dies_is_a_clear_error_and_the_games_are_kept(empty_cluster, tmp_path):
    empty_cluster.add_workers("a")
    flags = ("--tables", 1, "--out", "m.jsonl", "--cluster", empty_cluster.address)
    with running(write_held_bot(tmp_path), "random", *QUICK, *flags) as process:
        wait_until(lambda: games_in("m.jsonl") == 4)
        empty_cluster.kill("scheduler")
        assert process.wait(HANG_GUARD) == 1
    assert "error: lost the Dask scheduler at" in messages()
    assert "m.jsonl keeps 4 finished games" in messages()
    assert "Traceback" not in messages()
    assert "distributed" not in messages()
    assert_no_bot_is_left()


@pytest.mark.slow
def test_no_workers_and_then_a_worker_of_another_version(empty_cluster):
    command = ("match", "random", "random", "--cluster", empty_cluster.address)
    assert "has no workers; start one" in run_inside(*command, status=1).stderr
    preload = "import referee\nreferee.__version__ = '0.0.1'"
    empty_cluster.add_workers("old", flags=("--preload", preload))
    assert "has referee '0.0.1', but this is referee" in run_inside(*command, status=1).stderr


@pytest.mark.slow
def test_an_unreachable_cluster_is_a_clear_error():
    with closed_address() as address:
        done = referee("match", "random", "random", "--cluster", address, status=1)
    assert f"cannot reach a Dask scheduler at tcp://{address}: " in done.stderr
    assert "Traceback" not in done.stderr


def test_without_dask_the_command_says_what_to_install():
    code = "import sys; sys.modules['distributed'] = None; from referee.cli import main; main()"
    with closed_address() as address:
        args = ("match", "random", "random", "--cluster", address)
        done = subprocess.run([sys.executable, "-c", code, *args], capture_output=True, text=True)
    assert done.returncode == 2
    assert "pip install '.[cluster]'" in done.stderr


@pytest.mark.parametrize(
    "text", ["", "host", "host:", ":8786", "host:0", "host:65536", "http://host:1", "a b:1"]
)
def test_a_malformed_address_is_refused(text):
    with pytest.raises(InputError, match="HOST:PORT"):
        parse_address(text)


def test_addresses_are_read_as_people_paste_them():
    assert parse_address(" Head-1.lan:8786\n") == "tcp://head-1.lan:8786"
    assert parse_address("TLS://[::1]:8786/") == "tls://[::1]:8786"
