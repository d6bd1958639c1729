"""Every kit, from `referee new` to a match."""

import functools
import subprocess

import pytest

from tests.kits.toolchains import UNIT_TESTS, built_project, each_language
from tests.support import ROOT, games_of, match, read_record, referee

pytestmark = each_language
PYTHON_STARTER = f"mybot={ROOT / 'sample_bots/python/starter'}"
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
def project(language, tmp_path_factory):
    return built_project(language, tmp_path_factory).root


@functools.cache
def played(bot):
    summary = match(bot, "mason", "--games", 12, "--option", "mybot.boldness=1", *FLAGS)
    games = read_record(summary["record"])[1]
    return games_of(summary["record"]), [game["notes"] for game in games]


def test_it_plays_the_same_games_and_writes_the_same_notes_as_python(project):
    games, notes = played(project)
    assert (games, notes) == played(PYTHON_STARTER)
    assert not any(game["faults"] for game in games)
    assert any("blind_nil" in hand["bids"].values() for game in games for hand in game["hands"])


def test_it_beats_random_and_is_not_built_again(project):
    done = referee("match", project, "random", "--games", 12, *FLAGS)
    assert "mybot is better than random" in done.stdout
    assert "Building" not in done.stderr


def test_it_passes_the_check(project):
    done = referee("check", project, "--move-time", 10, "--startup-time", 200)
    assert "deterministic" in done.stdout


def test_an_exception_is_reported_with_its_trace(project):
    summary = match(project, "random", "--games", 2, "--option", "mybot.boldness=very", *FLAGS)
    for game in read_record(summary["record"])[1]:
        (fault,) = game["faults"]
        assert (fault["kind"], fault["detail"][:7]) == ("crash", "raised ")
        assert "bid" in fault["trace"].lower()


def test_its_unit_test_passes(project, language):
    done = subprocess.run(UNIT_TESTS[language], cwd=project, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
