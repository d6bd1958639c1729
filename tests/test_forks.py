"""What the tests' own fork server starts must be like what Python starts."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

WITNESS = """
import atexit, json, os, sys
from sys import path
from pathlib import Path
atexit.register(print, "last words", file=sys.stderr)
print(json.dumps({
    "words": [__name__, __file__, sys.argv, Path("/proc/self/cmdline").read_text()],
    "places": [os.getcwd(), path],
    "family": [os.getppid(), os.getsid(0) == os.getpid(), os.getpgrp() == os.getpid()],
    "given": [os.environ["GIVEN"], "GIVEN=yes" in Path("/proc/self/environ").read_text()],
    "files": [sys.stdin.read(), sorted(os.listdir("/proc/self/fd"))],
}))
sys.exit(3)
"""


@pytest.mark.slow
@pytest.mark.parametrize("words", [["witness.py", "a b"], ["-m", "witness", "a b"]])
@pytest.mark.parametrize("apart", [{}, {"start_new_session": True}, {"process_group": 0}])
def test_a_forked_bot_sees_what_a_cold_one_does(words, apart):
    Path("bot").mkdir()
    Path("bot/witness.py").write_text(WITNESS)

    def seen(**more):
        env = {**os.environ, "SPADES_TOKEN": "t", "GIVEN": "yes", "PYTHONPATH": "/nowhere", **more}
        streams = {"input": "typed", "capture_output": True, "text": True}
        done = subprocess.run([sys.executable, *words], cwd="bot", env=env, **streams, **apart)
        return json.loads(done.stdout), done.stderr, done.returncode

    assert seen() == seen(COLD_START="1")
