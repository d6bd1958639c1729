"""Signals and full disks: nothing finished is lost, nothing else is scored, no bot is left."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.matches.live import (
    QUICK,
    SIGN_IN,
    assert_no_bot_is_left,
    disk_of,
    games_in,
    messages,
    printed_command,
    run_in_shell,
    running,
    signed_in,
    stop,
    write_stalling_bot,
)
from tests.support import (
    REFEREE,
    games_of,
    match_inside,
    referee,
    run_inside,
    wait_until,
    write_bot,
)

pytestmark = [pytest.mark.slow, pytest.mark.inside("mason", "random")]

TEN_GAMES = (*QUICK, "--games", 10, "--seed", "s", "--tables", 1)
SCRIPT = [str(Path(sys.executable).with_name("referee"))]
HAS_A_CHILD = """
child = subprocess.Popen(["sleep", "300"], start_new_session=True)
Path(f"pids/{child.pid}").touch()
"""


def test_ctrl_c_while_a_bot_hangs_keeps_the_finished_games_and_says_how_to_go_on(monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    args = (write_stalling_bot("l'été bot.py"), "random", *TEN_GAMES)
    with running(*args, "--out", "my match.jsonl", "--json", program=SCRIPT) as process:
        wait_until(Path("stalled").exists)
        assert stop(process) == 130
    assert_no_bot_is_left()
    kept = games_of("my match.jsonl")
    assert json.loads(Path("stdout").read_text())["games"] == len(kept) == 4
    Path("stall").unlink()
    assert json.loads(run_in_shell(printed_command(messages())).stdout)["games"] == 10
    match_inside(*args, "--out", "unbroken")
    assert games_of("my match.jsonl") == games_of("unbroken")


def test_the_summary_of_an_interrupted_match_stops_at_the_first_gap():
    bots = (write_stalling_bot(), "random")
    Path("stall").unlink()
    match_inside(*bots, *TEN_GAMES, "--out", "m")
    lines = Path("m").read_text().splitlines(keepends=True)
    Path("m").write_text(lines[0] + lines[-1])
    Path("stall").touch()
    with running(*bots, "--resume", "m", "--tables", 1, "--json") as process:
        wait_until(Path("stalled").exists)
        assert stop(process) == 130
    assert json.loads(Path("stdout").read_text())["games"] == 4
    assert "stops at game 4" in messages()
    assert "5 finished games" in messages()


def test_ctrl_c_before_a_bot_has_connected():
    Path("stall").touch()
    write_bot("-late.py", top=SIGN_IN + "while Path('stall').exists(): time.sleep(0.05)")
    with running(*TEN_GAMES, "--out", "m", "--", "-late.py", "random") as process:
        wait_until(signed_in)
        assert stop(process) == 130
    assert_no_bot_is_left()
    assert games_of("m") == []
    Path("stall").unlink()
    run_in_shell(printed_command(messages()))
    assert games_in("m") == 10


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_a_build(number):
    Path("bot").mkdir()
    Path("pids").mkdir()
    Path("bot/bot.toml").write_text(
        'name = "b"\nrun = "true"\nbuild = "sh -c \'touch ../pids/$$; exec sleep 300\'"\n'
    )
    with running("bot", "random") as process:
        wait_until(signed_in)
        assert stop(process, number) == 128 + number
    assert_no_bot_is_left()
    assert "--resume" in printed_command(messages())


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_a_killed_referee_leaves_its_games_and_no_process(number, status):
    with running(
        write_stalling_bot(top=HAS_A_CHILD), "random", *TEN_GAMES, "--out", "m"
    ) as process:
        wait_until(Path("stalled").exists)
        assert stop(process, number) == status
    assert len(signed_in()) == 2
    assert_no_bot_is_left()
    assert [game["faults"] for game in games_of("m")] == [[]] * 4


@pytest.mark.parametrize("flags", [(), ("--json",)])
def test_ctrl_c_that_also_ends_the_reader_of_a_pipe(flags):
    args = (write_stalling_bot(), "random", *TEN_GAMES, *flags)
    with running(*args, stdout=subprocess.PIPE) as process:
        wait_until(Path("stalled").exists)
        process.stdout.close()
        assert stop(process) == 130
    assert "--resume" in printed_command(messages())


def test_a_record_that_is_being_written_cannot_be_resumed():
    bots = (write_stalling_bot(), "random")
    with running(*bots, *TEN_GAMES, "--out", "m"):
        wait_until(Path("stalled").exists)
        assert "another referee" in run_inside("match", *bots, "--resume", "m", status=2).stderr


def test_a_full_disk_is_an_error_and_the_match_can_go_on():
    args = ("match", "mason", "random", *TEN_GAMES, "--out", "m")
    done = referee(*args, status=1, preexec_fn=disk_of(5000))
    assert "cannot write m" in done.stderr
    assert "full" in done.stderr
    assert done.stdout == ""
    assert 0 < len(games_of("m")) < 10
    run_in_shell(printed_command(done.stderr))
    assert [game["faults"] for game in games_of("m")] == [[]] * 10


@pytest.mark.parametrize("size", [10, 1000])
def test_a_disk_too_full_for_one_game_leaves_no_record_in_the_way(size):
    args = ("match", "mason", "random", *TEN_GAMES, "--out", "m")
    assert "full" in referee(*args, status=1, preexec_fn=disk_of(size)).stderr
    assert not Path("m").exists()


def test_a_summary_that_does_not_fit_on_the_disk_is_an_error():
    Path("summary").write_bytes(b"." * 50_000)
    with Path("summary").open("a") as full:
        done = subprocess.run(
            [*REFEREE, "match", "mason", "random", *map(str, TEN_GAMES), "--out", "m", "--json"],
            stdout=full,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=disk_of(50_000),
        )
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith("error: cannot print the summary")
    assert games_in("m") == 10
