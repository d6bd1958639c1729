"""Bots that die, and matches that stop because of their faults."""

import re
from pathlib import Path

import pytest

from tests.clocks import SPEND
from tests.faults.matches import LOG, PATIENT, play, raw_bot, sdk_bot
from tests.support import run_inside, write_bot

pytestmark = [pytest.mark.slow, pytest.mark.inside("good.py")]


@pytest.mark.parametrize("clock", [PATIENT, ("--no-clock",)], ids=["clock", "no-clock"])
def test_each_crash_in_a_batch_is_noticed_at_once_and_costs_its_own_game(clock):
    raw_bot("""
        victim_count = 2
        def misbehave(self, decision, number):
            print("last words", number)
            os.kill(os.getpid(), signal.SIGKILL) if number else os._exit(7)
    """)
    played = play(*clock)
    exited, killed = played.victims_faults()
    assert (exited["kind"], exited["detail"]) == ("crash", "exited with status 7")
    assert killed["detail"].startswith("was killed by signal 9")
    assert (exited["trace"], killed["trace"]) == ("last words 0", "last words 1")
    assert "  | last words 0" in played.stderr


def test_a_crash_is_noticed_although_a_child_keeps_the_stream_open():
    raw_bot("""
        def misbehave(self, decision, number):
            if os.fork() == 0:
                time.sleep(600)
            os._exit(7)
    """)
    (fault,) = play("--no-clock", env={"GRPC_ENABLE_FORK_SUPPORT": "0"}).victims_faults()
    assert fault["detail"] == "exited with status 7"


def test_a_crash_that_does_not_recur_costs_one_game_and_says_so():
    raw_bot("""
        def misbehave(self, decision, number):
            os._exit(7) if first_time("crashed") else self.behave(decision)
    """)
    (fault,) = play(*PATIENT).faults
    assert fault["kind"] == "crash"
    assert re.match(
        r"exited with status 7 \(with \d+ decisions open; .* the oldest", fault["detail"]
    )


def test_a_crash_that_recurs_as_an_error_costs_only_its_own_game():
    raw_bot("""
        def misbehave(self, decision, number):
            if first_time("crashed"):
                os._exit(7)
            self.reply(pb.Answer(id=decision.id, error=pb.Error(message="MemoryError")))

        def behave(self, decision):
            if Path("crashed").exists():  # So that the victim is not the oldest that is open.
                super().behave(decision)
    """)
    (fault,) = play(*PATIENT).victims_faults()
    assert fault["detail"] == "raised MemoryError"


def test_an_sdk_bot_that_exits_loses_none_of_the_answers_that_it_had_ready():
    sdk_bot("""
        calls = 0
        def play(self, view):
            Mine.calls += 1
            place, chosen = f"{view.seat} {view.hand} {view.plays}", Path("chosen")
            if Mine.calls == 30 and not chosen.exists():
                chosen.write_text(place)
            if chosen.exists() and chosen.read_text() == place:
                sys.exit("giving up")
            return view.legal_cards[0]
    """)
    (fault,) = play(*PATIENT).faults
    assert fault["kind"] == "crash"
    assert "oldest" not in fault["detail"]


def test_closing_the_stream_is_a_crash():
    raw_bot("""
        def misbehave(self, decision, number):
            self.send(None)
            time.sleep(600)
    """)
    (fault,) = play("--no-clock").victims_faults()
    assert fault["kind"] == "crash"
    assert fault["detail"].startswith("closed its stream")


@pytest.mark.usefixtures("idle_clock")
def test_a_death_while_idle_is_charged_at_the_next_decision():
    """The opponent's first bid kills the bot, and waits until it is gone."""
    sdk_bot(top="Path('pid').write_text(str(os.getpid()))")
    killer = """
        def bid(self, view):
            if not Path("killed").exists():
                Path("killed").touch()
                pid = int(Path("pid").read_text())
                os.kill(pid, 9)
                try:
                    while True:
                        os.kill(pid, 0)
                        time.sleep(0.01)
                except ProcessLookupError:
                    spend(0.3)
            return 3
    """
    (fault,) = play(*PATIENT, opponent=write_bot("killer.py", killer, SPEND)).faults
    assert fault["kind"] == "crash"
    assert re.fullmatch(r"was killed by signal 9 \(.*\) before it was asked", fault["detail"])


def test_a_bot_that_cannot_be_restarted_stops_the_match_with_both_reasons():
    raw_bot("""
        if not first_time("started"):
            sys.exit("the lock file is stale")
        def misbehave(self, decision, number):
            os._exit(7)
    """)
    stderr = play(*PATIENT, status=1).stderr
    assert "bad exited with status 7. Started again, it exited with status 1 before" in stderr
    assert "  | the lock file is stale" in stderr


def test_ten_consecutive_forfeits_stop_the_match_with_the_reason_and_the_log():
    sdk_bot("""
        def bid(self, view):
            print("feeling lucky")
            return 14
    """)
    played = play(*PATIENT, games=100, status=1)
    assert 10 <= len(played.games) < 100
    assert re.search(r"bad is broken: it forfeited games \d+ to \d+", played.stderr)
    assert "bid 14; legal: 0 (nil) to 13\nThe end of its log:\n" in played.stderr
    assert "] feeling lucky" in played.stderr
    assert str(LOG) in played.stderr


def test_many_forfeits_that_finish_first_but_are_not_consecutive_do_not_stop_it():
    sdk_bot("def bid(self, view): return 14 if view.seat == 0 else 3")
    played = play(*PATIENT, games=40)
    assert [game["game"] for game in played.games if game["faults"]] == list(range(0, 40, 2))


@pytest.mark.parametrize(
    ("deed", "reason"),
    [("self.reply(pb.Answer(id=decision.id, card=1))", "illegal"), ("os._exit(7)", "crash")],
)
def test_strict_stops_at_the_first_fault(deed, reason):
    raw_bot(f"def misbehave(self, decision, number): {deed}")
    played = play(*PATIENT, "--strict", status=1)
    (fault,) = played.victims_faults()
    assert len(played.games) == 1
    assert f"stopped by --strict: {reason} in game" in played.stderr
    assert fault["detail"] in played.stderr


def test_scattered_faults_on_a_process_for_each_seat_each_cost_exactly_one_game():
    """Every bad decision leaves a file, named alike however often it is asked."""
    sdk_bot("""
        def blind_nil(self, view): return self.decide(view, 0.015, False, None)
        def bid(self, view): return self.decide(view, 0.03, 3, 14)
        def play(self, view): return self.decide(view, 0.002, view.legal_cards[0], "SA")
        def decide(self, view, risk, good, bad):
            if (luck := view.rng.random()) > risk:
                return good
            Path(f"bad-decision-{luck}").touch()
            if luck < risk / 4:
                os._exit(7)
            return bad or 1 / 0
    """)
    faults = play(*PATIENT, "--concurrency", "2", games=16, hands=4, shared=False).faults
    assert len(faults) == len(list(Path().glob("bad-decision-*")))
    assert {fault["detail"].split()[0] for fault in faults} == {"exited", "raised", "bid"}
    assert any(fault["hand"] > 0 for fault in faults)


def test_a_broken_bot_against_itself_stops_the_match():
    sdk_bot("def bid(self, view): return 14")
    done = run_inside("match", "bad.py", "bad.py", "--shared-process", *PATIENT, status=1)
    assert "the bots are broken" in done.stderr
