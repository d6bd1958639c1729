"""Replacing a file: whole or not at all."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from referee.files import written_whole

WRITER = """
import sys
from pathlib import Path
from referee.files import written_whole
with written_whole(Path(sys.argv[1])) as file:
    file.write(b"theirs")
    print(flush=True)
    input()
"""
ON_A_FULL_DISK = """
import resource
from pathlib import Path
from referee.spreadsheets import save_rows
resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))
save_rows(Path("out/old"), [["a row that does not fit"]])
"""


@pytest.fixture
def old():
    Path("out").mkdir()
    Path("out/old").write_bytes(b"old")
    return Path("out/old")


def replace(path):
    with written_whole(path) as file:
        file.write(b"new")


def writer(path):
    command = [sys.executable, "-c", WRITER, path]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    process.stdout.readline()
    return process


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_the_mode_and_a_link_are_kept(old, mode):
    old.chmod(mode)
    Path("link").symlink_to(old)
    replace(Path("link"))
    assert (old.read_bytes(), old.stat().st_mode & 0o777) == (b"new", mode)
    assert Path("link").is_symlink()


def test_a_full_disk_changes_nothing(old):
    done = subprocess.run([sys.executable, "-B", "-c", ON_A_FULL_DISK], capture_output=True)
    assert b"File too large" in done.stderr
    assert old.read_bytes() == b"old" and list(old.parent.iterdir()) == [old]


def test_the_next_run_removes_a_killed_runs_draft_but_not_a_live_ones(old):
    with writer("out/live") as live, writer("out/killed") as killed:
        killed.kill()
        killed.wait()
        assert len(list(old.parent.glob("*.part"))) == 2
        replace(old)
        assert len(list(old.parent.glob("*.part"))) == 1
        live.communicate(b"\n")
    contents = {path.name: path.read_bytes() for path in old.parent.iterdir()}
    assert contents == {"old": b"new", "live": b"theirs"}


def test_a_pipe_is_written_to():
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as pipe, os.fdopen(writing, "wb"):
        replace(Path(f"/dev/fd/{writing}"))
        assert pipe.read(3) == b"new"
