"""What bots report, and the CPU time that they take, from the bot to the record and its readers."""

import gc
import gzip
import json
import math
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import referee
from referee.ladder.web.record_copy import download, page
from referee.seats import messages
from referee.seats.estimates import accepted
from spades_bots.random import RandomBot
from spades_sdk import Game, Rules
from spades_sdk.v1 import spades_pb2 as pb
from tests.support import match_inside, read_record, run_inside, write_bot

REPORTER = """
def blind_nil(self, view):
    view.report(True, -77.77)
    view.report(False, 5)
    return False
def bid(self, view):
    view.report(0, win=0.12345)
    view.report(3, 12.34, 0.5)
    return 3
def play(self, view):
    for card in view.legal_cards:
        view.report(card, 4000 + card)
    return view.legal_cards[0]
"""
ONE_HAND = ("--rules", Path(__file__).with_name("one-hand.toml"), "--shared-process")


def play_reporter(*flags):
    bot = write_bot("mine.py", REPORTER)
    match_inside(bot, "random", "--games", 2, *ONE_HAND, "--out", "m.jsonl", *flags)


@pytest.mark.parametrize(
    "_", [pytest.param(0, id="process"), pytest.param(0, marks=pytest.mark.inside("mine.py"))]
)
def test_estimates_reach_the_record_best_first(_):
    play_reporter()
    run_inside("verify", "m.jsonl")
    for game in referee.read_record("m.jsonl"):
        assert game.line["estimates"][0]["choices"] == [3, "nil", "blind_nil"]
        for decision in game.decisions():
            expected = {
                "blind_nil": [(True, (-77.8, None))],
                "bid": [(3, (12.3, 0.5)), (0, (None, 0.123))],
                "play": [(c, (4000 + c, None)) for c in sorted(decision.view.legal_cards)[::-1]],
            }[decision.view.kind]
            assert list(decision.estimates.items()) == (expected if decision.bot == "mine" else [])


@pytest.mark.inside("mine.py", "random")
def test_ask_shows_the_estimates_then_and_now():
    play_reporter()
    bid = next(d for d in next(referee.read_record("m.jsonl")).decisions() if d.bot == "mine")
    game = next(referee.read_record("m.jsonl")).number
    ask = ("ask", "mine.py", "m.jsonl", "--game", game, "--hand", 0, "--decision", bid.number)
    report = json.loads(run_inside(*ask, "--json").stdout)
    assert report["answer"]["estimates"] == report["recorded"]["estimates"]
    assert report["answer"]["estimates"][0] == {"choice": 3, "points": 12.3, "win": 0.5}
    shown = " ".join(run_inside(*ask).stdout.split())
    assert shown.count("3 +12.3 points 50.0% to win nil 12.3% to win blind nil -77.8 points") == 2


@pytest.mark.inside("mine.py", "random")
def test_on_a_ladder_only_the_owner_sees_estimates():
    play_reporter("--hand-pairs")
    record = Path("m.jsonl")
    for visitor in ([], ["random"]):
        assert b'"choices"' not in gzip.decompress(download(record, visitor))
        assert b"-77.8" not in page(record, visitor, "/")
    Path("own.gz").write_bytes(download(record, ["mine"]))
    own, stored = (
        [g.line["estimates"] for g in referee.read_record(f)] for f in ("own.gz", record)
    )
    assert own == stored


@pytest.mark.inside("mine.py", "random")
@pytest.mark.parametrize("damage", [{"win": []}, {"win": [2, 0, 0]}, {"points": [math.nan] * 3}])
def test_damaged_estimates_are_named(damage):
    play_reporter()
    header, games = read_record("m.jsonl")
    games[0]["estimates"][0] |= damage
    Path("m.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in (header, *games)))
    assert "estimates[0]" in run_inside("verify", "m.jsonl", status=1).stderr


NUMBER = st.none() | st.floats(width=32)
CHOICE = st.dictionaries(st.sampled_from(["bid", "card"]), st.integers(-1, 70), max_size=1)
ESTIMATE = st.builds(
    lambda choice, points, win: pb.Estimate(**choice, points=points, win=win),
    CHOICE | st.fixed_dictionaries({"blind_nil": st.booleans()}),
    NUMBER,
    NUMBER,
)


@given(st.lists(ESTIMATE, min_size=1, max_size=20), st.integers(0, 12))
def test_only_legal_choices_and_sound_numbers_are_kept(estimates, steps):
    game = Game(Rules(), seed="1")
    for _ in range(steps):
        game.apply([*game.view().legal_cards, *game.view().legal_bids, False][0])
    view, answer = game.view(), pb.Answer(id=1, bid=0, estimates=estimates)
    legal = [*map(str, view.legal_cards), *(bid or "nil" for bid in view.legal_bids)]
    kept = accepted(messages.remarks_in(answer), game.hand)
    assert set(kept) <= set(legal or ["blind_nil"])
    for points, win in kept.values():
        assert abs(points or 0) <= 1e8 and 0 <= (win or 0) <= 1


@pytest.mark.parametrize("size", [1, 10, 1024])
def test_one_estimate_in_a_reply_is_noticed_and_a_bare_reply_is_not_searched(size):
    reply = pb.Reply(answers=[pb.Answer(id=1, bid=0)] * size, earlier_us=2**32 - 1)
    assert messages.holds_no_estimates(pb.PlayRequest(reply=reply).SerializeToString(), size)
    reply.earlier_us = 0
    reply.answers[0].estimates.add(bid=0, win=0)
    assert not messages.holds_no_estimates(pb.PlayRequest(reply=reply).SerializeToString(), size)


BURN = """
import time
def burn(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end: pass
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells a process's CPU time")
def test_cpu_time_counts_a_bots_children_but_not_its_start_or_its_sleep():
    write_bot("busy.py", "def bid(self, view): return burn(0.14) or 3", top=BURN)
    Path("shell.sh").write_text(f'"{sys.executable}" busy.py\nexit\n')
    write_bot("idle.py", "def bid(self, view): return time.sleep(0.14) or 3", f"{BURN}burn(0.6)")
    flags = ("--games", 2, *ONE_HAND, "--no-clock", "--out", "m.jsonl")
    summary = match_inside("busy=sh shell.sh", "idle.py", *flags)
    busy, idle = (bot["think_seconds"]["cpu"] for bot in summary["scouting"])
    assert 0 < idle < 0.005 and 0.01 <= busy < 0.02
    assert (
        json.loads(run_inside("stats", "m.jsonl", "--json").stdout)["scouting"]
        == summary["scouting"]
    )
    assert "CPU time, mean" in run_inside("stats", "m.jsonl").stdout


def test_a_class_has_its_own_cpu_time():
    class Busy(RandomBot):
        def bid(self, view):
            end = time.thread_time() + 0.028
            while time.thread_time() < end:
                pass
            return 3

        def blind_nil(self, view):
            return False

    gc.collect()  # Or a bot might pay for a collection of other tests' garbage.
    result = referee.match(Busy, RandomBot, games=2, rules=Rules(max_hands=1))
    busy, other = (bot["think_seconds"]["cpu"] for bot in result.scouting)
    assert other < 0.001 and 0.0019 <= busy < 0.004
