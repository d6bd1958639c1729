"""What a diff finds."""

import json
import random
import subprocess
from pathlib import Path

import pytest

from referee import match
from spades_bots.mason import Mason
from spades_bots.random import RandomBot
from spades_sdk import Rules
from tests.diff.diffing import (
    SHORT,
    Plain,
    diff_of,
    kinds_seen,
    run_ask,
    screen_of,
    write_mason,
    write_nil_deals,
)
from tests.support import games_of, read_record, referee, run_inside, write_bot

OVERBIDS = """
def bid(self, view):
    bid = super().bid(view)
    view.note("[bold]greedy\\x1b[2J " * 9)
    return bid and min(13, bid + 3)
"""


def test_a_bot_that_uses_its_seed_does_not_differ_from_itself_and_the_record_is_a_match():
    summary = diff_of(RandomBot, RandomBot, out="d.jsonl")
    assert (summary["old"], summary["new"]) == ("RandomBot", "RandomBot-2")
    assert summary["positions"] == 28 * summary["hands"] > 0
    assert (summary["differences"], summary["top"], summary["faults"]) == (0, [], [])
    assert summary["conclusion"].startswith("RandomBot-2 decided as RandomBot did at all")
    run_inside("verify", "d.jsonl")
    match(RandomBot, Mason, seed="diff", target=150, games=4, out="m.jsonl")
    assert games_of("d.jsonl") == games_of("m.jsonl")


@pytest.mark.slow
@pytest.mark.inside("mason", "new.py")
def test_a_bidding_bug_shows_under_bids_on_a_screen_of_80_columns():
    new = write_mason("new.py", OVERBIDS)
    screen = run_inside("diff", "mason", new, *SHORT, "--games", 16, env={"COLUMNS": "80"}).stdout
    lines = screen.splitlines()
    assert lines[-1].endswith("fewer points a hand than mason. It loses on bids.")
    assert screen.index("Swings by kind") < screen.index("Largest single swings")
    assert sum(" ask new.py " in line for line in lines) == 5
    assert max(len(line) for line in lines if " ask " not in line) <= 80
    assert "[bold]greedy\\x1b[2J" in screen and "counts " in screen
    assert "\x1b" not in screen and "deterministic" not in screen


@pytest.mark.slow
def test_a_lead_bug_shows_under_leads():
    class Old(Mason):
        def bid(self, view):
            return 0 if view.seat == 0 else super().bid(view)

    class LeadsHigh(Old):
        def play(self, view):
            if not view.trick:
                return max(view.legal_cards, key=lambda card: card.rank)
            return super().play(view)

    deals, rules = write_nil_deals(20), Rules(max_hands=1)
    summary = diff_of(Old, LeadsHigh, top=3, games=40, deals=deals, rules=rules)
    assert kinds_seen(summary) == {"lead"}
    assert "than Old. It loses on leads" in summary["conclusion"]
    assert summary["replayed_hands"] == summary["changed_answers"] == 0
    swings = [abs(row["swing"]) for row in summary["top"]]
    assert len(swings) == 3 and swings == sorted(swings, reverse=True)


@pytest.mark.slow
def test_a_shell_runs_the_commands_that_reproduce_what_an_option_turns_on():
    bot = write_mason(
        "my bot's.py",
        """
        def play(self, view):
            if view.options["lead"] == "very $badly" and not view.trick:
                return min(view.legal_cards, key=lambda card: card.rank)
            return super().play(view)
        """,
    )
    options = "--option", "my bot's.lead=well", "--option", "my bot's-2.lead=very $badly"
    flags = *SHORT, "--games", 2, "--top", 3, "--out", "a b.jsonl", "--json"
    summary = json.loads(referee("diff", bot, bot, *options, *flags).stdout)
    assert (summary["old"], summary["new"]) == ("my bot's", "my bot's-2")
    assert kinds_seen(summary) == {"lead"}
    assert summary["replayed_hands"] == summary["changed_answers"] == 0
    row, _, _ = summary["top"]
    for side in ("old", "new"):
        command = f"{row[side]['command']} --json"
        asked = json.loads(subprocess.check_output(command, shell=True, timeout=120))
        assert asked["recorded"]["choice"] == row["old"]["choice"]
        assert asked["answer"]["choice"] == row[side]["choice"]


@pytest.mark.slow
def test_a_swing_is_what_a_match_gives_when_only_that_decision_changes():
    class Old(Plain):
        def play(self, view):
            return view.rng.choice(view.legal_cards)

    class New(Old):
        def play(self, view):
            if view.hand_number == 0 and len(view.plays) == 0:
                return view.legal_cards[-1]
            return super().play(view)

    summary = diff_of(Old, New, top=99, out="old.jsonl", games=12)
    match(New, Mason, seed="diff", target=150, games=12, out="new.jsonl")

    def lead(record, game):
        hand = read_record(record)[1][game]["hands"][0]
        ns, ew = (hand["score"][team] - 10 * hand["bags"][team] for team in ("NS", "EW"))
        return ns - ew

    assert any(row["swing"] for row in summary["top"])
    for row in summary["top"]:
        assert row["old"]["points"] == lead("old.jsonl", row["game"])
        assert row["swing"] == lead("new.jsonl", row["game"]) - lead("old.jsonl", row["game"])
    total = summary["total"]["points_per_hand"]["value"]
    assert total == sum(row["swing"] for row in summary["top"]) / summary["hands"]


@pytest.mark.slow
@pytest.mark.inside("plain.py", "blind.py")
def test_blind_nil_is_compared_when_only_one_of_the_two_may_bid_it():
    class Blind(Plain):
        def blind_nil(self, view):
            return view.rng.random() < 0.3

    plain = write_bot("plain.py")
    blind = write_bot("blind.py", "def blind_nil(self, view): return view.rng.random() < 0.3")
    for old, new, side in ((Plain, blind, "new"), (Blind, plain, "old")):
        summary = diff_of(old, new)
        assert kinds_seen(summary) == {"nil"}
        row = summary["top"][0]
        assert {row["old"]["choice"], row["new"]["choice"]} == {3, "blind_nil"}
        assert row[side]["choice"] == "blind_nil"
        assert run_ask(row["new"]["command"])["answer"]["choice"] == row["new"]["choice"]


@pytest.mark.slow
def test_bots_that_ignore_their_seed_are_called_out():
    class Dice(Mason):
        def play(self, view):
            return random.choice(view.legal_cards)

    screen = screen_of(diff_of(Dice, Dice, games=2))
    assert "Dice or Mason is not deterministic" in screen
    assert "Dice-2 is not deterministic" in screen


@pytest.mark.slow
def test_no_process_is_sent_the_cards_of_two_seats_and_the_result_repeats():
    body = """
    def play(self, view):
        Path(f"seat-{os.getpid()}-{int(view.seat)}").touch()
        return view.legal_cards[-len(view.options)]
    """
    bot = write_bot("bot.py", body)
    args = f"a={bot}", f"b={bot}", "--against", bot, "--option", "b.last=1"
    command = "diff", *args, *SHORT, "--games", 2, "--out", "d.jsonl", "--json"
    first = json.loads(run_inside(*command).stdout)
    pids = [path.name.split("-")[1] for path in Path().glob("seat-*")]
    assert len(pids) == len(set(pids)) == 12
    Path("d.jsonl").unlink()
    second = json.loads(run_inside(*command, "--concurrency", 1).stdout)
    assert first["differences"]
    assert json.dumps(first | {"seconds": 0}) == json.dumps(second | {"seconds": 0})
