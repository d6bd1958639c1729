"""A seat for a bot that its author starts, live logs and the trace."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.matches import live
from tests.support import read_record, run_inside, wait_until, write_bot

SHORT = (*live.ONE_HAND, "--shared-process", "--games", 2, "--out", "m.jsonl")


def invitations():
    return re.findall(r"SPADES_ADDRESS=(\S+) SPADES_TOKEN=(\S+)", live.messages())


def start_by_hand(bot, address, token):
    env = {**os.environ, "SPADES_ADDRESS": address, "SPADES_TOKEN": token}
    return subprocess.run([sys.executable, bot], env=env, timeout=120).returncode


@pytest.mark.slow
def test_a_manual_seat_is_off_the_clock_and_can_be_taken_again_after_a_crash():
    body = """
        def bid(self, view):
            assert view.time_left == float("inf")
            if not Path("crashed").exists():
                Path("crashed").touch()
                os._exit(3)
            return 3
    """
    bot = write_bot("x.py", body)
    with live.running("mine=manual", "mason", *SHORT, "--move-time", 600, "--json") as process:
        (seat,) = wait_until(invitations)
        assert start_by_hand(bot, *seat) == 3
        wait_until(lambda: invitations() == [seat, seat])
        assert start_by_hand(bot, *seat) == 0
        assert process.wait(60) == 0
    summary = json.loads(Path("stdout").read_text())
    assert (summary["games"], sum(summary["teams"][0]["faults"].values())) == (2, 1)
    run_inside("verify", "m.jsonl")


@pytest.mark.slow
def test_a_manual_seat_takes_its_address_and_token_from_the_environment(monkeypatch):
    monkeypatch.setenv("SPADES_ADDRESS", "unix:seat.sock")
    monkeypatch.setenv("SPADES_TOKEN", "mine")
    with live.running("manual", "mason", *SHORT, "--no-clock") as process:
        assert wait_until(invitations) == [("unix:seat.sock", "mine")]
        assert start_by_hand(write_bot("x.py"), "unix:seat.sock", "mine") == 0
        assert process.wait(60) == 0


def test_a_manual_seat_listens_on_loopback_only():
    done = run_inside(
        "match", "manual", "mason", env={"SPADES_ADDRESS": "tls://127.0.0.2:0"}, status=2
    )
    assert "listens only on 127.0.0.1:PORT" in done.stderr


def test_logs_are_shown_live_in_whole_lines_and_as_text():
    top = r"print('half', end=''); time.sleep(0.1); print(' a \x1b[2J line'); print('end', end='')"
    done = run_inside("match", write_bot("x.py", top=top), "mason", *SHORT, "--show-logs")
    assert "[x] half a \\x1b[2J line\n" in done.stderr
    assert "\n[x] end\n" in done.stderr


def test_the_trace_shows_every_decision_and_answer_but_no_token():
    done = run_inside("match", write_bot("x.py"), "random", *SHORT, "--trace", "--no-clock")
    first_card = read_record("m.jsonl")[1][0]["hands"][0]["plays"][:2]
    assert done.stderr.count("<-   decision {") == done.stderr.count("->   answer {") == 2 * 56
    assert re.search(rf"x ->   answer {{ id: \d+ card: {first_card} }}", done.stderr)
    assert "x -> hello { protocol_version: 1 max_batch: 1024 }" in done.stderr
