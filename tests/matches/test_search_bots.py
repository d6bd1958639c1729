"""What the referee does for bots that use the search library."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import spades_bots
import spades_sdk
from referee.bots.naming import resolve_bots
from referee.seats import launch
from tests.support import read_record, run_inside, write_bot

ONE_HAND = ("--games", 2, "--rules", Path(__file__).with_name("one-hand.toml"), "--shared-process")
COMPILES = "from spades_sdk.launch import COMPILED, COMPILING\nprint(COMPILING)\n"


@pytest.mark.inside("random")
@pytest.mark.usefixtures("idle_clock")
def test_compiling_does_not_count_as_starting_and_is_announced_once():
    again = "print(COMPILED)\nprint(COMPILING)\ntime.sleep(5)\nprint(COMPILED)"
    bot = write_bot("mine.py", top=COMPILES + again)
    done = run_inside("match", bot, "random", *ONE_HAND, "--startup-time", 4.9)
    assert done.stderr.count("Compiling the search library, which happens only once") == 1


@pytest.mark.inside("random")
@pytest.mark.parametrize(("ending", "limit"), [("print(COMPILED)", 900), ("", 0.3)])
@pytest.mark.usefixtures("idle_clock")
def test_the_grace_ends_with_the_compiling_or_at_the_build_limit(ending, limit, monkeypatch):
    monkeypatch.setattr(launch, "BUILD_SECONDS", limit)
    bot = write_bot("mine.py", top=f"{COMPILES}{ending}\ntime.sleep(900)")
    done = run_inside("match", bot, "random", *ONE_HAND, "--startup-time", 1, status=1)
    assert "did not connect within" in done.stderr


@pytest.mark.slow
@pytest.mark.inside("random")
def test_ace_and_a_new_projects_search_bot_play_and_the_cache_is_not_their_data():
    run_inside("new", "mine")
    write_bot("mine/bot.py", top="from spades_sdk import search")
    run_inside("match", "ace", "mine", *ONE_HAND, "--no-clock", "--out", "m.jsonl")
    header, games = read_record("m.jsonl")
    assert [len(game["estimates"]) for game in games] == [28, 28]
    assert ".nb" not in Path("m.jsonl").read_text()
    assert header["bots"][0]["hash"] == resolve_bots(["ace"])[0].hash


@pytest.mark.parametrize(
    "file", ["spades_bots/ace.npz", "spades_sdk/search/model.npz", "spades_sdk/search/default.py"]
)
def test_the_hash_of_ace_covers_what_decides_his_moves(file, monkeypatch):
    before = resolve_bots(["ace"])[0].hash
    for package in (spades_bots, spades_sdk):
        copy = shutil.copytree(Path(package.__file__).parent, Path(package.__name__).absolute())
        monkeypatch.setattr(package, "__file__", str(copy / "__init__.py"))
        monkeypatch.setattr(package.__spec__, "origin", package.__file__)
    assert resolve_bots(["ace"])[0].hash == before
    Path(file).write_bytes(Path(file).read_bytes() + b"\n")
    assert resolve_bots(["ace"])[0].hash != before


@pytest.mark.inside("random")
def test_without_numba_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    bot = write_bot("mine.py", top="sys.modules['numba'] = None\nfrom spades_sdk import search")
    for name, status, words in (("ace", 2, "ace needs Numba"), (bot, 1, "ask the host")):
        said = " ".join(
            run_inside("match", name, "random", *ONE_HAND, status=status).stderr.split()
        )
        assert words in said and "pip install 'spades-referee[search]'" in said


def test_naming_ace_imports_no_numba():
    code = "import sys, referee.cli.match, referee.sandbox.building, spades_bots.charlie\n"
    code += "from referee.bots.naming import resolve_bots\nresolve_bots(['ace'])\n"
    assert (
        subprocess.run([sys.executable, "-c", f"{code}exit('numba' in sys.modules)"]).returncode
        == 0
    )
