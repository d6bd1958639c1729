"""The real command, on a bot whose best options are plain."""

import json
import re
import signal
import subprocess
from pathlib import Path

import pytest

from referee.analysis.tune.run import Tuning
from referee.errors import InputError
from referee.matches.settings import Settings
from referee.seats.listener import Listener
from tests.clocks import command_on
from tests.cluster.dask_cluster import Cluster
from tests.support import ROOT, commit, git, run_inside, wait_until, write_bot

MANIFEST = """name = "mybot"
run = "python bot.py"
[options]
boldness = 2.0  # far too high
[tune]
boldness = [0.0, 2.0]
"""
BOLD = """
def bid(self, view):
    boldness = float(view.options["boldness"])
    assert boldness > 0.3, "too timid"
    return round(3 * boldness)
"""
QUICK = ("--target", 100, "--seed", 1, "--shared-process", "--no-clock")
TUNE = [*command_on("work_clock"), "tune", "mybot"]


def tune(*flags):
    return subprocess.check_output([*TUNE, *map(str, flags)], text=True)


def write_folder(body=BOLD, manifest=MANIFEST):
    Path("mybot").mkdir()
    Path("mybot/bot.toml").write_text(manifest)
    write_bot("mybot/bot.py", body)


@pytest.mark.slow
def test_an_interrupted_tuning_goes_on_and_writes_what_it_gained(monkeypatch):
    write_folder()
    flags = [*map(str, QUICK), "--time", "1500", "--write", "--json"]
    command = [*TUNE, *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        (file,) = wait_until(lambda: list(Path().glob("records/[0-9]*")))
        wait_until(lambda: '"gains"' in file.read_text())
        process.send_signal(signal.SIGINT)
        assert f"mybot --resume {file} --write --json" in process.communicate()[1]
    assert process.returncode == 130
    before = json.loads(file.read_text())

    monkeypatch.setenv("INSIDE", "bot.py")
    result = json.loads(tune("--resume", file, "--write", "--json"))
    assert result["seconds"] <= 1500
    best = result["options"]["boldness"]
    assert 0.3 < best < 1.5
    assert result["elo"]["low"] > 0
    assert result["mattered"] == ["boldness"]
    assert result["failures"]
    for failure in result["failures"]:
        assert failure["options"]["boldness"] <= 0.3
        assert "too timid" in failure["reason"]
    assert Path("mybot/bot.toml").read_text() == MANIFEST.replace("= 2.0", f"= {best}")
    after = json.loads(file.read_text())
    assert after["rounds"][0] == before["rounds"][0]
    assert after["draws"] > before["draws"]
    assert list(Path("records").iterdir()) == [file]
    assert "has changed" in run_inside("tune", "mybot", "--resume", file, status=2).stderr


@pytest.mark.slow
def test_an_idle_option_gains_nothing_on_a_cluster_against_two_bots(tmp_path_factory):
    write_folder("pass")
    git("init", "-q")
    commit({})
    against = ("--against", "random", "--against", "mybot@HEAD")
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.add_workers("a", "b")
        flags = ("--cluster", cluster.address, "--time", "600", "--write")
        output = tune(*QUICK, *against, *flags)
    assert re.search(r"boldness +2.0 +2.0 +none seen", output)
    assert "Nothing was gained" in output
    assert Path("mybot/bot.toml").read_text() == MANIFEST


@pytest.mark.slow
def test_a_short_tuning_says_too_few_and_only_a_longer_time_takes_it_further(monkeypatch):
    write_folder(BOLD.replace("0.3", "-1"))
    monkeypatch.setenv("INSIDE", "bot.py")
    output = tune(*QUICK, "--time", 300, "--write", "--out", "t.json")
    assert "Too few trials to say" in output and "mattered" not in output
    longer = json.loads(tune("--resume", "t.json", "--time", 1000, "--write", "--json"))
    assert (longer["too_few"], longer["elo"]["value"], longer["gained"]) == ("games", None, False)
    assert Path("mybot/bot.toml").read_text() == MANIFEST
    saved = Path("t.json").read_text()
    again = run_inside("tune", "mybot", "--resume", "t.json").stdout
    assert f"Too few games to say if these are better: the test finished {longer['games']}" in again
    assert Path("t.json").read_text() == saved


@pytest.mark.slow
def test_a_bot_that_fails_from_the_start_is_an_error_and_leaves_no_file():
    write_folder("def bid(self, view): return 1 // 0")
    done = run_inside("tune", "mybot", *QUICK, "--out", "t.json", status=1)
    assert "mybot keeps failing" in done.stderr
    assert not Path("t.json").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("boldness = [", "boldnes = [", "not under .options.; did you mean boldness"),
        ("[0.0, 2.0]", "[2.0, 0.0]", "lower end first"),
        ("[0.0, 2.0]", "[0.0, inf]", "must be two numbers"),
        ("[0.0, 2.0]", "[nan, 1]", "must be two numbers"),
        ("[0.0, 2.0]", "[false, true]", "must be two numbers"),
        ("[0.0, 2.0]", "2.0", "must be two numbers"),
        ("[0.0, 2.0]", "[0.0, 1.0]", "starts at '2.0', which is no number in"),
        ("= 2.0", '= "high"', "needs a number"),
        ("boldness = [0.0, 2.0]", "", "nothing to tune"),
    ],
)
def test_a_bad_range_is_one_line(old, new, message):
    write_folder(manifest=MANIFEST.replace(old, new))
    with pytest.raises(InputError, match=message) as caught:
        Tuning("mybot", [], None, False, Settings(), Listener())
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("text", ["", "[]", '{"format": "spades-record"}'])
def test_another_file_is_not_resumed(text):
    write_folder()
    Path("other").write_text(text)
    with pytest.raises(InputError, match="not a tuning's file"):
        Tuning("mybot", [], None, False, Settings(resume=Path("other")), Listener())


@pytest.mark.slow
@pytest.mark.inside("mason")
def test_the_optuna_example_runs():
    write_folder(BOLD.replace("0.3", "-1"))
    page = (ROOT / "docs/guides/tuning.md").read_text(encoding="utf-8")
    (code,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    shorter = code.replace("games=200", "games=2, rules=ONE_HAND, shared_process=True")
    names = {"ONE_HAND": ROOT / "tests/matches/one-hand.toml"}
    exec(shorter.replace("n_trials=30", "n_trials=2"), names)
    assert [0 <= trial.value <= 1 for trial in names["study"].trials] == [True, True]
