"""What a diff finds, with real bots."""

import json
from pathlib import Path

from tests.diff.diffing import SHORT, diff, kinds_seen, run_ask, write_mason
from tests.support import games_of, match, read_record, referee, write_bot

OVERBIDS = """
def bid(self, view):
    bid = super().bid(view)
    view.note("[bold]greedy\\x1b[2J " * 9)
    return bid and min(13, bid + 3)
"""


def test_a_bot_that_uses_its_seed_does_not_differ_from_itself_and_the_record_is_a_match():
    summary = diff("random", "random", "--out", "d.jsonl")
    assert (summary["old"], summary["new"]) == ("random", "random-2")
    assert summary["positions"] == 28 * summary["hands"] > 0
    assert (summary["differences"], summary["top"], summary["faults"]) == (0, [], [])
    assert summary["conclusion"].startswith("random-2 decided as random did at all")
    referee("verify", "d.jsonl")
    match("random", "mason", *SHORT, "--games", 4, "--out", "m.jsonl")
    assert games_of("d.jsonl") == games_of("m.jsonl")


def test_a_bidding_bug_shows_under_bids_on_a_screen_of_80_columns():
    new = write_mason("new.py", OVERBIDS)
    screen = referee("diff", "mason", new, *SHORT, "--games", 16, env={"COLUMNS": "80"}).stdout
    lines = screen.splitlines()
    assert lines[-1].endswith("fewer points a hand than mason. It loses on bids.")
    assert sum(" ask new.py " in line for line in lines) == 5
    assert max(len(line) for line in lines if " ask " not in line) <= 80
    assert "[bold]greedy\\x1b[2J" in screen and "counts " in screen
    assert "\x1b" not in screen and "deterministic" not in screen


def test_a_lead_bug_that_an_option_turns_on_shows_under_leads_and_ask_reproduces_it():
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
    summary = diff(bot, bot, *options, "--target", 500, "--top", 3, "--out", "a b.jsonl", games=60)
    assert kinds_seen(summary) == {"lead"}
    assert summary["conclusion"].endswith("than my bot's. It loses on leads.")
    assert summary["replayed_hands"] == summary["changed_answers"] == 0
    swings = [abs(row["swing"]) for row in summary["top"]]
    assert len(swings) == 3 and swings == sorted(swings, reverse=True)
    for row in summary["top"][:1]:
        for side in ("old", "new"):
            asked = run_ask(row[side]["command"])
            assert asked["recorded"]["choice"] == row["old"]["choice"]
            assert asked["answer"]["choice"] == row[side]["choice"]


def test_a_swing_is_what_a_match_gives_when_only_that_decision_changes():
    body = """
    def play(self, view):
        if "late" in view.options and view.hand_number == 0 and len(view.plays) == 0:
            return view.legal_cards[-1]
        return view.rng.choice(view.legal_cards)
    """
    bot = write_bot("bot.py", body)
    bots = f"old={bot}", f"new={bot}"
    summary = diff(*bots, "--option", "new.late=1", "--top", 99, "--out", "old.jsonl", games=12)
    match(bots[1], "mason", "--option", "new.late=1", *SHORT, "--games", 12, "--out", "new.jsonl")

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


def test_blind_nil_is_compared_when_only_one_of_the_two_may_bid_it():
    plain = write_bot("plain.py")
    blind = write_bot("blind.py", "def blind_nil(self, view): return view.rng.random() < 0.3")
    for old, new, side in ((plain, blind, "new"), (blind, plain, "old")):
        summary = diff(old, new)
        assert kinds_seen(summary) == {"nil"}
        row = summary["top"][0]
        assert {row["old"]["choice"], row["new"]["choice"]} == {3, "blind_nil"}
        assert row[side]["choice"] == "blind_nil"
        assert run_ask(row["new"]["command"])["answer"]["choice"] == row["new"]["choice"]


def test_bots_that_ignore_their_seed_are_called_out():
    bot = write_mason("dice.py", "def play(self, view): return random.choice(view.legal_cards)")
    screen = " ".join(referee("diff", bot, bot, *SHORT, "--games", 2).stdout.split())
    assert "dice or mason is not deterministic" in screen
    assert "dice-2 is not deterministic" in screen


def test_no_process_is_sent_the_cards_of_two_seats_and_the_result_repeats():
    body = """
    def play(self, view):
        Path(f"seat-{os.getpid()}-{int(view.seat)}").touch()
        return view.legal_cards[-len(view.options)]
    """
    bot = write_bot("bot.py", body)
    args = f"a={bot}", f"b={bot}", "--against", bot, "--option", "b.last=1"
    first = diff(*args, "--out", "d.jsonl", games=2)
    pids = [path.name.split("-")[1] for path in Path().glob("seat-*")]
    assert len(pids) == len(set(pids)) == 12
    Path("d.jsonl").unlink()
    second = diff(*args, "--out", "d.jsonl", "--concurrency", 1, games=2)
    assert first["differences"]
    assert json.dumps(first | {"seconds": 0}) == json.dumps(second | {"seconds": 0})
