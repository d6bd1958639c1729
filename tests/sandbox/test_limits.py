"""Greedy bots. Each is bounded, so a guard that fails harms nothing."""

import contextlib
import re

import psutil
import pytest

from referee.sandbox.limits import claim_cpu
from tests.support import wait_until, write_bot

SMALL = {"memory_mb": 80, "processes": 40, "scratch_mb": 2}
GREED = {
    "memory": ('kept = b"x" * (100 << 20)', "more than 80 MB of memory"),
    "memory of children": (
        "[subprocess.Popen([sys.executable, '-c', HOLD]) for _ in range(4)]",
        "more than 80 MB of memory",
    ),
    "memory behind an ended thread": (
        "subprocess.Popen([sys.executable, '-c', HIDE])",
        "more than 80 MB of memory",
    ),
    "threads": (
        "[threading.Timer(20, int).start() for _ in range(45)]",
        "more than 40 processes and threads",
    ),
    "files": ('[open(f"/tmp/{n}", "w").close() for n in range(1100)]', "more than 1,024 files"),
}
HELPERS = '''
import threading
HOLD = 'import time; kept = b"x" * (25 << 20); time.sleep(20)'
HIDE = """
import ctypes, threading, time
def hold():
    time.sleep(0.2); kept = b"x" * (100 << 20); time.sleep(20)
threading.Thread(target=hold).start()
ctypes.CDLL(None).pthread_exit(0)
"""
'''


@pytest.mark.parametrize("greed", GREED)
def test_a_greedy_bot_is_killed_and_told_why(host, greed):
    code, reason = GREED[greed]
    write_bot("greedy.py", top=f"{HELPERS}\n{code}\ntime.sleep(20)")
    error = host.run("play", SMALL, bots=["greedy.py", "random"])["error"]
    assert error.startswith(f"BotStartError: greedy was killed for using {reason}")


def test_greed_during_a_game_forfeits_it(host):
    write_bot("greedy.py", 'def bid(self, view): kept = b"x" * (100 << 20); time.sleep(20)')
    (game,) = host.run("play", SMALL, bots=["greedy.py", "random"])["games"]
    assert game["winner"] == "EW"
    assert game["faults"][0]["detail"] == "was killed for using more than 80 MB of memory"


def test_forks_that_share_memory_pay_once_and_scratch_fills_up(host):
    top = """
        kept = b"x" * (25 << 20)
        for _ in range(4):
            if os.fork() == 0:
                time.sleep(0.4); os._exit(0)
        for _ in range(4):
            os.wait()
        for folder in ("/tmp", "/dev/shm"):
            try:
                Path(folder, "big").write_bytes(bytes(3 << 20))
            except OSError as error:
                print(error.strerror)
    """
    write_bot("thrifty.py", top=top)
    result = host.run("play", SMALL, bots=["thrifty.py", "random"])
    assert result["games"][0]["faults"] == []
    assert result["log"].count("No space left on device") == 4


def test_nothing_of_a_bot_runs_on_its_opponents_turn(host):
    """Counted by what ran when, so a busy machine cannot change the outcome."""
    spinner = """
        import ctypes, tempfile, threading
        def spin():
            until = time.monotonic() + 30
            while time.monotonic() < until:
                os.write(1, f"spun {time.monotonic()}\\n".encode())
                time.sleep(0.005)
        if os.fork() == 0:
            os.setsid()
            for _ in range(3):
                threading.Thread(target=spin).start()
            # The first thread waits in vfork, where it cannot take a signal for the others.
            libc, actions = ctypes.CDLL(None), ctypes.create_string_buffer(256)
            fifo = os.fsencode(tempfile.mktemp(dir="/tmp" if os.getcwd() == "/bot" else "."))
            os.mkfifo(fifo)
            libc.posix_spawn_file_actions_addopen(actions, 0, fifo, os.O_RDONLY, 0)
            argv = (ctypes.c_char_p * 2)(b"true")
            libc.posix_spawn(None, b"/bin/true", actions, None, argv, None)
            os._exit(0)
    """
    write_bot("spinner.py", "def bid(self, view): time.sleep(0.1); return 3", top=spinner)
    thinker = """
        def bid(self, view):
            start = time.monotonic()
            time.sleep(0.3)
            os.write(1, f"thought {start} {time.monotonic()}\\n".encode())
            return 3
    """
    write_bot("thinker.py", thinker)

    def spins_during_thought(limits):
        log = host.run("play", limits, bots=["spinner.py", "thinker.py"])["log"]
        spins = [float(at) for at in re.findall(r"spun (\S+)", log)]
        thoughts = re.findall(r"thought (\S+) (\S+)", log)
        assert spins and len(thoughts) == 2
        return sum(float(start) < at < float(end) for start, end in thoughts for at in spins)

    assert spins_during_thought({}) == 0
    assert spins_during_thought(None) > 0


def test_matches_claim_different_cpus_until_none_is_left(monkeypatch):
    """These CPUs do not exist, so no real match holds one."""
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {9000, 9001})
    with claim_cpu() as first, claim_cpu() as second, claim_cpu() as third:
        assert (first, second, third) == (9001, 9000, 9001)
    with claim_cpu() as again:
        assert again == first


def test_running_and_stopped_bots_die_with_a_killed_referee(host):
    body = """
        def bid(self, view):
            subprocess.Popen(["sleep", "180"], env={}, start_new_session=True)
            print("thinking")
            time.sleep(180)
    """
    write_bot("slow.py", body)
    with host.start("play", {}, bots=["slow.py", "random"]) as referee:
        assert any("thinking" in line for line in referee.stderr)
        family = psutil.Process(referee.pid).children(recursive=True)
        assert psutil.STATUS_STOPPED in [process.status() for process in family]
        assert "sleep" in [process.name() for process in family]
        referee.kill()
    wait_until(lambda: not any(map(is_alive, family)))


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
