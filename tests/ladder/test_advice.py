"""A command that a message suggests can be pasted and run."""

import re
import shlex
from pathlib import Path

import pytest

from referee.ladder.audits import findings
from referee.ladder.store.tables import Job, JobKind
from tests.ladder.host_support import enter, finish, host
from tests.ladder.support import quick_ladder


def suggested(*words, status=0):
    said = host(*words, status=status)
    commands = re.findall("referee ladder (.*)", said.stdout + said.stderr)
    return {words[0]: words for words in map(shlex.split, commands)}


@pytest.mark.slow
@pytest.mark.parametrize(("folder", "bot"), [("Ann's $club", "my bot"), ("./-club", "-x")])
def test_suggested_commands_run_as_they_are(folder, bot):
    assert suggested("status", folder, status=2)["serve"][-1] == str(Path(folder))
    ladder = quick_ladder(folder, paused=True)
    version, _ = enter(ladder, bot), enter(ladder, "other")
    host(*suggested("final", folder, "--top", 2)["resume"])
    host(*suggested("archive", folder, status=2)["final"])
    host(*suggested("stop", folder, 1)["final"])
    finish(ladder, 2)
    with ladder.db.write() as session:
        session.add(job := Job(kind=JobKind.AUDIT, match_id=2, version_id=version))
        session.flush()
        findings.give_up(session, job, "it did not start")
    choices = suggested("status", folder)
    for name in ("final", "bench", "audit"):
        host(*choices[name])
    archive = suggested("final", folder)["archive"]
    assert "final_rank" in host(*suggested(*archive)["export"]).stdout
