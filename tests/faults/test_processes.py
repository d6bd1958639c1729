"""How bots start, what they do with their standard streams, and what they leave behind."""

import fcntl
import json
import subprocess
from pathlib import Path

import grpc
import pytest

from tests.faults.matches import LOG, PATIENT, arguments, play, raw_bot, sdk_bot, verified_games
from tests.faults.raw_bot import hello, open_stream
from tests.support import REFEREE, referee, run_inside, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.inside("good.py")]


def test_a_flood_of_output_is_capped_and_keeps_its_start_and_end():
    sdk_bot(
        """
        def play(self, view):
            print("x" * 50_000, file=sys.stderr if view.seat % 2 else sys.stdout)
            os.write(1, b"\\xff\\n" * 1000)
            return view.legal_cards[0]
        """,
        top="import atexit; print('first words'); atexit.register(print, 'last words')",
    )
    assert play(*PATIENT, games=4).faults == []
    log = LOG.read_bytes()
    assert 2**19 < len(log) <= 2**20
    assert log.startswith(b"[bad] first words\n")
    assert b"bytes left out]" in log
    assert log.endswith(b"last words\n")


def test_an_endless_flood_from_a_child_does_not_hold_up_the_match():
    sdk_bot(top="subprocess.Popen(['yes', ''])")
    assert play(*PATIENT, games=4).faults == []
    assert LOG.stat().st_size <= 2**20


def test_a_bot_that_reads_its_input_finds_it_empty():
    sdk_bot(top="print('read', repr(sys.stdin.read()))")
    referee(*arguments(*PATIENT, games=2), input="meant for the referee\n")
    assert len(verified_games()) == 2
    assert LOG.read_text() == "[bad] read ''\n"


@pytest.mark.usefixtures("idle_clock")
def test_a_slow_start_is_not_on_the_clock():
    sdk_bot(top="time.sleep(2)")
    assert play("--move-time", "1s", "--time-bank", "0s", games=2).faults == []


@pytest.mark.usefixtures("idle_clock")
def test_a_bot_that_never_connects_stops_the_match():
    Path("bad.py").write_text("import time\nprint('loading')\ntime.sleep(600)\n")
    stderr = run_inside(*arguments("--startup-time", "2s"), status=1).stderr
    assert "did not connect within 2 s" in stderr
    assert "--startup-time" in stderr
    assert "  | loading" in stderr


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("", ["bad exited with status 0 before it connected", "run()"]),
        ("import torchh", ["bad exited with status 1 before", "  | ModuleNotFoundError"]),
    ],
)
def test_a_bot_that_exits_at_once_is_noticed_at_once(source, expected):
    Path("bad.py").write_text(source)
    stderr = play("--startup-time", "600s", status=1).stderr
    for text in expected:
        assert text in stderr


@pytest.mark.parametrize(("version", "shared"), [(0, True), (2, False)])
def test_the_wrong_protocol_version_is_named(version, shared):
    raw_bot(f"version = {version}")
    stderr = play(status=1, shared=shared).stderr
    assert f"bad speaks protocol version {version}; this referee needs" in stderr


CHILDREN = """
    import fcntl
    lock = open("lock", "a")
    fcntl.flock(lock, fcntl.LOCK_SH)
    for apart in (False, True):
        subprocess.Popen(["sleep", "120"], pass_fds=[lock.fileno()], start_new_session=apart)
"""


def lock_is_free():
    with Path("lock").open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True


def test_no_child_outlives_a_crash_or_the_match():
    """Every child holds a lock, and the bot itself refuses to exit when the match ends."""
    sdk_bot(
        """
        def bid(self, view):
            if not Path("crashed").exists():
                Path("crashed").touch()
                os._exit(7)
            return 3
        """,
        top=CHILDREN + "    import atexit; atexit.register(time.sleep, 120)",
    )
    assert len(play(*PATIENT, games=4).faults) == 1
    wait_until(lock_is_free)


def test_no_child_outlives_a_bot_that_never_connected():
    sdk_bot(top=CHILDREN + "    sys.exit(3)")
    assert "exited with status 3" in play(status=1).stderr
    wait_until(lock_is_free)


def refusal(address, *requests):
    channel, stream = open_stream(address, iter(requests))
    with channel, pytest.raises(grpc.RpcError) as caught:
        next(stream)
    return caught.value.code()


def test_a_stranger_is_told_nothing_and_changes_nothing():
    sdk_bot("""
        def bid(self, view):
            if not Path("door").exists():
                door = [os.environ["SPADES_ADDRESS"], os.environ["SPADES_TOKEN"]]
                Path("door.part").write_text(json.dumps(door))
                Path("door.part").rename("door")
            while not Path("go").exists():
                time.sleep(0.02)
            return 3
    """)
    command = [*REFEREE, *arguments(*PATIENT, games=2)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_until(Path("door").exists)
            address, used_token = json.loads(Path("door").read_text())
            for token in ("", "guess", used_token):
                assert refusal(address, hello(token)) == grpc.StatusCode.UNAUTHENTICATED
            assert refusal(address, hello("guess", 2)) == grpc.StatusCode.UNAUTHENTICATED
            for requests in ([], [b""], [b"\xff" * 9]):
                assert refusal(address, *requests) == grpc.StatusCode.INVALID_ARGUMENT
            # This one says nothing, and is still there when the match ends.
            silent = open_stream(address, iter(process.wait, 0))
        finally:
            Path("go").touch()
        stderr = process.stderr.read()
    silent[0].close()
    assert process.returncode == 0
    assert [line for line in stderr.splitlines() if not line.startswith("Waiting")] == []
    assert [game["faults"] for game in verified_games()] == [[], []]
