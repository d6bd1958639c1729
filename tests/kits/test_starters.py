"""Every kit, from `referee new` to a match."""

import functools
import json
import subprocess
import tomllib
from pathlib import Path
from unittest.mock import AsyncMock

import pytest

import referee as api
from referee.kits.files import starter_folder
from sample_bots.python.starter.bot import Starter
from tests.diff.first_starter import Starter as FirstStarter
from tests.kits.toolchains import (
    PROGRAMS,
    UNIT_TESTS,
    build_variables,
    built_project,
    each_grpc_language,
    each_language,
    each_of,
)
from tests.support import ROOT, games_of, match_inside, read_record, run_inside

pytestmark = pytest.mark.inside("mason", "random")

PYTHON_STARTER = f"mybot={ROOT / 'sample_bots/python/starter'}"
OPTIONS = ("--option", "mybot.boldness=0.3", "--option", "mybot.max_nil_risk=12")
FLAGS = (
    "--shared-process",
    "--tables",
    12,
    "--move-time",
    60,
    "--startup-time",
    200,
    "--seed",
    "kits",
)


@pytest.fixture
def rebuilt_project(language, tmp_path_factory, monkeypatch):
    return built_project(language, tmp_path_factory, monkeypatch).root


@pytest.fixture
def project(rebuilt_project, monkeypatch):
    """Commands do not build it again: Maven and tsc take seconds to find nothing changed."""
    monkeypatch.setattr("referee.bots.build.run_build", AsyncMock())
    return rebuilt_project


@functools.cache
def played(bot):
    done = run_inside("match", bot, "mason", "--games", 12, *OPTIONS, *FLAGS, "--json")
    record = json.loads(done.stdout)["record"]
    return games_of(record), [game["notes"] for game in read_record(record)[1]]


@each_language
def test_it_plays_the_same_games_with_the_same_notes_as_python(project):
    games, notes = played(project)
    assert (games, notes) == played(PYTHON_STARTER)
    assert not any(game["faults"] for game in games)
    bids = [
        hand["bids"][seat]
        for game in games
        for hand in game["hands"]
        for seat, name in game["seats"].items()
        if name == "mybot"
    ]
    assert "nil" in bids


@functools.cache
def played_under(rules, bot):
    Path("house.toml").write_text(f"max_hands = 4\n{rules}")
    words = ("--games", 6, "--rules", "house.toml", *OPTIONS, *FLAGS)
    return games_of(match_inside(bot, "random", *words)["record"])


@each_language
@pytest.mark.parametrize(
    "rules",
    [
        'bidding = "mirror"',
        'bidding = "whiz"',
        'bidding = "suicide"',
        "min_team_bid = 7\nten_for_200 = true\ncap_team_bid = true",
    ],
    ids=["mirror", "whiz", "suicide", "min_team_bid"],
)
def test_it_plays_a_house_rule_as_python_does(project, rules):
    games = played_under(rules, project)
    assert games == played_under(rules, PYTHON_STARTER)
    assert not any(game["faults"] for game in games)


@each_of(["python"])
def test_it_beats_random(project):
    """And so does every other kit, since they play the same games."""
    done = run_inside("match", project, "random", "--games", 12, *FLAGS)
    assert "mybot is better than random" in done.stdout


@each_language
@pytest.mark.usefixtures("cold_starts")
def test_it_passes_the_check(rebuilt_project):
    done = run_inside("check", rebuilt_project, "--move-time", 10, "--startup-time", 200)
    assert "deterministic" in done.stdout


@each_grpc_language
def test_an_exception_is_reported_with_its_trace(project):
    summary = match_inside(
        project, "random", "--games", 2, "--option", "mybot.boldness=very", *FLAGS
    )
    for game in read_record(summary["record"])[1]:
        (fault,) = game["faults"]
        assert (fault["kind"], fault["detail"][:7]) == ("crash", "raised ")
        assert "bid" in fault["trace"].lower()


@each_language
def test_its_unit_test_passes(project, language):
    command, env = UNIT_TESTS[language], build_variables(language)
    done = subprocess.run(command, cwd=project, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@each_of(["cpp"])
def test_an_exception_in_cpp_ends_the_program_with_its_message(project):
    done = run_inside("check", project, "--option", "mybot.boldness=very", status=1)
    assert "boldness must be a number: very" in done.stdout + done.stderr


def test_the_strategy_beats_the_first_starter():
    result = api.match(Starter, FirstStarter, games=20, seed="kits")
    assert result.elo.low > 0


@pytest.mark.parametrize("language", PROGRAMS)
def test_every_starter_has_the_same_options_and_can_tune_them(language):
    ours, pythons = (
        tomllib.loads((ROOT / starter_folder(name) / "bot.toml").read_text())
        for name in (language, "python")
    )
    assert (ours["options"], ours["tune"]) == (pythons["options"], pythons["tune"])
    assert ours["tune"].keys() == ours["options"].keys()
