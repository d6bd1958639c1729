"""`referee play`, with a person made of piped input."""

import re
import signal
import subprocess
from pathlib import Path

import psutil
import pytest

from referee.playing.prompts import read_answer
from spades_sdk import DECK, Card, View
from tests.support import REFEREE, read_record, referee, run_inside, write_bot

# Whatever is asked, one of these lines is a legal answer.
ANYTHING = "".join(f"{word}\n" for word in ("n", "3", *DECK)) * 40
HAND = "hand: SAK3 HQT2 D9854 CQJ2"
UTF8 = {"LC_ALL": "C.UTF-8", "COLUMNS": "80"}


def play(typed, *args, env=UTF8):
    done = referee("play", "--seed", 1, "--out", "p.jsonl", *args, input=typed, env=env)
    run_inside("verify", "p.jsonl")
    return done.stdout + done.stderr, read_record("p.jsonl")[1][0]


@pytest.mark.slow
def test_a_whole_game_in_plain_ascii():
    Path("rules.toml").write_text("max_hands = 2")
    screen, game = play(ANYTHING, "--rules", "rules.toml", env={**UTF8, "LC_ALL": "C"})
    assert game["seats"] == {"N": "mason", "E": "mason", "S": "you", "W": "mason"}
    assert game["end"] == "max_hands"
    assert screen.isascii() and "\x1b" not in screen
    assert max(map(len, screen.splitlines())) <= 80
    tricks = " ".join(re.findall(r"^Trick \d+:(.*)", screen, re.MULTILINE)).replace("10", "T")
    assert re.findall(r"\b[CDHS]\w\b", tricks) == [
        c for h in game["hands"] for c in h["plays"].split()
    ]
    scores = re.findall(r"^We .* [-+]\d+ +(-?\d+) +\d+$", screen, re.MULTILINE)
    assert scores == [str(hand["score"]["NS"]) for hand in game["hands"]]
    assert game["notes"] and not any(note["text"] in screen for note in game["notes"])


@pytest.mark.slow
def test_blind_nil_comes_before_the_cards_and_bots_keep_their_secrets():
    body = (
        "def bid(self, view): print('secret'); view.note('secret'); return int(view.options['n'])"
    )
    bots = (write_bot("loud.py", body), "random", "mason", "--option", "loud.n=7")
    Path("deals.txt").write_text(
        "N:AKQJT98765432... .AKQJT98765432.. ..AKQJT98765432. ...AKQJT98765432"
    )
    screen, game = play("help\ny\n", *bots, "--seat", "east", "--deals", "deals.txt")
    before, after = screen.split("Bid blind nil? (y/N): y")
    assert "♥" not in before and "[♥A] [♥K]" in after
    assert "secret" not in screen and "secret" in Path("p.logs/loud.log").read_text()
    assert list(game["seats"].values()) == ["loud", "you", "random", "mason"]
    assert [game["hands"][0]["bids"][seat] for seat in "NE"] == [7, "blind_nil"]
    assert (game["winner"], game["faults"][0]["detail"]) == ("NS", "left the table")


@pytest.mark.slow
def test_a_bots_fault_ends_the_game():
    bot = write_bot("bad.py", "def bid(self, view): return 99")
    screen, game = play("x" * 10_000, bot, "--seat", "E")
    assert "North (bad) bid 99" in screen and "You win by forfeit" in screen
    assert game["winner"] == "EW"


@pytest.mark.slow
def test_ctrl_c_at_a_prompt_leaves_nothing_behind():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*REFEREE, "play", "random", "--out", "p.jsonl"], **pipes) as process:
        seen = b""
        while not seen.endswith(b"(y/N): "):
            more = process.stdout.read1()
            assert more
            seen += more
        children = psutil.Process(process.pid).children()
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == 130
        assert process.stderr.read().split() == b"Interrupted. No game was recorded.".split()
    alive = psutil.wait_procs(children, 30)[1]
    assert children and all(child.status() == psutil.STATUS_ZOMBIE for child in alive)
    assert not Path("p.jsonl").exists()


