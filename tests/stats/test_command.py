"""`referee stats` on made-up records, and its agreement with `referee match`."""

import gc
import json
import random
import tracemalloc
from dataclasses import replace
from pathlib import Path

import pytest

from referee.game.schedule import MAX_GAMES, Schedule
from referee.records.header import BotEntry, SprtSettings
from referee.stats.summary import summarise
from referee.stats.tally import MatchTally
from referee.stats.totals import Digest, MatchTotals
from spades_sdk import Rules
from spades_sdk.deals import Dealer
from tests.records.games import make_header, play_game, save
from tests.support import ROOT, match_inside, read_record, referee, run_inside

pytestmark = pytest.mark.inside("mason", "random")

FIGURES = ("games", "hands", "decisions", "teams", "score", "elo", "points_per_hand", "scouting")
QUICK = ("--rules", ROOT / "tests/matches/one-hand.toml")


def stats(*args):
    return json.loads(run_inside("stats", *args, "--json").stdout)


def played(header, numbers=None):
    return [play_game(header, number) for number in numbers or range(header.schedule.games)]


def summary_of(header, lines):
    tally = MatchTally(header)
    for line in lines:
        tally.add(line)
    return summarise(tally.lineup, tally.totals, tally.sprt)


def with_results(results, **settings):
    """Games that the first team won (W), lost (L) or drew (D)."""
    header = make_header(len(results), rules=Rules(max_hands=1), **settings)
    lines = played(header)
    for line, result in zip(lines, results, strict=True):
        line["winner"] = None if result == "D" else ("NS", "EW")[line["game"] % 2 ^ (result == "L")]
        hand = line["hands"][0]
        hand |= {"bids": dict.fromkeys("NESW", 5), "score": {"NS": -100, "EW": -100}}
        hand |= {"tricks": {"N": 4, "E": 3, "S": 3, "W": 3}, "bags": {"NS": 0, "EW": 0}}
        if winner := line["winner"]:
            hand["bids"] |= {seat: hand["tricks"][seat] for seat in winner}
            hand["score"][winner] = 70 if winner == "NS" else 60
    return header, lines


def test_points_per_hand_count_bags_and_only_hands_that_both_tables_finished():
    header = make_header(4)
    lines = played(header, range(3))
    lines.append(play_game(header, 3, forfeit_at=(1, 9)))

    def lead(line, hand):
        score, bags = (line["hands"][hand][key] for key in ("score", "bags"))
        return score["NS"] - 10 * bags["NS"] - (score["EW"] - 10 * bags["EW"])

    total = (lead(lines[0], 2) - lead(lines[1], 2) + lead(lines[2], 0) - lead(lines[3], 0)) / 2
    summary = summary_of(header, lines)
    assert summary["points_per_hand"]["value"] == pytest.approx(total / 4)
    assert (summary["hands"], summary["hands_in_points"]) == (10, 8)
    assert "covers the 8 of 10 hands" in run_inside("stats", save(header, *lines)).stdout
    assert "This counts 1 forfeit by" in summary["conclusion"]


@pytest.mark.parametrize(
    ("results", "duplicate", "verdict", "words"),
    [
        ("WW" * 20, True, "better", "mine is better than mason."),
        ("LL" * 20, True, "worse", "mine is worse than mason."),
        ("WW", True, None, "more games"),
        ("WL" * 20, True, None, "are level, to within 59 Elo"),
        ("DD", True, None, "are level"),
        ("WWLLLLDL", True, None, "if mason keeps up"),
        ("W", False, None, "more games"),
        ("WWWLD" * 9, False, "better", "mine is better"),
    ],
)
def test_odd_results_read_sensibly(results, duplicate, verdict, words):
    header, lines = with_results(results, duplicate=duplicate)
    summary = summary_of(header, lines)
    assert summary["verdict"] == verdict
    assert summary["score"]["value"] == (results.count("W") + results.count("D") / 2) / len(results)
    assert summary["score"]["low"] < summary["score"]["high"]
    json.dumps(summary, allow_nan=False)
    text = run_inside("stats", save(header, *lines)).stdout
    assert words in " ".join(text.split())
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize(("last", "is_said"), [(100, True), (-900, False)])
def test_points_are_not_said_to_favour_a_team_that_the_final_margins_do_not(last, is_said):
    totals = MatchTotals(Rules(), duplicate=True)
    for _ in range(20):
        totals.add(
            [(Digest(0, (50,), 0, (), []), False), (Digest(0, (-50, -last), 0, (), []), True)]
        )
    conclusion = summarise(("a", "b") * 2, totals, None)["conclusion"]
    assert ("favour" in conclusion) == ("a, on the hands that both" in conclusion) == is_said


