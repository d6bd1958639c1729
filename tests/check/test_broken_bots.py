"""Each way of being broken fails the step that is named for it."""

import textwrap
from pathlib import Path

import pytest

from referee.seats.clock import TimeControl
from tests.check.checking import having, only_failure, run_check, write_raw_bot
from tests.support import write_bot

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("check")]

BROKEN_STRATEGIES = {
    "blind-nil": ("def blind_nil(self, view): return view.hand[0] > 9", "IndexError"),
    "bids": ("def bid(self, view): return 14 if view.bids[view.seat ^ 2] == 13 else 3", "bid 14"),
    "leads": (
        """
        def play(self, view):
            return view.legal_cards[0] if view.plays or self.has_bid else view.hand[-1]
        has_bid = False
        def bid(self, view): self.has_bid = True; return 3
        """,
        "spades are not broken",
    ),
    "scores": ("def bid(self, view): return 3 // (max(view.score) < 400)", "ZeroDivisionError"),
    "whole-game": (
        "hands = 0\ndef bid(self, view): self.hands += 1; return [3, 3, 3][self.hands]",
        "IndexError",
    ),
    "all-spades": (
        "def bid(self, view): return 3 // len({c.suit for c in view.hand} - {Suit.SPADES})",
        "ZeroDivisionError",
    ),
}


@pytest.mark.parametrize("name", BROKEN_STRATEGIES)
def test_a_broken_strategy(name):
    body, problem = BROKEN_STRATEGIES[name]
    bot = write_bot("bot.py", f"max_batch = 1\n{textwrap.dedent(body)}")
    step = only_failure(run_check(bot), name)
    assert problem in step.detail
    assert " holds " in step.position
    assert ("Traceback" in step.log) == problem.endswith("Error")


def test_a_bot_that_does_not_follow_suit():
    report = run_check(write_bot("bot.py", "def play(self, view): return view.hand[-1]"))
    failed = having(report, "failed")
    assert "legal_cards" in failed["whole-hand"].fix
    assert failed["follows"].detail.startswith("following suit: played S")
    assert "max_batch" not in failed["batches"].fix
    assert "restart" in having(report, "not_run")


def test_a_crash_at_start_up_leaves_the_rest_not_run():
    Path("bot.py").write_text("raise SystemExit('no model file')")
    report = run_check("bot.py")
    assert "no model file" in only_failure(report, "start-up").log
    assert len(having(report, "not_run")) == len(report.steps) - 1
    assert report.deterministic is None


def test_a_bot_that_never_dials():
    Path("bot.py").write_text("import time; time.sleep(60)")
    step = only_failure(run_check("bot.py", startup_time=0.2), "start-up")
    assert "did not connect within 200 ms" in step.detail


def test_a_hello_of_another_version():
    report = run_check(write_raw_bot("version = 2"))
    assert "version 2" in only_failure(report, "hello").detail
    assert list(having(report, "passed")) == ["start-up"]


def test_a_bot_that_needs_to_have_seen_the_bid():
    body = """
    def bid(self, view): self.plan = 0; return 3
    def play(self, view): return view.legal_cards[self.plan]
    """
    report = run_check(write_bot("bot.py", body))
    assert "cache" in only_failure(report, "restart").fix
    assert "leads" in having(report, "not_run")


def test_a_bot_that_starts_only_once():
    report = run_check(write_raw_bot(top="assert raw_bot.first_time('lock')"))
    assert "on a later start" in only_failure(report, "restart").detail


def test_a_bot_that_answers_a_batch_without_decisions():
    body = """
    has_played = False
    def handle(self, decisions):
        self.has_played |= bool(decisions)
        if self.has_played and not decisions: self.reply(pb.Answer())
        super().handle(decisions)
    """
    report = run_check(write_raw_bot(body))
    step = having(report, "failed")["whole-hand"]
    assert step.detail.startswith("after a batch with no decisions: answered without an id")


def test_a_bot_that_mixes_up_the_ids_of_a_batch():
    body = """
    def handle(self, decisions):
        answers = [self.answer(decision) for decision in decisions]
        for answer, decision in zip(answers, reversed(decisions)): answer.id = decision.id
        self.reply(*answers)
    """
    assert "its own id" in only_failure(run_check(write_raw_bot(body)), "batches").fix


def test_a_bot_that_dies_of_large_batches():
    body = """
    def handle(self, decisions):
        if len(decisions) > 2: sys.exit("buffer full")
        super().handle(decisions)
    """
    step = only_failure(run_check(write_raw_bot(body)), "batches")
    assert "buffer full" in step.log
    assert "max_batch" in step.fix


@pytest.mark.parametrize("part", ["message", "message.welcome.rules", "*message.batch.decisions"])
def test_a_bot_that_refuses_unknown_fields(part):
    top = f"""
    from google.protobuf.unknown_fields import UnknownFieldSet
    def strict(*args, open_stream=raw_bot.open_stream):
        channel, stream = open_stream(*args)
        return channel, map(refuse, stream)
    def refuse(message):
        assert not any(len(UnknownFieldSet(part)) for part in [{part}]), "unknown field"
        return message
    raw_bot.open_stream = strict
    """
    step = only_failure(run_check(write_raw_bot(top=top)), "unknown-fields")
    assert "unknown field" in step.log


@pytest.mark.usefixtures("idle_clock")
def test_a_bot_that_counts_on_its_bank():
    body = "def bid(self, view): time.sleep(2 if view.time_left < 1 else 0); return 3"
    step = only_failure(run_check(write_bot("bot.py", body), TimeControl(0.3, 60)), "clock")
    assert "empty bank" in step.detail
    assert "time_left_ms" in step.fix


def test_a_silent_bot_is_not_waited_for_at_every_step():
    report = run_check(write_raw_bot("def handle(self, decisions): pass"), TimeControl(0.1, 0.1))
    assert list(having(report, "failed")) == ["bids", "whole-hand"]
    assert list(having(report, "passed")) == ["start-up", "hello"]


def test_a_bot_that_does_not_exit():
    bot = write_raw_bot("def run(self): super().run(); time.sleep(60)")
    assert "still running" in only_failure(run_check(bot), "shutdown").detail