@pytest.mark.slow
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGHUP, 143)])
def test_ctrl_c_or_closing_the_terminal_keeps_the_game_so_far(number, status):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = ["env", "--default-signal=HUP", *REFEREE, "play", "random", "--out", "p.jsonl"]
    with subprocess.Popen(command, **pipes) as process:
        process.stdin.write(b"n\n3\n")
        process.stdin.flush()
        seen = b""
        while b"Your card:" not in seen and b"Your card (" not in seen:
            more = process.stdout.read1()
            assert more
            seen += more
        process.send_signal(number)
        assert process.wait(120) == status
        assert b"referee replay p.jsonl" in process.stderr.read()
    assert "when the game was stopped" in run_inside("replay", "p.jsonl").stdout


@pytest.mark.parametrize(
    ("args", "reason"),
    [
        (("mason", "random"), "one bot (for all three seats) or three"),
        (("--seat", "X"), "write N, E, S or W"),
        (("you=mason",), "NAME=BOT"),
        (("--out", "taken"), "never overwritten"),
    ],
)
def test_bad_usage(args, reason):
    Path("taken").write_text("mine")
    assert reason in run_inside("play", *args, input="", status=2).stderr
    assert Path("taken").read_text() == "mine"


@pytest.mark.parametrize("typed", ["10h", "H10", "th", "HT", "10♥", "♥ 10", "[♥10]", "10", "t"])
def test_spellings_of_a_card(typed):
    assert read_answer(typed, View.from_text(f"{HAND}; trick: H5")) == Card.parse("HT")


@pytest.mark.parametrize(
    ("position", "typed", "reason"),
    [
        ("trick: H5", "as", "follow suit: hearts were led"),
        ("trick: H5", "ah", "do not hold HA"),
        ("trick: H5", "k", "no K that you may play"),
        ("trick: H5", "hq2", "not a card"),
        ("trick: H5", "", "Which one"),
        ("seat: S; bids: S 3", "a♠", "until spades are broken"),
        ("seat: S; bids: S 3", "q", "HQ CQ"),
        ("seat: S", "14", "1 to 13, or nil"),
        ("seat: S", "-1", "not a bid"),
        ("seat: S", "n", "not a bid"),
        ("seat: S", "blind nil", "seen your cards"),
        ("seat: S; bids: N 9; rules: cap_team_bid=true", "5", "partner bid 9"),
    ],
)
def test_refusals_give_the_reason(position, typed, reason):
    with pytest.raises(ValueError, match=reason):
        read_answer(typed, View.from_text(f"{HAND}; {position}"))


@pytest.mark.parametrize(
    ("rules", "typed", "reason"),
    [
        ("bidding=whiz", "4", "In Whiz a player bids .* Type 3, or nil."),
        ("bidding=mirror", "nil", "In Mirror .* Type 3."),
        ("bidding=suicide", "2", "at least 4. Type 4 to 13, or nil."),
        ("bidding=suicide; bids: N nil", "nil", "partner bid nil, and in Suicide .* Type 4 to 13."),
        ("bidding=suicide; bids: N 5", "4", "partner bid 5, .* Type nil."),
        ("min_team_bid=4; bids: N 1", "2", "a team bids at least 4. Type 3 to 13."),
        ("bidding=whiz", "", "not a bid"),
    ],
)
def test_a_barred_bid_is_told_the_house_rule(rules, typed, reason):
    with pytest.raises(ValueError, match=reason):
        read_answer(typed, View.from_text(f"{HAND}; seat: S; rules: {rules}"))


@pytest.mark.inside("mason")
def test_enter_makes_a_forced_bid():
    Path("rules.toml").write_text("bidding = 'mirror'")
    args = "--seed", 1, "--rules", "rules.toml", "--out", "p.jsonl"
    screen = run_inside("play", *args, input="\n").stdout
    (hand,) = read_record("p.jsonl")[1][0]["hands"]
    assert "House rules: Mirror" in screen
    assert f"Your bid (Enter bids {hand['bids']['S']}, the only legal one)" in screen


@pytest.mark.inside("mason")
def test_the_blind_nil_offer_says_when_nil_is_forced():
    Path("rules.toml").write_text("bidding = 'suicide'")
    screen = run_inside("play", "--seed", 4, "--rules", "rules.toml", input="n\n\n").stdout
    assert "You must bid nil. Bid it blind" in screen and "(you)  bid nil, took 0" in screen
