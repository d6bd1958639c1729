"""A match that is still running, and the processes that it starts."""

import os
import resource
import signal
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.support import REFEREE, ROOT, wait_until, write_bot

HANG_GUARD = 60
# One hand a game, two processes, and no timeouts on a busy machine.
ONE_HAND = ("--rules", ROOT / "tests/matches/one-hand.toml")
QUICK = (*ONE_HAND, "--shared-process", "--no-clock")

SIGN_IN = """
Path("pids").mkdir(exist_ok=True)
Path(f"pids/{os.getpid()}").touch()
"""


@contextmanager
def closed_address():
    """A port of our own on which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


def write_stalling_bot(path="stall.py", top=""):
    """It hangs at its ninth bid for as long as the file `stall` exists, and says so."""
    Path("stall").touch()
    body = """
    def bid(self, view):
        bids.append(1)
        while len(bids) > 8 and Path("stall").exists():
            Path("stalled").touch()
            time.sleep(0.05)
        return view.rng.randint(1, 4)
    """
    return write_bot(path, body, top=f"{SIGN_IN}\nbids = []\n{top}")


@contextmanager
def running(*args, program=REFEREE, **streams):
    """A match in a process group of its own, as a shell starts it."""
    with Path("stdout").open("w") as stdout, Path("stderr").open("w") as stderr:
        process = subprocess.Popen(
            [*program, "match", *map(str, args)],
            **{"stdout": stdout, "stderr": stderr, **streams},
            start_new_session=True,
        )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def stop(process, number=signal.SIGINT):
    """Signal the whole group, as a terminal does, and return the exit status."""
    os.killpg(process.pid, number)
    status = process.wait(HANG_GUARD)
    assert "Traceback" not in messages()
    return status


def messages():
    return Path("stderr").read_text(encoding="utf-8")


def printed_command(text):
    return text.partition("To go on:\n")[2].splitlines()[0]


def run_in_shell(command):
    done = subprocess.run(command, shell=True, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stderr
    return done


def games_in(path):
    return max(0, Path(path).read_bytes().count(b"\n") - 1) if Path(path).exists() else 0


def signed_in():
    return [int(path.name) for path in Path().glob("pids/*")]


def assert_no_bot_is_left():
    pids = signed_in()
    assert pids
    wait_until(lambda: not any(map(is_alive, pids)))


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def disk_of(size):
    """For `preexec_fn`: no file can grow past this many bytes."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
