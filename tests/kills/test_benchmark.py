"""A few of the benchmark's kills, and the proof that it would notice a loss."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from benchmarks.kills.machine import Machine, confined
from tests.support import ROOT

NOTICED = {
    "dropped game": "lost games",
    "doubled game": "is there twice",
    "other game": "differs",
    "temporary file": "files are left: ['tmp/x']",
    "draft": "files are left: ['home/.m.jsonl.new']",
    "process": "processes are left",
    "lost upload": "upload 4 was acknowledged, and is lost",
    "lost source": "upload 4 was acknowledged, and is lost",
    "doubled match": "the ratings do not rest on the finished matches",
    "lost match": "a finished match was lost",
    "lost record": "the restored ladder differs",
}


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
def test_a_few_kills_lose_nothing_and_planted_losses_are_noticed(tmp_path):
    command = confined(tmp_path, sys.executable, "-m", "tests.kills.inside")
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    found = json.loads(done.stdout)
    assert {what: found[what] for what, sign in NOTICED.items() if sign not in found[what]} == {}
    assert all(re.fullmatch(r"error: .*the disk is full.*\n", each) for each in found["start"])


def test_no_disk_is_filled_but_its_own(tmp_path, monkeypatch):
    monkeypatch.setenv("KILLS_FOLDER", str(tmp_path))
    (tmp_path / "disk").mkdir()
    with pytest.raises(RuntimeError, match="confined"):
        Machine()
