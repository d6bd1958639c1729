"""What is not a bot's fault: pauses, debuggers, the machine's limits and NumPy's integers."""

import asyncio
import os
import resource
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

import referee as library
from referee.processes.loop import run_together
from spades_bots.random import RandomBot
from spades_sdk import Card, Rules, Suit
from tests.clocks import command_on
from tests.faults.matches import LOG, arguments, play, sdk_bot, verified_games
from tests.support import REFEREE, referee, wait_until

pytestmark = pytest.mark.inside("good.py")

SAYS_PID = "Path('pid.new').write_text(str(os.getpid())); os.rename('pid.new', 'pid')"


@contextmanager
def match_and_bot(*flags, command=REFEREE):
    """The referee and the bot's process id, for a match that must end without a fault."""
    with subprocess.Popen([*command, *arguments(*flags, games=2)]) as process:
        try:
            wait_until(Path("pid").exists)
            yield process, int(Path("pid").read_text())
            assert process.wait(120) == 0
        finally:
            process.kill()
    assert [game["faults"] for game in verified_games()] == [[], []]


@pytest.mark.slow
def test_a_bot_may_stay_frozen_for_longer_than_grpc_waits_for_a_ping():
    sdk_bot(
        f"""
        def play(self, view):
            if not Path("pid").exists():
                {SAYS_PID}
                os.kill(os.getpid(), signal.SIGSTOP)
            return view.legal_cards[0]
    """,
        top="import signal",
    )
    with match_and_bot("--no-clock") as (_, bot):
        time.sleep(65)
        os.kill(bot, signal.SIGCONT)


@pytest.mark.slow
def test_a_suspended_referee_does_not_use_up_the_start_up_time():
    sdk_bot(top=f"{SAYS_PID}\nwhile not Path('go').exists(): time.sleep(0.02)")
    with match_and_bot("--startup-time", "8s", command=command_on("idle_clock")) as (process, _):
        process.send_signal(signal.SIGSTOP)
        time.sleep(9)
        process.send_signal(signal.SIGCONT)
        Path("go").touch()


@pytest.mark.slow
def test_a_bot_that_hangs_up_on_a_suspended_referee_is_asked_again():
    sdk_bot(f"""
        def play(self, view):
            if view.hand_number == 0 and len(view.hand) == 1 and not Path("pid").exists():
                {SAYS_PID}
                time.sleep(600)
            return view.legal_cards[0]
    """)
    with match_and_bot("--no-clock") as (process, bot):
        process.send_signal(signal.SIGSTOP)
        os.kill(bot, signal.SIGKILL)
        time.sleep(6)
        process.send_signal(signal.SIGCONT)


@pytest.mark.parametrize(("given", "seen"), [({}, "1 1"), ({"OMP_NUM_THREADS": "3"}, "3 None")])
@pytest.mark.slow
def test_numeric_libraries_get_one_thread_unless_told(given, seen, monkeypatch):
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        monkeypatch.delenv(name, raising=False)
    sdk_bot(top="print(os.getenv('OMP_NUM_THREADS'), os.getenv('OPENBLAS_NUM_THREADS'))")
    play(games=2, env=given)
    assert LOG.read_text() == f"[bad] {seen}\n"


def test_an_integer_that_is_a_card_is_that_card():
    import numpy as np

    class Numeric(RandomBot):
        def play(self, view):
            return np.random.default_rng(view.seed).choice(view.legal_cards)

    result = library.match(Numeric, RandomBot, games=2, rules=Rules(max_hands=1))
    assert (result.hands, sum(result.teams[0].faults.values())) == (2, 0)
    assert Card(Suit.SPADES, 14) is Card.of(Suit.SPADES, 14) is Card.parse("SA")


@pytest.mark.parametrize("most", [8, 16, 40])
@pytest.mark.slow
def test_too_few_open_files_is_one_clear_line(most):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))

    done = referee("match", "random", "random", "--games", 2, status=1, preexec_fn=limit)
    assert "ulimit -n" in done.stderr.splitlines()[-1]


@pytest.mark.parametrize("module", ["typer", "grpc", "rich"])
@pytest.mark.slow
def test_ctrl_c_during_imports_has_no_traceback(module):
    script = f"""if True:
        import signal, sys
        from referee.cli import main
        class Hook:
            def find_spec(self, name, *_):
                if name == "{module}":
                    try:
                        signal.raise_signal(signal.SIGINT)
                    except KeyboardInterrupt as error:
                        raise ImportError("as an extension module reports it") from error
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.meta_path.insert(0, Hook())
        main()
    """
    command = [sys.executable, "-c", script, "match", "random", "random"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (130, "")


def test_a_part_of_a_run_that_is_cancelled_fails_the_run():
    async def cancelled():
        asyncio.current_task().cancel()
        await asyncio.sleep(0)

    with pytest.raises(library.RefereeError, match="cancelled"):
        asyncio.run(run_together([cancelled(), asyncio.sleep(0)], asyncio.FIRST_EXCEPTION))
