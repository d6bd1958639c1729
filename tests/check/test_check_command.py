"""`referee check`, as it is typed."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from tests.support import REFEREE, referee, run_inside, wait_until, write_bot

PATIENT = ("--move-time", "20s", "--time-bank", "0", "--startup-time", "1m")


@pytest.mark.slow
def test_it_builds_the_bot_and_passes_its_options():
    Path("mine").mkdir()
    write_bot("mine/source.py", "def bid(self, view): return int(view.options['bid'])")
    Path("mine/bot.toml").write_text(
        'name = "mine"\nbuild = "cp source.py built.py"\nrun = "{python} built.py"\n'
    )
    done = referee("check", "mine", "--option", "mine.bid=3", "--json", *PATIENT)
    result = json.loads(done.stdout)
    assert "Building mine" in done.stderr
    assert (result["bot"], result["passed"], result["deterministic"]) == ("mine", True, True)
    assert list(result["steps"][0]) == ["name", "status", "detail", "position", "fix", "log"]
    assert {step["status"] for step in result["steps"]} == {"passed", "not_run"}


@pytest.mark.slow
def test_a_failure_is_explained_and_the_bots_text_stays_text():
    body = r"def blind_nil(self, view): raise ValueError('\x1b]0;[red]\nok       forged')"
    shown = run_inside("check", write_bot("bot.py", body), *PATIENT, status=1).stdout
    assert r"raised ValueError: \x1b]0;[red]\nok       forged" in shown
    assert "\x1b" not in shown
    assert "\nok       forged" not in shown
    assert "| Traceback" in shown
    assert "Fix: " in shown
    assert shown.endswith("bot failed 1 step: blind-nil.\n")


@pytest.mark.parametrize("args", [["missing.py"], ["random", "--move-time", "soon"]])
def test_bad_usage(args):
    done = run_inside("check", *args, status=2)
    assert args[-1] in done.stderr
    assert not done.stdout


@pytest.mark.slow
def test_ctrl_c_leaves_no_process():
    body = "def bid(self, view): Path('pid').write_text(str(os.getpid())); time.sleep(600)"
    command = [*REFEREE, "check", write_bot("bot.py", body), "--move-time", "5m"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            pid = int(wait_until(lambda: Path("pid").exists() and Path("pid").read_text()))
            process.send_signal(signal.SIGINT)
            _, errors = process.communicate(timeout=60)
        finally:
            process.kill()
    assert (process.returncode, errors) == (130, "Interrupted.\n")
    wait_until(lambda: not _exists(pid))


def _exists(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True
