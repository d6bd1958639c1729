"""Faults, hangs, interrupts and bad input."""

import json
import signal
import subprocess
from pathlib import Path

import psutil
import pytest

from referee import RefereeError
from spades_bots.mason import Mason
from tests.diff.diffing import Plain, diff_of, run_ask, screen_of, write_mason
from tests.support import REFEREE, read_record, run_inside, wait_until, write_bot


class Brittle(Plain):
    """Cannot play after any bid but 3."""

    def play(self, view):
        return view.legal_cards[0] if view.bids[view.seat] == 3 else 1 / 0


@pytest.mark.slow
def test_faults_by_the_new_bot_are_counted_and_never_scored():
    body = """
    def bid(self, view):
        if view.hand_number == 0:
            return 14 if view.seat < 2 else os._exit(3)
        return 3
    """
    summary = diff_of(Plain, write_bot("new.py", body), games=2)
    assert summary["faults"] == [
        {"bot": "new", "stage": "position", "kind": "crash", "count": 2},
        {"bot": "new", "stage": "position", "kind": "illegal", "count": 2},
    ]
    assert summary["differences"] == summary["total"]["points"] == 0
    assert "faulted 4 times" in summary["conclusion"]
    asked = run_ask(summary["first_faults"][0]["command"], status=1)
    assert asked["answer"]["fault"]["detail"] == summary["first_faults"][0]["detail"]


def test_a_fault_in_the_second_reading_is_counted_and_costs_no_swing():
    class New(Plain):
        def bid(self, view):
            return 4

    summary = diff_of(Brittle, New, games=2)
    count = 2 * summary["hands"]
    assert summary["faults"] == [
        {"bot": "Brittle", "stage": "branch", "kind": "crash", "count": count}
    ]
    assert (summary["differences"], summary["unscored"]) == (count, 0)


def test_a_new_bot_that_fails_only_after_its_own_bid_is_named_in_the_closing_sentence():
    class New(Brittle):
        def bid(self, view):
            return 4

    summary = diff_of(Plain, New, games=2)
    count = 2 * summary["hands"]
    fault = {"bot": "New", "stage": "takeover", "kind": "crash", "count": count}
    assert (summary["takeover"]["faults"], summary["takeover"]["unscored"]) == ([fault], count)
    assert f"left none with a swing. It faulted {count} times" in summary["conclusion"]


def test_a_forfeited_hand_is_left_out():
    class Old(Plain):
        def bid(self, view):
            return 14 if view.hand_number else 3

    screen = screen_of(diff_of(Old, Plain, target=500, games=2, out="d.jsonl"))
    assert "2 games, 2 hands, 56 positions, 0 differences" in screen
    assert "Old: 2 illegal faults that forfeited a game" in screen
    run_inside("verify", "d.jsonl")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("def bid(self, view): time.sleep(600)", "new ran out of time 5 times"),
        ("def play(self, view): return 1 / 0", "new is broken"),
    ],
)
def test_a_new_bot_that_hangs_or_always_fails_stops_the_diff(body, reason, capsys):
    with pytest.raises(RefereeError, match=reason) as raised:
        diff_of(Mason, write_bot("new.py", body), move_time=0.5)
    assert raised.value.exit_status == 1
    assert "A fault at a recorded position" in capsys.readouterr().err


@pytest.mark.slow
def test_an_interrupt_reports_the_pairs_so_far_and_leaves_no_bot():
    new = write_mason("new.py", "def bid(self, view): return 3")
    flags = "--games", "1000000", "--target", "50", "--out", "d.jsonl", "--json"
    command = [*REFEREE, "diff", "mason", new, *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            record = Path("d.jsonl")
            wait_until(lambda: record.exists() and record.read_bytes().count(b"\n") > 2)
            bots = psutil.Process(process.pid).children(recursive=True)
            process.send_signal(signal.SIGINT)
            out, err = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 130
    assert err.decode().splitlines()[-1].startswith("Interrupted. d.jsonl keeps")
    assert b"Traceback" not in err and b"never" not in err
    games = [game["game"] for game in read_record(record)[1]]
    assert games == list(range(json.loads(out)["games"]))
    wait_until(lambda: not any(_is_alive(bot) for bot in bots))


def _is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.slow
@pytest.mark.inside("mason")
def test_bad_input_is_refused_and_nothing_is_lost():
    Path("kept.jsonl").write_text("mine")
    for args, problem in (
        (("mason", "mason", "--out", "kept.jsonl"), "never overwritten"),
        (("mason", "manual"), "starts its bots itself"),
        (("mason", "mason", "--option", "new.a=1"), "no bot is named 'new'"),
    ):
        assert problem in run_inside("diff", *args, status=2).stderr
    assert Path("kept.jsonl").read_text() == "mine"
    Path("empty.py").touch()
    done = run_inside("diff", "mason", "empty.py", "--out", "d.jsonl", status=1)
    assert "before it connected" in done.stderr and not Path("d.jsonl").exists()
