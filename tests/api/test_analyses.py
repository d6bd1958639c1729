"""`referee.diff`, `referee.tune` and `referee.summary`."""

import asyncio
import json
import shlex
import sys
from pathlib import Path

import pytest

import referee
from spades_bots.mason import Mason
from spades_sdk import Bot, Rules
from tests.support import run_inside, write_bot

SHORT = {"games": 2, "seed": "1", "target": 100}
START = {"options": {"Bold": {"tricks": 7}}, "ranges": {"tricks": (1, 7)}}


class Bold(Bot):
    def bid(self, view):
        return view.nearest_bid(int(view.options.get("tricks", 3)))

    def play(self, view):
        return view.legal_cards[0]


def in_a_loop(function, *args, **keywords):
    async def cell():
        return function(*args, **keywords)

    return asyncio.run(cell())


def test_a_diff_of_classes_runs_in_a_loop_and_leaves_nothing_behind(capfd):
    result = in_a_loop(referee.diff, Bold, Mason, against=Mason, top=2, **SHORT)
    assert (capfd.readouterr(), list(Path().iterdir())) == (("", ""), [])
    assert (result.record, result.logs, result.against) == (None, None, "Mason-2")
    assert result.total.points_per_hand.value > 0
    assert [row["new"]["command"] for row in result.top] == [None, None]
    assert "Swings by kind" in repr(result) and "None" not in repr(result)


@pytest.mark.slow
@pytest.mark.inside("mason", "bot.py")
def test_a_diff_is_the_commands_and_its_ask_commands_run():
    result = referee.diff(Path(write_bot("bot.py")), "mason", out="a", **SHORT)
    flags = "--games", 2, "--seed", 1, "--target", 100, "--json"
    printed = json.loads(run_inside("diff", "bot.py", "mason", *flags).stdout)
    given = json.loads(json.dumps(result.to_dict()))
    assert given.keys() == printed.keys()
    same = printed.keys() - {"record", "logs", "seconds", "top"}
    assert {key: given[key] for key in same} == {key: printed[key] for key in same}
    old = result.top[0]["old"]
    python, flag, program, *words = shlex.split(old["command"])
    assert (python, flag, program) == (sys.executable, "-m", "referee")
    assert json.loads(run_inside(*words, "--json").stdout)["answer"]["choice"] == old["choice"]


@pytest.mark.slow
@pytest.mark.usefixtures("work_clock")
def test_a_class_is_tuned_in_a_loop_and_leaves_nothing_behind(capfd):
    result = in_a_loop(referee.tune, Bold, time=1500, seed=1, target=100, concurrency=1, **START)
    assert (capfd.readouterr(), list(Path().iterdir())) == (("", ""), [])
    assert (result.start, result.gained, result.record) == ({"tricks": 7}, True, None)
    assert result.options["tricks"] in (2, 3, 4) and result.elo.low > 0
    assert repr(result).endswith("The options found are better.")


@pytest.mark.slow
@pytest.mark.usefixtures("work_clock")
def test_a_tuning_under_house_rules_is_saved_and_read_back():
    rules = Rules(bidding="mirror", target=100)
    keywords = {"time": 1000, "seed": 1, "concurrency": 1, "rules": rules, "out": "t"}
    result = referee.tune(Bold, against=Bold, **keywords, **START)
    # Mirror forces every bid.
    assert (result.too_few, result.gained, result.options) == (None, False, {"tricks": 7})
    saved = referee.summary("t")
    assert repr(saved) == repr(result)
    assert saved.to_dict() == result.to_dict() | {"seconds": saved.seconds}
    assert json.loads(run_inside("stats", "t", "--json").stdout) == saved.to_dict()
    assert "on its own" in run_inside("stats", "t", "t", status=2).stderr
    Path("t").write_text(json.dumps(json.loads(Path("t").read_text()) | {"result": None}))
    with pytest.raises(referee.InputError, match="tuning without a result"):
        referee.summary("t")


def test_a_summary_is_the_result_that_was_saved_and_prints_nothing(capfd):
    match = referee.match(Bold, Mason, out="m", **SHORT)
    tournament = referee.tournament([Bold, Mason], out="t", **SHORT)
    for result in (match, tournament):
        saved = referee.summary(Path(result.record))
        assert (type(saved), saved.to_dict()) == (type(result), result.to_dict() | {"logs": {}})
    with Path("m").open("a") as file:
        file.write('{"game": 2, "pa')
    assert "torn" in referee.summary("m").warnings[0]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: referee.diff(Bold, Mason, hand_pairs=True), "diff has no setting 'hand_pairs'"),
        (lambda: referee.diff(Bold, Mason, agianst=Mason), "did you mean against"),
        (lambda: referee.diff(Bold, Mason, top=-1), "top must be a whole number"),
        (lambda: referee.tune(Bold, games=4, **START), "tune has no setting 'games'"),
        (lambda: referee.tune(Bold, time="soon", **START), "not a duration"),
        (lambda: referee.tune(Bold, write=True, **START), "no bot.toml to write"),
        (lambda: referee.tune(Bold), "a range and a start"),
        (lambda: referee.tune(Bold, ranges={"tricks": (1, 7)}), "a range and a start"),
        (lambda: referee.tune(Bold, **START | {"ranges": {"tricks": (7, 1)}}), "lower end first"),
        (lambda: referee.tune(Bold, **START | {"ranges": {"tricks": (1, 5)}}), "starts at '7'"),
        (lambda: referee.tune("mason", ranges={"a": (1, 7)}), "ranges is for a class"),
        (lambda: referee.summary("absent"), "cannot read"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(referee.InputError, match=message):
        call()
    assert not list(Path().iterdir())
