"""The package works when installed as users install it, away from the checkout."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from referee.bots.environment.installer import find_uv, pip_install
from referee.kits.files import LANGUAGES
from tests.support import ROOT, run_inside

# Git's variables would point the commands below at another repository, as they do in a hook.
UNWANTED = ("GIT_", "PYTHON")

pytestmark = pytest.mark.slow


def run(*command, env=None):
    env = {k: v for k, v in (env or os.environ).items() if not k.startswith(UNWANTED)}
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=env)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(venv, package):
    argv, variables = pip_install(venv, "--no-compile", package)
    run(*argv, env=variables)


@pytest.fixture
def repository(tmp_path):
    """A new repository that holds the working tree's files, committed or not."""
    folder = tmp_path / "repository"
    run("git", "init", folder)
    git = ("git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid")
    run(*git, "--work-tree", ROOT, "add", "--all")
    run(*git, "commit", "--no-gpg-sign", "--no-verify", "--message", "Snapshot")
    run(*git, "restore", ".")
    return folder


def files_in(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def test_a_referee_from_a_wheel_or_a_git_url_plays_and_verifies_a_match(repository, tmp_path):
    venv = tmp_path / "fresh é venv"
    python = venv / "bin/python"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    # This builds the wheel from the source archive, so it shows that both are complete.
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", repository)
    (wheel,) = Path("dist").glob("*.whl")
    install(venv, wheel)
    assert_it_plays(venv)
    assert_it_has_the_kits(venv / "bin/referee")

    # The dependencies stay. pip builds in isolation, so it shows that the build's own are named.
    run(find_uv(), "pip", "uninstall", "--python", python, "spades-referee")
    assert not [*venv.rglob("referee"), *venv.rglob("spades_*")]
    install(venv, f"git+{repository.as_uri()}")
    assert_it_plays(venv, "--shared-process")


def assert_it_plays(venv, *flags):
    python, referee = venv / "bin/python", venv / "bin/referee"
    for package in ("referee", "spades_sdk", "spades_bots"):
        location = run(python, "-c", f"import {package}; print({package}.__file__)")
        assert Path(location.strip()).is_relative_to(venv)
    summary = json.loads(run(referee, "match", "mason", "random", "--games", "2", "--json", *flags))
    assert summary["games"] == 2
    assert [team["name"] for team in summary["teams"]] == ["mason", "random"]
    assert not any(count for team in summary["teams"] for count in team["faults"].values())
    run(referee, "verify", summary["record"])


def assert_it_has_the_kits(referee):
    assert "service RefereeService" in run(referee, "proto")
    for language in LANGUAGES:
        run(referee, "new", f"installed/{language}", "--lang", language)
        run_inside("new", f"checkout/{language}", "--lang", language)
    assert files_in("installed") == files_in("checkout")
    run(referee, "match", "installed/python", "mason", "--games", "2", "--shared-process")