def test_the_verdict_is_frozen_in_scheduled_order():
    header, lines = with_results("WW" * 12 + "LL" * 30, sprt=SprtSettings(0, 100))
    in_order = summary_of(header, lines)
    assert (in_order["games"], in_order["sprt"]["verdict"]) == (24, "H1")
    assert summary_of(header, lines[::-1]) == in_order
    assert summary_of(header, lines[1:])["sprt"]["verdict"] is None
    plain = save(replace(header, sprt=None), *lines)
    assert stats(plain)["sprt"] is None
    assert stats(plain, "--sprt", "0,100")["sprt"] == in_order["sprt"]


def test_a_summary_stops_at_a_gap_unless_told_otherwise():
    header = make_header(10)
    path = save(header, *played(header, [9, 8, 7, 6, 4, 3, 2, 1, 0]))
    done = run_inside("stats", path, "--json")
    assert [json.loads(done.stdout)[key] for key in ("games", "games_left_out")] == [4, 5]
    assert "--past-gaps" in done.stderr
    assert stats(path, "--past-gaps")["games"] == 8
    assert "Nothing to judge" in run_inside("stats", save(header)).stdout


@pytest.mark.parametrize("duplicate", [True, False])
def test_a_record_with_only_the_required_keys(duplicate):
    header = make_header(8, duplicate)
    lines = played(header)
    bare = {"format": "spades-record", "version": 1, "seed": "42", "rules": {"max_hands": 3}}
    ours, theirs = summary_of(header, lines), stats(save(bare, *lines[::-1]))
    assert [theirs[key] for key in FIGURES] == [ours[key] for key in FIGURES]
    assert theirs["decisions"] == 56 * theirs["hands"]
    assert stats(save(bare, *lines[4:]))["games"] == 4


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"seats": dict.fromkeys("NESW", "other")}, "other teams"),
        ({"pair": None}, "every game has a pair"),
        ({"pair": 0}, "no duplicate pair"),
    ],
)
def test_games_that_do_not_belong_are_refused(change, words):
    header = make_header(4)
    *lines, last = played(header)
    header = replace(header, schedule=None)
    assert words in run_inside("stats", save(header, *lines, last | change), status=1).stderr


def record(name, games=4, lineup=("mine", "mason"), duplicate=True, **settings):
    header = make_header(schedule=Schedule((lineup * 2,), games, duplicate), **settings)
    return save(header, *played(header), name=name)


def test_pooling_adds_either_order_of_bots_and_counts_deals_once():
    first, other = record("a", 6), record("b", 2, ("mason", "mine"), seed="7")
    a, b, pooled = stats(first), stats(other), stats(first, other, record("longer", 6), first)
    assert (pooled["games"], pooled["games_left_out"], pooled["seed"]) == (8, 12, None)
    assert pooled["teams"][0]["wins"] == a["teams"][0]["wins"] + b["teams"][1]["wins"]
    assert pooled["points_per_hand"]["value"] == pytest.approx(
        (3 * a["points_per_hand"]["value"] - b["points_per_hand"]["value"]) / 4
    )
    assert stats(record("shorter", 2), first)["points_per_hand"] == a["points_per_hand"]


