"""The command and its figures, with coaches whose opinions are known."""

import json
import shlex
import signal
import subprocess
from pathlib import Path

import pytest

import referee
from referee.analysis.review import sample
from referee.analysis.review.run import Review
from referee.matches.settings import Settings
from referee.seats.listener import Listener
from spades_bots.mason import Mason
from spades_bots.random import RandomBot
from spades_sdk import DECK, Bot, Rules, View
from tests.support import REFEREE, ROOT, run_inside, wait_until, write_bot

STORED = ROOT / "tests" / "release" / "stored" / "records"
LOW_COACH = """
def bid(self, view):
    for bid in view.legal_bids:
        view.report(bid, points=-20 * abs(bid - 3))
    return view.legal_bids[0]
def play(self, view):
    for card in view.legal_cards:
        view.report(card, points=-12 * (card != view.legal_cards[0]))
    return view.legal_cards[0]
"""


class Plain(Bot):
    def bid(self, view):
        return view.nearest_bid(3)

    def play(self, view):
        return view.legal_cards[0]


class Five(Plain):
    def bid(self, view):
        return 5


class Low(Plain):
    """To him, each trick from a bid of 3 costs 20 points, and any card but the first costs 12."""

    def value(self, view, choice):
        if view.kind == "bid":
            return -20 * abs(choice - 3)
        return -12 * (choice != view.legal_cards[0])

    def bid(self, view):
        for choice in view.legal_bids or view.legal_cards:
            view.report(choice, points=self.value(view, choice))
        return choice

    play = bid


class Noise(Low):
    def value(self, view, choice):
        return view.rng.gauss(0, 5)


def record(*bots, out="m.jsonl", games=2, target=100, **keywords):
    referee.match(*bots, games=games, seed="review", out=out, target=target, **keywords)
    return Path(out)


def review(path, coach=Low, bots=(), **settings):
    run = Review(Path(path), coach, bots, Settings.read(settings), Listener())
    run.play()
    return run


def by_name(run):
    return {bot["name"]: bot for bot in run.summary()["bots"]}


def test_a_loss_is_what_the_coach_says_for_both_seats_of_a_team():
    run = review(record(Five, Plain, games=4))
    five, plain = by_name(run)["Five"], by_name(run)["Plain"]
    assert (
        five["loss_per_hand"]["value"] == five["kinds"]["bidding"]["loss_per_hand"]["value"] == 80
    )
    assert five["loss_per_hand"]["low"] < 80 < five["loss_per_hand"]["high"]
    assert five["mistakes"] == 2 * five["hands"] == 2 * run.summary()["hands"]
    assert (plain["loss_per_hand"]["value"], plain["mistakes"]) == (0, 0)
    worst = run.summary()["mistakes"][0]
    assert (worst["bot"], worst["choice"], worst["best"], worst["loss"]) == ("Five", 5, 3, 40)
    assert 0.01 < worst["chance_lost"] < 0.2


@pytest.mark.parametrize("rate", [0.0005, 0.002])
def test_a_chance_becomes_points_at_the_coachs_own_rate(rate):
    class Chancy(Low):
        def bid(self, view):
            lead = view.score[view.team] - view.score[1 - view.team]
            for choice in view.legal_bids or view.legal_cards:
                points = max(-100, self.value(view, choice))
                view.report(choice, points=points, win=0.5 + rate * (lead + points))
            return choice

        play = bid

    path = record(Five, Plain, rules=Rules(max_hands=1))
    worst = review(path, Chancy).summary()["mistakes"][0]
    assert (worst["loss"], worst["chance_lost"]) == (40, pytest.approx(40 * rate))


def test_a_coach_that_is_all_noise_finds_no_loss():
    # The best of his values is some 5 points above a choice's, which would be 100 a hand.
    for bot in by_name(
        review(record(Mason, RandomBot, games=8, rules=Rules(max_hands=2)), Noise)
    ).values():
        assert bot["loss_per_hand"]["low"] < 0 < bot["loss_per_hand"]["high"]
        assert abs(bot["loss_per_hand"]["value"]) < 20
        assert bot["mistakes"] <= bot["decisions"] / 200


