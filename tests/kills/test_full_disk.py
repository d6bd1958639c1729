"""A full disk holds a ladder up, and costs it nothing."""

import asyncio
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from referee.ladder.engine import jobs, retries
from referee.ladder.engine.audits import AuditRunner, Part
from referee.ladder.engine.loops import Engine
from referee.ladder.engine.machines import Machines
from referee.ladder.status import ServerStatus
from referee.ladder.store.tables import Job, JobKind, Match
from referee.sandbox.limits import Limits
from referee.sandbox.probing import probe
from tests.ladder.engine_rows import MASON, read
from tests.ladder.host_support import finish, queue
from tests.ladder.support import quick_ladder
from tests.support import wait_until

FAILING_JOB = """
from referee.ladder.engine import job_process
job_process.main(lambda *_: open("/dev/full", "wb", buffering=0).write(b"a game"))
"""


@pytest.fixture
def ladder():
    ladder = quick_ladder("club")
    yield ladder
    ladder.db.close()


@pytest.fixture
def disk(monkeypatch):
    disk = SimpleNamespace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: disk)
    return disk


def test_queued_matches_keep_their_tries(ladder, disk):
    match = queue(ladder, "random", "mason")
    status = ServerStatus(sandboxed=False, trust_bots=False)

    async def serve():
        engine = Engine(ladder, status, Machines(ladder, None, None, cores=1), None)
        running = asyncio.create_task(engine.run())
        await asyncio.to_thread(wait_until, lambda: "the disk is full" in status.problem)
        running.cancel()

    asyncio.run(serve())
    assert (read(ladder, Match, match).state, read(ladder, Match, match).attempts) == ("queued", 0)


@pytest.mark.parametrize("kind", JobKind)
def test_jobs_keep_their_tries(ladder, disk, kind):
    match = read(ladder, Match, finish(ladder, queue(ladder, "random", "mason")))
    with ladder.db.write() as session:
        session.add(Job(kind=kind, match_id=match.id, version_id=MASON))
    job = read(ladder, Job, 1)

    async def fill_disk(*_):
        disk.free = 0
        raise jobs._LostError

    if kind is JobKind.AUDIT:
        runner, work = AuditRunner(ladder, None), Part(job, match, range(2), 1.0)
    else:
        runner, work = jobs.JobRunner(ladder, ServerStatus(True, False)), job
    runner._audit = runner._run_program = fill_disk
    for _ in range(5):
        disk.free = retries.LEAST_FREE_BYTES
        with pytest.raises(OSError, match="is free"):
            asyncio.run(runner.run(work))
    assert read(ladder, Job, 1).state == "waiting"


def test_a_job_says_why_it_ended_without_a_traceback():
    command, pipe = [sys.executable, "-c", FAILING_JOB, "record", "0", "."], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stderr=pipe, text=True) as job:
        assert job.stderr.read() == "[Errno 28] No space left on device\n"
        assert job.wait() == 1


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
def test_the_sandbox_is_found_to_work_without_a_temporary_file(monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", "/dev/full")
    assert [each.name for each in probe(Limits()) if each.essential and not each.works] == []
    monkeypatch.setenv("TMPDIR", str(Path.cwd()))
    Path.cwd().chmod(0o755)
    exposed = probe(Limits(extra_paths=(str(Path.cwd()),)))
    assert [each.name for each in exposed if each.essential and not each.works] == ["files"]
