"""Bots that are late or silent."""

import asyncio
import json
import re
import subprocess
import time
from pathlib import Path

import pytest

from referee.seats.clock import BotClock
from tests.clocks import SPEND
from tests.faults.matches import arguments, play, raw_bot, sdk_bot, verified_games
from tests.support import REFEREE, wait_until

pytestmark = pytest.mark.inside("good.py")

SHORT = ("--move-time", "500ms", "--time-bank", "500ms")

SILENCES = {
    "sleeps": "time.sleep(600)",
    "is-stopped": "os.kill(os.getpid(), signal.SIGSTOP)",
    "sends-empty-replies": "while True: self.reply(); time.sleep(0.01)",
}


@pytest.mark.parametrize("deed", SILENCES.values(), ids=SILENCES)
@pytest.mark.slow
@pytest.mark.usefixtures("idle_clock")
def test_a_hang_in_a_batch_costs_its_own_game(deed):
    raw_bot(f"""
        def misbehave(self, decision, number):
            print("thinking hard")
            {deed}
    """)
    (fault,) = play(*SHORT).victims_faults()
    assert fault["kind"] == "timeout"
    assert fault["detail"].startswith("gave no answer in")
    assert fault["detail"].endswith("it had 500 ms for the move and 500 ms in the bank")
    assert fault["trace"] == "thinking hard"


@pytest.mark.slow
@pytest.mark.usefixtures("idle_clock")
def test_a_timeout_mentions_an_answer_that_went_to_a_closed_decision():
    raw_bot("""
        def misbehave(self, decision, number):
            self.reply(pb.Answer(id=1, card=decision.legal_cards[0]))
    """)
    (fault,) = play(*SHORT).victims_faults()
    assert fault["kind"] == "timeout"
    assert "it answered id 1, which was already closed" in fault["detail"]


@pytest.mark.slow
@pytest.mark.usefixtures("idle_clock")
def test_a_bot_that_stops_reading_but_goes_on_writing_costs_one_game():
    raw_bot("""
        def handle(self, decisions):
            super().handle(decisions)
            if decisions and first_time("deaf"):
                while True:
                    self.reply(*map(proper_answer, decisions))
                    time.sleep(0.01)
    """)
    (fault,) = play(*SHORT).faults
    assert fault["kind"] == "timeout"


@pytest.mark.slow
@pytest.mark.usefixtures("idle_clock")
def test_a_slow_decision_in_a_batch_draws_on_its_own_bank_only():
    sdk_bot(
        """
        bids = 0
        slow = False
        def bid(self, view):
            Mine.bids += 1
            if Mine.bids == 5:
                self.slow = True
                spend(2.5)
            return 3
        def play(self, view):
            if len(view.hand) == 1:
                with open("left", "a") as file:
                    print(json.dumps([self.slow, view.time_left]), file=file)
            return view.legal_cards[0]
    """,
        SPEND,
    )
    played = play("--move-time", "500ms", "--time-bank", "60s")
    assert played.faults == []
    left = [json.loads(line) for line in Path("left").read_text().splitlines()]
    (slow,) = (seconds for is_slow, seconds in left if is_slow)
    assert 55 < slow < 60.4
    assert [seconds for is_slow, seconds in left if not is_slow] == [60.5] * 47
    times = [time for game in played.games for seat in game["think_us"].values() for time in seat]
    assert sum(time > 500_000 for time in times) == 1


@pytest.mark.slow
@pytest.mark.usefixtures("idle_clock")
def test_the_bank_runs_out_over_several_late_answers():
    sdk_bot(
        """
        def play(self, view):
            if view.seat == 0:
                spend(0.9)
            return view.legal_cards[0]
    """,
        SPEND,
    )
    (fault,) = play("--move-time", "300ms", "--time-bank", "1500ms", games=2).faults
    assert (fault["kind"], fault["seat"]) == ("timeout", "N")
    assert fault["decision"] >= 8, "the bank paid for the first card"
    assert "1.5 s in the bank" not in fault["detail"]


@pytest.mark.slow
def test_without_a_clock_the_referee_waits_and_says_for_whom():
    sdk_bot("""
        def bid(self, view):
            while not Path("go").exists():
                time.sleep(0.02)
            return 3
    """)
    errors = Path("errors")
    command = [*REFEREE, *arguments("--no-clock", games=2)]
    with errors.open("w") as file, subprocess.Popen(command, stderr=file) as process:
        try:
            wait_until(lambda: "Waiting for bad" in errors.read_text())
        finally:
            Path("go").touch()
    assert process.returncode == 0
    assert [game["faults"] for game in verified_games()] == [[], []]


def test_the_referees_own_work_is_not_billed():
    async def measure():
        began, clock, worked = time.monotonic(), BotClock(), 0
        for _ in range(50):
            # Each stint is shorter than a tick, so only stopping the clock can leave it out.
            with clock:
                before, started = clock.now(), time.monotonic()
                time.sleep(0.002)
                worked += time.monotonic() - started
            assert clock.now() >= before
            await asyncio.sleep(0)
        clock.close()
        return clock.now(), time.monotonic() - began - worked

    billed, idle = asyncio.run(measure())
    assert billed <= idle


@pytest.mark.slow
@pytest.mark.usefixtures("idle_clock")
def test_a_slow_batch_hook_is_told_its_size_and_the_fix():
    sdk_bot("""
        @classmethod
        def play_batch(cls, views):
            if len(views) > 1 and not Path("slept").exists():
                Path("slept").touch()
                time.sleep(600)
            return [view.legal_cards[0] for view in views]
    """)
    (fault,) = play(*SHORT).faults
    assert re.search(r"with \d+ decisions open.*lower max_batch", fault["detail"])