def test_the_library_gives_the_commands_keys():
    path = record(Five, Plain, rules=Rules(max_hands=1))
    result = referee.review(path, coach=Low, bot="Five", html="r.html")
    assert [(bot.name, bot.loss_per_hand.value) for bot in result.bots] == [("Five", 80)]
    assert (result.mistakes[0].choice, result.mistakes[0].best) == (5, 3)
    assert result.to_dict().keys() == review(path).summary().keys()
    assert "Five loses 80.0 points a hand" in repr(result) and Path("r.html").exists()
    for wrong in ({"seed": 1}, {"bot": Five}, {"html": 3}):
        with pytest.raises(referee.InputError):
            referee.review(path, coach=Low, **wrong)


def test_a_game_is_judged_alike_in_any_sample():
    path = record(Mason, RandomBot, games=4, rules=Rules(max_hands=2))
    whole, part = review(path, Noise).judged(), review(path, Noise, ["Mason"], games=2).judged()
    assert list(part.games) == [0, 1]
    assert part.games[1] == [each for each in whole.games[1] if each.seat % 2 == 1]


def test_blind_nil_is_judged_without_the_cards():
    class Blind(Plain):
        def blind_nil(self, view):
            return view.seat < 2

    class Wary(Low):
        def blind_nil(self, view):
            assert not view.hand
            view.report(False, points=0)
            view.report(True, points=30 if view.seat >= 2 else -50)
            return False

    path = record(Blind, Blind, rules=Rules(max_hands=1), games=1, no_duplicate=True)
    found = review(path, Wary).summary()["mistakes"]
    assert [(m["seat"], m["choice"], m["best"], m["loss"]) for m in found] == [
        ("N", "blind_nil", "no_blind_nil", 50),
        ("E", "blind_nil", "no_blind_nil", 50),
        ("S", "no_blind_nil", "blind_nil", 30),
        ("W", "no_blind_nil", "blind_nil", 30),
    ]
    assert not any(mistake["position"]["hand"] for mistake in found)
    assert review(path, Low).warnings == [
        "Low did not value 2 decisions, so the losses leave them out"
    ]


@pytest.mark.parametrize("path", sorted(STORED.iterdir()), ids=lambda path: path.name)
def test_released_records_are_reviewed(path):
    bot = next(referee.read_record(path)).seats[0]
    assert by_name(review(path, bots=[bot], games=1))[bot]["loss_per_hand"]["value"] > 0


@pytest.mark.parametrize(
    "keywords",
    [{"hand_pairs": True}, {"against": Plain}, {"rules": Rules(bidding="suicide", max_hands=1)}],
)
def test_other_kinds_of_match_count_the_real_hands(keywords):
    path = record(Mason, RandomBot, **{"rules": Rules(max_hands=1)} | keywords)
    hands = sum(len(game.line["hands"]) for game in referee.read_record(path))
    assert review(path).summary()["hands"] == hands


@pytest.mark.inside("mason")
def test_a_persons_game_is_reviewed_without_an_interval():
    Path("rules.toml").write_text("max_hands = 1\nblind_nil = false")
    cards = "\n".join(map(str, DECK)) + "\n"
    flags = "--seed", 1, "--rules", "rules.toml", "--out", "p.jsonl"
    run_inside("play", *flags, input="5\n" + cards * 13)
    you = by_name(review("p.jsonl", bots=["you"]))["you"]
    assert you["kinds"]["bidding"]["loss_per_hand"] == {"value": 40, "low": None, "high": None}


def test_a_hand_that_a_forfeit_cut_short_is_left_out():
    class Quits(Five):
        def play(self, view):
            return view.legal_cards[99 * int(view.options["hand"] == str(view.hand_number))]

    path = record(Quits, Plain, target=500, options={"Quits": {"hand": 1}})
    found = by_name(review(path))["Quits"]
    assert (found["hands"], found["loss_per_hand"]["value"]) == (2, 80)
    with pytest.raises(referee.InputError, match="forfeited before a hand was finished"):
        review(record(Quits, Plain, out="none.jsonl", options={"Quits": {"hand": 0}}))


def test_a_tournaments_sample_has_every_pairing_on_different_deals(monkeypatch):
    monkeypatch.setattr(sample, "DEFAULT_HANDS", 24)
    referee.tournament([Plain, Five, Mason], games=6, rules=Rules(max_hands=1), out="t.jsonl")
    said = []
    _, lessons = sample.read_sample(Path("t.jsonl"), (), None, said.append)
    assert [(each.line["match"], each.deals) for each in lessons[::2]] == [(0, 0), (1, 1), (2, 2)]
    assert said == ["Reviewing a sample of 6 games; --games N takes more."]
    _, lessons = sample.read_sample(Path("t.jsonl"), (), 18, said.append)
    for part in sample.in_parts(lessons, 18):
        assert sorted(each.deals for each in part) == [0, 0, 1, 1, 2, 2]


