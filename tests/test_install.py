"""The package works when installed as users install it, away from the checkout."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from referee.kits.files import LANGUAGES
from tests.support import REFEREE, ROOT

# Git's variables would point the commands below at another repository, as they do in a hook.
CLEAN_ENV = {k: v for k, v in os.environ.items() if not k.startswith(("GIT_", "PYTHON"))}


def run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=CLEAN_ENV)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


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


def wheel(repository):
    # This builds the wheel from the source archive, so it shows that both are complete.
    run(sys.executable, "-m", "build", "--outdir", "dist", repository)
    (path,) = Path("dist").glob("*.whl")
    return path


def git_url(repository):
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_referee_plays_and_verifies_a_match(source, repository, tmp_path):
    venv = tmp_path / "fresh é venv"
    python, referee = venv / "bin/python", venv / "bin/referee"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    pip = (sys.executable, "-m", "pip", "--python", python)
    run(*pip, "install", "--no-compile", source(repository))

    for package in ("referee", "spades_sdk", "spades_bots"):
        location = run(python, "-c", f"import {package}; print({package}.__file__)")
        assert Path(location.strip()).is_relative_to(venv)
    summary = json.loads(run(referee, "match", "mason", "random", "--games", "2", "--json"))
    assert summary["games"] == 2
    assert [team["name"] for team in summary["teams"]] == ["mason", "random"]
    assert not any(count for team in summary["teams"] for count in team["faults"].values())
    run(referee, "verify", summary["record"])
    if source is wheel:
        assert_it_has_the_kits(referee)


def assert_it_has_the_kits(referee):
    assert "service RefereeService" in run(referee, "proto")
    for language in LANGUAGES:
        run(referee, "new", f"installed/{language}", "--lang", language)
        run(*REFEREE, "new", f"checkout/{language}", "--lang", language)
    assert files_in("installed") == files_in("checkout")
    run(referee, "match", "installed/python", "mason", "--games", "2", "--shared-process")
