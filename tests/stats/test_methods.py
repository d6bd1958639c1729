import json
import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.stats import intervals
from referee.stats.scouting import Scouting
from referee.stats.sprt import log_likelihood_ratio
from spades_sdk import Rules
from tests.records.games import make_header, play_game

COUNTS = st.lists(st.integers(0, 3) | st.integers(0, 10**6), min_size=5, max_size=5).filter(any)


def llr(counts, elo0, elo1):
    return log_likelihood_ratio(counts, intervals.score_of(elo0), intervals.score_of(elo1))


def test_the_llr_of_a_known_run():
    assert round(llr([379, 10170, 21828, 10640, 343], 0, 2), 3) == 3.126


def test_the_llr_of_a_sweep_and_of_twins_grows_steadily():
    score = intervals.score_of(10)
    assert llr([0, 0, 0, 0, 9], 0, 10) == pytest.approx(9 * math.log(2 * score))
    assert llr([0, 0, 9, 0, 0], 0, 10) == pytest.approx(9 * math.log(2 - 2 * score))


@given(COUNTS, st.integers(-1000, 999), st.integers(1, 1000))
def test_the_llr_is_the_same_from_the_other_side(counts, elo0, gap):
    elo1 = min(1000, elo0 + gap)
    mirrored = -llr(counts[::-1], -elo1, -elo0)
    assert llr(counts, elo0, elo1) == pytest.approx(mirrored, rel=1e-6, abs=1e-3)


@given(COUNTS)
def test_an_interval_has_width_and_agrees_with_the_chance_and_the_games_needed(counts):
    value, low, high = intervals.score_interval(counts)
    assert 0 <= low <= value <= high <= 1
    assert low < high
    assert intervals.score_interval(counts[::-1]).low == pytest.approx(1 - high)
    assert (intervals.chance_better(counts) > 0.975) == (low > 0.5)
    assert (intervals.samples_to_decide(counts) == 0) == (low > 0.5 or high < 0.5)


def test_playing_the_samples_needed_decides():
    counts = [10, 0, 26, 0, 14]
    growth = 1 + intervals.samples_to_decide(counts) / 50
    assert intervals.score_interval([n * growth for n in counts]).low > 0.5
    assert intervals.score_interval([n * growth * 0.98 for n in counts]).low < 0.5


@pytest.mark.parametrize(("failed_nil", "sets", "bags"), [("bags", 1, 2), ("partner", 0, 1)])
def test_scouting_of_a_worked_hand(failed_nil, sets, bags):
    line = {
        "seats": {"N": "a", "E": "b", "S": "a", "W": "c"},
        "hands": [
            {
                "bids": {"N": "nil", "E": "blind_nil", "S": 5, "W": 4},
                "tricks": {"N": 2, "E": 0, "S": 4, "W": 7},
                "score": {},
            },
            {"bids": {"E": "nil"}},
        ],
        "faults": [{"seat": "S", "kind": "crash"}],
    }
    scouting = Scouting(Rules(failed_nil_tricks=failed_nil))
    scouting.add(line)
    a, b, c = (scouting.profile(name).summary() for name in "abc")
    assert (a["hands"], a["set_rate"], a["bags_per_hand"]) == (1, sets, bags)
    assert (a["bid_error"], a["bid_bias"], c["bid_bias"], b["bid_error"]) == (1, -1, 3, None)
    assert (a["nil"], b["nil"]) == ({"tried": 1, "made": 0}, {"tried": 0, "made": 0})
    assert b["blind_nil"] == {"tried": 1, "made": 1}
    assert a["opposing_nils"] == {"faced": 1, "broken": 0}
    assert b["opposing_nils"] == c["opposing_nils"] == {"faced": 1, "broken": 1}
    assert (c["set_rate"], c["bags_per_hand"]) == (0, 3)
    assert (a["faults"]["crash"], b["faults"]["crash"]) == (1, 0)
    assert set(a["think_seconds"].values()) == {None}


def test_scouting_survives_json_and_keeps_think_times():
    header, rng = make_header(6), random.Random(1)
    lines = [play_game(header, number) for number in range(6)]
    whole = Scouting(header.rules)
    times = []
    for line in lines:
        seat = "NE"[line["game"] % 2]
        line["think_us"] = {seat: [int(rng.lognormvariate(7, 2)) for _ in range(500)]}
        times += line["think_us"][seat]
        whole.add(line)
    stored = Scouting.from_json(json.loads(json.dumps(whole.to_json())), header.rules)
    assert stored.to_json() == whole.to_json()
    times.sort()
    think = stored.profile("mine").summary()["think_seconds"]
    exact = {"median": times[1499] / 1e6, "p99": times[2969] / 1e6, "longest": times[-1] / 1e6}
    assert think.pop("cpu") is None
    assert think == pytest.approx(exact, rel=0.04)