@pytest.mark.inside("coach.py")
def test_the_report_has_a_command_and_a_test_that_run():
    write_bot("five.py", "def bid(self, view): return 5")
    write_bot("coach.py", LOW_COACH)
    record(type("five", (Five,), {}), Plain)
    text = run_inside("review", "m.jsonl", "--coach", "coach.py", "--html", "r.html").stdout
    assert "five loses 80.0 points a hand" in text and "This is coach's opinion" in text
    assert Path("r.html").read_text(encoding="utf-8").lower().startswith("<!doctype html")
    lines = [line.strip() for line in text.splitlines()]
    at = next(n for n, line in enumerate(lines) if " ask five.py m.jsonl " in line)
    assert "five bid 5 (the same)" in run_inside(*shlex.split(lines[at])[1:]).stdout
    code = "\n".join(lines[at + 1 : at + 3])
    exec(code, {"View": View, "bot": Plain()})
    with pytest.raises(AssertionError):
        exec(code, {"View": View, "bot": Five()})


@pytest.mark.inside("mason", "coach.py")
@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        (["--coach", "mason"], 2, "mason cannot coach, as it does not say what its choices are"),
        (["--coach", "manual"], 2, "review starts its coach itself"),
        (["--coach", "coach.py"], 1, "the coach coach failed in game 0, hand 0, decision 4"),
        (["--coach", "mason", "--bot", "x"], 2, "has no bot named 'x'; its bots are "),
        (["--coach", "mason", "--games", "10001"], 2, "--games is at most 10,000"),
        (["--html", "m.jsonl"], 2, "is the record itself"),
    ],
)
def test_bad_input_is_explained(flags, status, message):
    write_bot("coach.py", "def play(self, view): return 1 / 0")
    record(Five, Plain, games=1, no_duplicate=True, rules=Rules(max_hands=1))
    assert message in run_inside("review", "m.jsonl", *flags, status=status).stderr


@pytest.mark.slow
def test_a_coach_process_sees_one_hand_of_a_deal_in_the_order_of_play():
    spy = LOW_COACH.replace(
        "def play(self, view):",
        "def play(self, view):\n"
        "    with open(Path(view.options['to'], str(os.getpid())), 'a') as file:\n"
        "        print(view.seat, len(view.plays), file=file)",
    )
    Path("seen").mkdir()
    path = record(Mason, RandomBot, rules=Rules(max_hands=1))
    review(path, write_bot("spy.py", spy), options=[f"spy.to={Path('seen').absolute()}"])
    seen = [list(map(str.split, log.read_text().splitlines())) for log in Path("seen").iterdir()]
    assert len(seen) == 8
    for asked in seen:
        assert len({seat for seat, _ in asked}) == 1
        assert asked == sorted(asked, key=lambda each: int(each[1]))


@pytest.mark.slow
def test_ctrl_c_reports_the_games_that_are_done():
    stalls = LOW_COACH.replace(
        "def bid(self, view):",
        "def bid(self, view):\n"
        "    SEEN.update([tuple(view.hand)] * (view.score == [0, 0]))\n"
        "    if len(SEEN) > 2:\n"
        "        Path(view.options['to']).touch()\n"
        "        time.sleep(100)",
    )
    write_bot("coach.py", stalls, "SEEN = set()")
    record(Five, Plain, games=8, rules=Rules(max_hands=1))
    flags = ["--coach", "coach.py", "--option", f"coach.to={Path('stalled').absolute()}"]
    command = [*REFEREE, "review", "m.jsonl", "--bot", "Five", "--concurrency", "2", "--json"]
    with subprocess.Popen([*command, *flags], stdout=-1, stderr=-1, text=True) as process:
        wait_until(Path("stalled").exists)
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate(timeout=60)
    summary = json.loads(output)
    assert process.returncode == 130 and 3 <= summary["games"] <= 4
    assert f"Interrupted, with {summary['games']} games reviewed." in errors
    assert summary["bots"][0]["loss_per_hand"]["value"] == 80


def test_a_given_partner_is_reviewed_only_when_it_is_named():
    path = record(Plain, Mason, partner=Five)
    for bots, reviewed in (((), {"Plain", "Mason"}), (["Five"], {"Five"})):
        assert {
            bot["name"] for bot in referee.review(path, coach=Low, bot=bots).to_dict()["bots"]
        } == reviewed
