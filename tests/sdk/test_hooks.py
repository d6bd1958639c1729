"""The optional parts of a bot, in real matches."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import games_of, match_inside, read_record, run_inside, write_bot

pytestmark = pytest.mark.inside("mason", "random")

SHORT = ("--shared-process", "--games", 8, "--target", 100, "--seed", "hooks")


def logged(summary, name):
    lines = Path(summary["logs"][name]).read_text().splitlines()
    return [json.loads(line.partition("] ")[2]) for line in lines]


@pytest.mark.slow
def test_a_batch_hook_gets_many_tables_and_plays_the_same_games():
    body = """
        max_batch = 3
        @classmethod
        def play_batch(cls, views):
            print(len(views))
            return [view.legal_cards[0] for view in views]
    """
    batched = match_inside(f"x={write_bot('batched.py', body)}", "mason", *SHORT, "--tables", 8)
    plain = match_inside(f"x={write_bot('plain.py')}", "mason", *SHORT)
    assert games_of(batched["record"]) == games_of(plain["record"])
    assert max(logged(batched, "x")) in (2, 3)


@pytest.mark.slow
def test_one_bad_view_in_a_batch_hook_costs_one_game():
    body = """
        @classmethod
        def bid_batch(cls, views):
            if any(str(view.hand) == os.environ["POISON"] for view in views):
                raise KeyError("poison")
            for view in views:
                view.note(view.hand)
            return [3] * len(views)
    """
    bot = write_bot("x.py", body)
    clean = read_record(match_inside(bot, "mason", *SHORT, env={"POISON": ""})["record"])[1]
    poison = clean[2]["notes"][0]["text"]
    games = read_record(match_inside(bot, "mason", *SHORT, env={"POISON": poison})["record"])[1]
    assert [game["game"] for game in games if game["faults"]] == [2]
    assert "KeyError: 'poison'" in games[2]["faults"][0]["trace"]


@pytest.mark.slow
def test_options_arrive_and_notes_are_recorded_to_their_limit():
    body = """
        def bid(self, view):
            view.note(view.options["word"] * 300)
            return 3
    """
    summary = match_inside(write_bot("x.py", body), "mason", *SHORT, "--option", "x.word=é=")
    first_note = read_record(summary["record"])[1][0]["notes"][0]
    assert first_note == {"hand": 0, "decision": 0, "text": "é=" * 250}


@pytest.mark.slow
def test_result_callbacks_agree_with_the_record():
    body = """
        hands = 0
        def on_hand_end(self, result):
            self.hands += len(result.plays) == 52
        def on_game_end(self, result):
            sys.stdout.write(json.dumps([self.hands, result.score, result.won]) + "\\n")
    """
    summary = match_inside(write_bot("x.py", body), "mason", *SHORT)
    expected = [
        [len(game["hands"]), list(game["hands"][-1]["score"].values()), seat in game["winner"]]
        for game in read_record(summary["record"])[1]
        for seat, name in game["seats"].items()
        if name == "x"
    ]
    assert sorted(logged(summary, "x")) == sorted(expected)


@pytest.mark.slow
def test_blind_nil_is_offered_without_cards():
    body = "def blind_nil(self, view): return view.hand == [] and view.seat == 0"
    summary = match_inside(write_bot("x.py", body), "mason", *SHORT)
    bids = read_record(summary["record"])[1][0]["hands"][0]["bids"]
    assert (bids["N"], bids["S"]) == ("blind_nil", 3)
    run_inside("verify", summary["record"])


@pytest.mark.parametrize(("top", "collects"), [("", "True"), ("gc.disable()", "False")])
@pytest.mark.slow
def test_garbage_is_collected_unless_the_bot_has_turned_that_off(top, collects):
    body = "def bid(self, view): view.note(gc.isenabled()); return 3"
    summary = match_inside(write_bot("x.py", body, f"import gc; {top}"), "mason", *SHORT)
    assert read_record(summary["record"])[1][0]["notes"][0]["text"] == collects


def test_a_bot_started_by_hand_says_how_to_run_it():
    done = subprocess.run([sys.executable, write_bot("x.py")], capture_output=True, text=True)
    assert done.returncode == 2
    assert "referee match x.py mason" in done.stderr
