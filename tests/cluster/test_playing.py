"""Matches on a healthy cluster."""

import os
from pathlib import Path

import pytest

from tests.matches.live import (
    QUICK,
    assert_no_bot_is_left,
    games_in,
    messages,
    running,
    signed_in,
    stop,
)
from tests.stdio.test_stdio import documented, folder
from tests.support import (
    commit,
    games_of,
    git,
    match_inside,
    referee,
    run_inside,
    wait_until,
    write_bot,
)

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("cluster")]


def write_folder(build):
    Path("folder").mkdir()
    Path("folder/bot.toml").write_text('name = "built"\nrun = "python made.py"\nbuild = "./make"')
    write_bot("folder/source.py")
    Path("folder/make").write_text(f"#!/bin/sh\n{build}\ncp source.py made.py\n")
    Path("folder/make").chmod(0o755)
    return "folder"


def test_every_form_of_bot_is_shipped_once_and_plays_as_it_does_locally(cluster, tmp_path):
    Path("lib").mkdir()
    Path("lib/numbers.py").write_text("BID = 2")
    Path("bid.txt").write_text("4")
    top = "import lib.numbers\nprint('file', lib.numbers.__file__)"
    script = write_bot("script.py", "def bid(self, view): return lib.numbers.BID", top)
    top = "print('file', __file__)\ndata = sys.argv[1].partition('=')[2]\nprint('file', data)"
    write_bot("command.py", "def bid(self, view): return int(Path(data).read_text())", top)
    folder = write_folder(f'echo "$WORKER" >> {tmp_path}/builds')
    bots = ("mason", script, folder, "command.py --bid=bid.txt")
    settings = (*bots, *QUICK, "--games", 16, "--seed", 1)
    before = [cluster.shipments(name) for name in "ab"]

    for run, record in ((referee, "first.jsonl"), (run_inside, "second.jsonl")):
        done = run("match", *settings, "--out", record, "--cluster", cluster.address)
        assert "distributed" not in done.stderr
        assert [cluster.shipments(name) - 4 for name in "ab"] == before
    run_inside("match", *settings, "--out", "local.jsonl")

    assert len(games_of("local.jsonl")) == 16
    assert games_of("first.jsonl") == games_of("second.jsonl") == games_of("local.jsonl")
    assert sorted(Path("builds").read_text().split()) == ["a", "b"]
    for name in ("script", "command"):
        log = Path(f"first.logs/{name}.log").read_text()
        files = [line.split()[-1] for line in log.splitlines()]
        assert {Path(file).relative_to(cluster.folder).parts[0] for file in files} == {"a", "b"}
    assert "cygrpc" not in Path(f"/proc/{cluster.processes['a'].pid}/maps").read_text()


def test_games_arrive_in_mid_shard_and_ctrl_c_stops_the_bots(cluster, tmp_path):
    top = f"os.chdir({str(tmp_path)!r})\nPath('pids', str(os.getpid())).touch()\nbids = []"
    body = "def bid(self, view):\n  bids.append(1)\n  time.sleep(600 * (len(bids) > 8))\n  return 3"
    Path("pids").mkdir()
    bot = write_bot("stall.py", body, top)
    flags = ("--tables", 2, "--out", "m.jsonl", "--cluster", cluster.address)
    with running(bot, "random", *QUICK, *flags) as process:
        wait_until(lambda: games_in("m.jsonl") == 8)
        assert len(signed_in()) == 2
        assert stop(process) == 130
    assert "8 finished games" in messages()
    assert "distributed" not in messages()
    assert_no_bot_is_left()


def test_ctrl_c_stops_a_build(cluster, tmp_path):
    Path("pids").mkdir()
    folder = write_folder(f'[ -z "$WORKER" ] || {{ touch {tmp_path}/pids/$$; exec sleep 600; }}')
    with running(folder, "random", *QUICK, "--cluster", cluster.address) as process:
        wait_until(signed_in)
        assert stop(process) == 130
    assert_no_bot_is_left()


def test_workers_build_a_revision_and_build_again_for_each_rebuild(cluster, tmp_path):
    folder = write_folder(f"echo >> {tmp_path}/builds")
    git("init", "-q", folder)
    commit({}, folder)
    Path(folder, "source.py").unlink()
    flags = (*QUICK, "--games", 2, "--cluster", cluster.address)
    builds = []
    for extra in ((), ("--rebuild",), ("--rebuild",)):
        run_inside(
            "match", "folder@HEAD", "random", *flags, *extra, env={"XDG_CACHE_HOME": "cache"}
        )
        builds.append(len(Path("builds").read_text()))
    assert 0 < builds[0] < builds[1] < builds[2]


def test_a_build_that_fails_on_a_worker_is_a_clear_error(cluster):
    folder = write_folder('[ -z "$WORKER" ] || { echo no compiler; exit 3; }')
    assert "WORKER" not in os.environ
    done = run_inside("match", folder, "random", *QUICK, "--cluster", cluster.address, status=1)
    assert "on the worker tcp://127.0.0.1:" in done.stderr
    assert "the build of built exited with status 3" in done.stderr
    assert "no compiler" in done.stderr


def test_a_bot_on_standard_input_plays_on_a_worker(cluster):
    bot = folder(documented("perl"))
    settings = (*QUICK, "--games", 2, "--out", "m.jsonl", "--cluster", cluster.address)
    match_inside(bot, "random", *settings)
    assert [game["faults"] for game in games_of("m.jsonl")] == [[], []]


def test_a_bot_that_never_starts_is_a_clear_error(cluster):
    bot = write_bot("broken.py", top="sys.exit('no weights')")
    done = run_inside("match", bot, "random", *QUICK, "--cluster", cluster.address, status=1)
    assert "error: broken exited with status 1 before it connected (on the worker" in done.stderr
    assert "| no weights" in done.stderr


def test_sprt_stops_at_a_verdict(cluster):
    summary = match_inside(
        "mason", "random", *QUICK, "--sprt", "0,100", "--cluster", cluster.address
    )
    assert summary["sprt"]["verdict"] == "H1"


def test_a_tournament_goes_on_without_bots_that_do_not_build_or_start_on_a_worker(cluster):
    Path("dead.py").write_text("syntax error")
    bots = (write_folder("exit 3"), "dead.py", "mason", "random")
    done = run_inside(
        "tournament", *bots, *QUICK, "--games", 2, "--cluster", cluster.address, status=1
    )
    assert "ended without built, dead" in done.stderr
    assert done.stdout.count("on the worker") == 2 and "\n2 games" in done.stdout


def test_a_partner_is_shipped_and_sits_as_it_does_locally(cluster):
    settings = ("random", "random", "--partner", write_bot("pal.py"), *QUICK, "--games", 8)
    for record, flags in (("local.jsonl", ()), ("m.jsonl", ("--cluster", cluster.address))):
        run_inside("match", *settings, "--seed", 1, "--shared-process", "--out", record, *flags)
    assert games_of("m.jsonl") == games_of("local.jsonl")