def test_pooling_counts_a_given_deal_once_whatever_the_seed():
    deals = tuple(Dealer("given").deal(number, 0) for number in range(3))
    first, other = record("a", deals=deals[:2]), record("b", deals=deals[1:], seed="7")
    assert stats(first, other)["games"] == 6


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"lineup": ("mine", "random")}, "the other mine vs random"),
        ({"rules": Rules(max_hands=2)}, "max_hands (3 and 2)"),
        ({"duplicate": False}, "only one of them has duplicate pairs"),
        ({"bots": (BotEntry("mine", [], {}, "new"),)}, "mine changed"),
        ({"bots": (BotEntry("mine", [], {"x": "1"}, "old"),)}, "different options"),
    ],
)
def test_pooling_refuses_records_that_differ(settings, words):
    first = record("a", bots=(BotEntry("mine", [], {}, "old"),))
    assert words in run_inside("stats", first, record("b", **settings), status=2).stderr


@pytest.mark.slow
def test_names_stay_text_and_fit_an_ascii_terminal():
    path = record("a", lineup=("[red]:fire:\x1b[2J", "x" * 64))
    text = referee("stats", path, env={"PYTHONIOENCODING": "ascii"}).stdout
    assert "[red]:fire:\\x1b[2J" in text
    assert "\x1b" not in text
    assert "\\u" not in text


@pytest.mark.slow
def test_memory_is_flat():
    header = make_header(MAX_GAMES, rules=Rules(max_hands=1))
    pair, tally, rng = played(header, range(2)), MatchTally(header), random.Random(1)
    held = []
    tracemalloc.start()
    for number in range(3000):
        times = {"N": [rng.randrange(10**5, 10**7) for _ in range(14)]}
        tally.add(pair[number % 2] | {"game": number, "pair": number // 2, "think_us": times})
        if number in (999, 2999):
            gc.collect()  # Also empties the lists of spare tuples.
            held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[1] - held[0] < 50_000


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--sprt", "5"], "two Elo differences"),
        (["--sprt", "5,0"], "ELO0 below ELO1"),
        (["--sprt", "0,nan"], "ELO0 below ELO1"),
        (["--sprt", "0,5", "--beta", "5"], "below 0.5"),
        (["--alpha", "0.1"], "add one"),
    ],
)
def test_bad_sprt_flags(flags, words):
    assert words in run_inside("match", "random", "random", *flags, status=2).stderr


@pytest.mark.slow
def test_an_sprt_runs_to_a_verdict_resumes_and_agrees_with_stats():
    bots = ("mason", "random", "--shared-process")
    whole = match_inside(*bots, "--sprt", "-20,100", *QUICK, "--seed", 1, "--out", "m.jsonl")
    assert whole["sprt"]["verdict"] == "H1"
    assert stats("m.jsonl") == whole | {"logs": {}}
    header, games = read_record("m.jsonl")
    save(header, *games[:5], name="cut.jsonl")
    assert stats("cut.jsonl")["sprt"]["verdict"] is None
    run_inside("match", *bots, "--resume", "cut.jsonl", "--alpha", 0.1, status=2)
    resumed = match_inside(*bots, "--resume", "cut.jsonl")
    assert (resumed["games"], resumed["sprt"]) == (whole["games"], whole["sprt"])
    before = Path("cut.jsonl").read_bytes()
    assert match_inside(*bots, "--resume", "cut.jsonl")["sprt"] == whole["sprt"]
    assert Path("cut.jsonl").read_bytes() == before


@pytest.mark.slow
def test_games_cap_an_sprt():
    summary = match_inside(
        "random", "random", "--shared-process", *QUICK, "--sprt", "0,5", "--games", 2
    )
    assert (summary["games"], summary["sprt"]["verdict"]) == (2, None)
    assert summary["conclusion"].startswith("Too close to call")
