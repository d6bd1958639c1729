"""The trained example and the docs' first bot in real matches, and what a project imports."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.support import ROOT, match_inside, run_inside, write_bot

pytestmark = pytest.mark.inside("random", "plain.py")


def python(*words, **keywords):
    env = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    return subprocess.run(
        [sys.executable, *words], capture_output=True, text=True, env=env, **keywords
    )


@pytest.mark.slow
def test_a_tiny_training_run_learns_to_beat_a_plain_bot():
    example = ROOT / "sample_bots/python/learner"
    shutil.copytree(example, "learner", ignore=shutil.ignore_patterns("*.npz"))
    assert "weights.npz is missing" in python("learner/bot.py").stderr
    done = python("learner/bot.py", "train", "--watch=12", "--rounds=2", "--games=2")
    assert "against mason: won" in done.stdout, done.stderr
    with np.load("learner/weights.npz") as weights:
        assert all(np.isfinite(weight).all() for weight in weights.values())
    flags = "--games", 8, "--seed", 1, "--strict", "--shared-process", "--no-clock"
    assert match_inside("learner", write_bot("plain.py"), *flags)["teams"][0]["wins"] >= 7


@pytest.mark.slow
def test_the_first_bot_in_the_docs_plays():
    page = (ROOT / "docs/guides/learning.md").read_text(encoding="utf-8")
    loop, bot = re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE)[:2]
    exec(loop, {})
    Path("mine.py").write_text(bot, encoding="utf-8")
    summary = match_inside(
        "mine.py",
        "random",
        "--games",
        2,
        "--rules",
        ROOT / "tests/matches/one-hand.toml",
        "--strict",
        "--shared-process",
    )
    assert summary["games"] == 2
    assert not any(summary["teams"][0]["faults"].values())


@pytest.mark.slow
def test_a_new_project_can_learn_but_its_starter_imports_none_of_it():
    run_inside("new", "mine")
    script = """
import sys, bot, spades_sdk.client
print(sorted({"numpy", "spades_sdk.learn"} & set(sys.modules)))
from spades_sdk import learn
print(sorted({"gymnasium", "pettingzoo", "referee"} & set(sys.modules)))
print(learn.VectorEnv(2).reset().masks.sum(), learn.__file__)
"""
    copy = Path("mine/spades_sdk/learn/__init__.py").resolve()
    assert python("-c", script, cwd="mine").stdout.splitlines() == ["[]", "[]", f"4 {copy}"]
