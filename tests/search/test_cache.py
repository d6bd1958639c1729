"""A policy is compiled once, wherever its bot is copied, and again after any edit."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from spades_sdk.search import compiling

BOT = """
import numpy as np, helper
from spades_sdk import search
TABLE = np.load("table.npy")
@search.policy
def mine(turn):
    return helper.number() + TABLE[0]
print(mine(search.Turn(*[0] * 8, *[(0,) * 4] * 3, (0, 0), (0, 0), 0)))
"""
HELPER = "from numba import njit\n@njit\ndef number(): return {}"


def start(folder, cache):
    # The library's own cache is only read, from behind a folder that may be written.
    caches = os.pathsep.join(map(str, [cache, *compiling._folders()]))
    return subprocess.Popen(
        [sys.executable, "bot.py"],
        cwd=folder,
        env={**os.environ, compiling.CACHE_VARIABLE: caches},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


@pytest.mark.slow
def test_a_policy_is_compiled_once_and_never_stale(tmp_path):
    def run(folder):
        *said, number = start(folder, tmp_path / "cache").communicate()[0].splitlines()
        return int(number), len(said) // 2

    Path("a").mkdir()
    Path("a/bot.py").write_text(BOT)
    Path("a/helper.py").write_text(HELPER.format(10))
    np.save("a/table.npy", [1])
    assert run("a") == (11, 1)
    shutil.copytree("a", "b", copy_function=shutil.copyfile)
    assert run("b") == (11, 0)
    Path("b/helper.py").write_text(HELPER.format(200))
    assert run("b") == (201, 1)
    np.save("b/table.npy", [2])
    assert run("b") == (202, 1)


def test_without_the_extra_the_error_has_the_command():
    code = "import sys; sys.modules['numba'] = None; from spades_sdk import search"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install 'spades-referee[search]'" in done.stderr.splitlines()[-1]
