"""`referee ask` and `View.from_record`, held against what a bot really saw in a match."""

import gzip
import hashlib
import json
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from spades_sdk import View
from tests.support import REFEREE, read_record, referee, run_inside, write_bot

# Its note is a digest of all that it was sent.
WITNESS = """
def blind_nil(self, view):
    view.note(digest(view))
    return view.seed % 4 == 0
def bid(self, view):
    view.note(digest(view))
    return view.seed % 5
def play(self, view):
    view.note(digest(view))
    print("thinking \\x1b[2J")
    if view.options.get("fail") == str(len(view.plays)):
        raise KeyError("planted")
    return view.rng.choice(view.legal_cards)
"""
DIGEST = "import hashlib\ndef digest(view): return hashlib.sha1(str(view).encode()).hexdigest()"
QUICK = ("--games", 4, "--seed", "ask", "--shared-process", "--rules", "rules.toml")


def digest(view):
    return hashlib.sha1(str(view).encode()).hexdigest()


def record_match(*flags):
    write_bot("witness.py", WITNESS, DIGEST)
    Path("rules.toml").write_text("max_hands = 2")
    run_inside("match", "witness.py", "other=witness.py", *QUICK, "--out", "m.jsonl", *flags)
    return read_record("m.jsonl")[1]


def ask(*args, bot="witness.py", status=0):
    return json.loads(run_inside("ask", bot, "m.jsonl", "--json", *args, status=status).stdout)


@pytest.mark.slow
@pytest.mark.parametrize("flags", [(), ("--no-duplicate",)])
def test_the_sdk_loads_every_view_that_was_sent(flags):
    games = record_match("--option", "witness.mood=a b", *flags)
    saved = b"\xef\xbb\xbf" + Path("m.jsonl").read_bytes().replace(b"\n", b"\r\n\r\n")
    Path("m.gz").write_bytes(gzip.compress(saved))
    for game in games:
        assert len(game["notes"]) == 56 * len(game["hands"])
        for note in game["notes"]:
            place = {"game": game["game"], "hand": note["hand"], "decision": note["decision"]}
            view = View.from_record("m.gz", **place)
            bid = game["hands"][note["hand"]]["bids"]["NESW"[view.seat]]
            if note["decision"] < 4 and bid == "blind_nil":
                view = View.from_record("m.jsonl", **place, unseen=True)
            assert digest(view) == note["text"]


@pytest.mark.slow
def test_a_bot_gets_the_same_view_and_options_again():
    games = record_match("--option", "witness.mood=calm", "--option", "other.mood=calm")
    bids = [
        (game["game"], number, ("NESW".index(seat) - number) % 4, bid)
        for game in games
        for number, hand in enumerate(game["hands"])
        for seat, bid in hand["bids"].items()
    ]
    blind = next(bid[:3] for bid in bids if bid[3] == "blind_nil")
    seen = next(bid[:3] for bid in bids if bid[3] != "blind_nil")
    for place in (blind, seen, (3, 0, 30)):
        flags = ("--game", place[0], "--hand", place[1], "--decision", place[2])
        report = ask(*flags)
        for key in ("choice", "note"):
            assert report["answer"][key] == report["recorded"][key]
        assert report["declined_blind_nil"] == (place == seen)
        assert digest(View.from_text(report["position"])) == report["recorded"]["note"]
    assert "mood=wild" in ask(*flags, "--option", "witness.mood=wild")["position"]
    assert "mood" not in ask(*flags, bot="stranger=witness.py")["position"]


@pytest.mark.slow
def test_a_forfeit_is_asked_again_with_its_trace():
    record_match("--option", "witness.fail=0")
    done = referee("ask", "witness.py", "m.jsonl", status=1)
    assert done.stdout.count("forfeited (crash): raised KeyError: 'planted'") == 2
    assert done.stdout.count("| Traceback") == 2
    assert "[witness] thinking \\x1b[2J" in done.stderr
    pasted = View.from_text(textwrap.dedent(done.stdout.split("\n\n")[1]))
    assert str(pasted) == str(View.from_record("m.jsonl", game=0, hand=0, decision=4))
    mended = ask("--option", "witness.fail=no")
    assert mended["answer"]["choice"] in mended["legal"]
    assert mended["recorded"]["choice"] is None

    for place, told in (((9, 0, 0), "0 to 3"), ((0, 1, 0), "hands 0 to 0"), ((0, 0, 5), "0 to 4")):
        keys = dict(zip(("game", "hand", "decision"), place, strict=True))
        flags = [f"--{key}={number}" for key, number in keys.items()]
        assert told in run_inside("ask", "mason", "m.jsonl", *flags, status=2).stderr
        with pytest.raises(ValueError, match=told):
            View.from_record("m.jsonl", **keys)


@pytest.mark.slow
def test_a_manual_bot_is_asked_and_the_recorded_command_is_not_run():
    record_match()
    Path("witness.py").rename("moved.py")
    Path("witness.py").write_text("open('ran', 'w')")
    command = [*REFEREE, "ask", "witness=manual", "m.jsonl", "--hand=0", "--decision=4"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            told = process.stderr.readline() + process.stderr.readline()
            env = {**os.environ, **dict(re.findall(r"(SPADES_\w+)=(\S+)", told))}
            subprocess.run([sys.executable, "moved.py"], env=env, check=True, timeout=120)
            assert "(the same)" in process.communicate(timeout=120)[0]
        finally:
            process.kill()
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"hello", "not a record"),
        (b"\x1f\x8bjunk", "gzip data is cut short"),
        (b'{"format": "spades-record", "version": 2}', "newer"),
        (b'{"format": "spades-record", "version": 1}\n{"game": 0}', "damaged"),
        (b'{"format": "spades-record", "version": 1}\n{"game": 0, "ha', "no finished game"),
    ],
)
def test_the_sdk_refuses_a_bad_record(data, reason):
    Path("bad.jsonl").write_bytes(data)
    with pytest.raises(ValueError, match=reason):
        View.from_record("bad.jsonl", game=0, hand=0, decision=0)
