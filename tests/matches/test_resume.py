"""`referee match --resume`."""

import json
import shutil
from contextlib import chdir
from pathlib import Path

import pytest

from tests.matches.live import QUICK, SIGN_IN, signed_in
from tests.support import games_of, match_inside, read_record, run_inside, write_bot

pytestmark = [pytest.mark.xdist_group("resume"), pytest.mark.inside("mason", "random")]

BOTS = ("tuned.py", "random")
FLAGS = (*QUICK, "--games", 8, "--seed", "s", "--option", "tuned.bid=1", "--option", "tuned.bid=5")


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("played")
    write_bot(folder / "tuned.py", "def bid(self, view): return int(view.options['bid'])", SIGN_IN)
    with chdir(folder):
        match_inside(*BOTS, *FLAGS, "--out", "whole")
    return folder


@pytest.fixture
def whole(played):
    for name in ("tuned.py", "whole"):
        shutil.copy(played / name, name)
    return games_of("whole")


def write_part(numbers, ending="", **changes):
    """Write `m`, with some of the games of `whole`."""
    header, games = read_record("whole")
    lines = [{**header, **changes}, *(games[number] for number in numbers)]
    Path("m").write_text("".join(json.dumps(line) + "\n" for line in lines) + ending)


@pytest.mark.parametrize("numbers", [(), (6, 0, 3), range(7)])
@pytest.mark.slow
def test_it_plays_the_missing_games_with_the_recorded_settings(whole, numbers):
    write_part(numbers)
    before = Path("m").read_bytes()
    assert match_inside(*BOTS, "--resume", "m")["games"] == 8
    assert games_of("m") == whole
    assert Path("m").read_bytes().startswith(before)


def test_it_drops_a_torn_last_line_and_accepts_the_first_flags_again(whole):
    write_part([0, 1], ending='{"game":2,"pair":1,"se')
    assert "torn" in run_inside("match", *BOTS, *FLAGS, "--out", "m", "--resume", "m").stderr
    assert games_of("m") == whole


def test_a_finished_record_is_summed_up_and_left_alone(whole):
    before = Path("whole").read_bytes()
    assert match_inside(*BOTS, "--resume", "whole")["games"] == 8
    assert Path("whole").read_bytes() == before
    assert signed_in() == []


@pytest.mark.parametrize(
    "change",
    [
        "--seed other",
        "--games 4",
        "--target 100",
        "--no-duplicate",
        "--move-time 2s",
        "--option tuned.bid=1",
        "--out other",
    ],
)
def test_it_refuses_a_changed_flag_and_touches_nothing(whole, change):
    write_part([0], ending='{"ga')
    before = Path("m").read_bytes()
    done = run_inside("match", *BOTS, "--resume", "m", *change.split(), status=2)
    assert change.split()[0] in done.stderr
    assert Path("m").read_bytes() == before


def test_it_refuses_swapped_or_changed_bots(whole):
    write_part([0])
    assert "same order" in run_inside("match", *BOTS[::-1], "--resume", "m", status=2).stderr
    write_bot("tuned.py")
    assert "tuned has changed" in run_inside("match", *BOTS, "--resume", "m", status=2).stderr


@pytest.mark.slow
def test_it_never_runs_a_recorded_command(whole):
    bots = [{**bot, "command": ["touch", "ran"]} for bot in read_record("whole")[0]["bots"]]
    write_part([0], bots=bots)
    match_inside(*BOTS, "--resume", "m")
    assert games_of("m") == whole
    assert not Path("ran").exists()


@pytest.mark.slow
def test_the_startup_time_comes_from_the_record_unless_it_is_given(whole):
    write_part([0], startup_time=0.001)
    assert "within 1 ms" in run_inside("match", *BOTS, "--resume", "m", status=1).stderr
    match_inside(*BOTS, "--resume", "m", "--startup-time", 60)
    assert games_of("m") == whole


@pytest.mark.slow
def test_strict_comes_from_the_record_unless_it_is_given():
    bots = (write_bot("greedy.py", "def bid(self, view): return 14"), "random")
    run_inside("match", *bots, *QUICK, "--games", 4, "--strict", "--out", "whole", status=1)
    write_part([])
    assert "stopped by --strict" in run_inside("match", *bots, "--resume", "m", status=1).stderr
    assert "--no-strict" in run_inside("match", *bots, "--resume", "m", status=1).stderr
    assert match_inside(*bots, "--resume", "m", "--no-strict")["teams"][0]["faults"]["illegal"] == 4
