"""The seeded runs. They expect the stored inputs in the current folder."""

import csv
import json
from pathlib import Path

from tests.release.pins import keys_of, without
from tests.support import read_record, run_inside

PATIENT = ("--move-time", "60s", "--startup-time", "120s")
RUNS = {
    "duplicate": "match mason random --games 12",
    "house": "match mason random b=mason noter.py --games 6 --no-duplicate --rules house.toml",
    "deals": "match mason random --deals deals.pbn --target 150",
    "charlie": "match charlie mason --games 2 --rules one.toml",
    "tournament": "tournament mason random plain.py --games 4 --target 150 --csv table.csv",
    "notes": "match noter.py mason --games 4 --rules four.toml --option noter.word=hello",
    "folder": "match folder mason --games 8 --rules one.toml --sprt 0,10",
}
HAND_PAIRS = {
    "pairs": "match stumbler.py mason --hand-pairs --games 12 --rules four.toml",
    "third": "match plain.py random --against mason --hand-pairs --games 8 --target 150",
}


def run_json(*args, **kwargs):
    return json.loads(run_inside(*args, "--json", **kwargs).stdout)


def play(name, words=None, seed=None):
    """Write NAME.jsonl, and return the summary."""
    sharing = () if name == "duplicate" else ("--shared-process",)
    flags = ("--seed", seed or name, "--out", f"{name}.jsonl", *PATIENT, *sharing)
    return run_json(*(words or (RUNS | HAND_PAIRS)[name]).split(), *flags)


def content(path):
    """A record without what depends on the machine, and without messages for people."""
    header, games = read_record(path)
    header = without(header, "referee", "command")
    games = without(games, "elapsed", "think_us", "cpu_us", "detail", "trace")
    return {"header": header, "games": games}


def figures(summary, *more):
    """The values that repeat, and the keys of the rest."""
    return {"keys": keys_of(summary), "values": without(summary, "conclusion", *more)}


def live_figures(summary):
    timings = ("seconds", "think_seconds", "median_ms", "longest_ms")
    return figures(summary, *timings, "logs", "detail", "trace", "command", "position")


def columns(text):
    """A CSV file by column, each with its place."""
    rows = csv.reader(text.removeprefix("\ufeff").splitlines())
    return {name: [i, *cells] for i, (name, *cells) in enumerate(zip(*rows, strict=True))}


def observe_run(name):
    seen = {"summary": live_figures(play(name))}
    if name == "tournament":
        seen["csv"] = columns(Path("table.csv").read_text(encoding="utf-8"))
    return seen


def observe_ask():
    return live_figures(run_json("ask", "noter.py", "notes.jsonl", "--game", 0, status=1))


def observe_diff():
    words = "diff plain.py noter.py --games 2 --seed diff --rules four.toml --out diff.jsonl"
    return live_figures(run_json(*words.split(), *PATIENT))


def observe_check():
    return keys_of(run_json("check", "plain.py", *PATIENT))


TOOLS = {"ask": observe_ask, "diff": observe_diff, "check": observe_check}
