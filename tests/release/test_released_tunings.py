"""The tunings of 0.2.0 go on. They hold trials but no result, so the test is played again."""

import json
from pathlib import Path

import pytest

from tests.release.pins import SECOND, assert_kept, copy_inputs, keys_of, pinned, unzipped
from tests.release.playing import run_json


@pytest.mark.slow
@pytest.mark.inside("bot.py")
@pytest.mark.usefixtures("work_clock")
@pytest.mark.parametrize("name", ["finished", "stopped"])
def test_a_tuning_keeps_its_trials_and_finds_the_same_gain(name):
    copy_inputs()
    path, released = Path("t.jsonl"), pinned("tuning", SECOND)
    path.write_bytes(unzipped(name, SECOND))
    old = json.loads(path.read_text())
    result = run_json("tune", "tunable", "--resume", path, "--time", 1500)
    new = json.loads(path.read_text())
    for kept in ("rounds", "failures"):
        assert old[kept] and new[kept][: len(old[kept])] == old[kept]
    assert_kept(keys_of(released), keys_of(result))
    assert_kept({key: released[key] for key in ("bot", "start", "mattered", "gained")}, result)
