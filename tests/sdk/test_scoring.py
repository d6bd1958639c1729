import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spades_sdk import Rules, score_hand
from tests.support import ROOT

CASES = json.loads((ROOT / "tests/data/scoring.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("team", [0, 1])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["case"])
def test_worked_example(case, team):
    bids, tricks = [1] * 4, [13 - sum(case["tricks"])] * 2 + [0, 0]
    bids[team::2], tricks[team::2] = case["bids"], case["tricks"]
    score, bags = [0, 0], [0, 0]
    score[team], bags[team] = case["before"]["score"], case["before"]["bags"]
    after = score_hand(
        Rules(failed_nil_tricks=case["failed_nil_tricks"]),
        [bid if isinstance(bid, int) else 0 for bid in bids],
        tricks,
        blind_nils=[bid == "blind_nil" for bid in bids],
        score=score,
        bags=bags,
    )
    assert {"score": after.score[team], "bags": after.bags[team]} == case["after"]


@pytest.mark.parametrize(
    ("limit", "penalty", "score", "bags"),
    [(10, 100, 47, 7), (7, 100, -53, 0), (5, 50, -3, 2), (1, 10, -23, 0), (3, 0, 47, 1)],
)
def test_bag_limit_and_penalty(limit, penalty, score, bags):
    after = score_hand(Rules(bag_limit=limit, bag_penalty=penalty), [2, 1, 2, 1], [6, 1, 5, 1])
    assert after == ((score, 20), (bags, 0))


@given(
    bids=st.lists(st.integers(0, 13), min_size=4, max_size=4),
    winners=st.lists(st.integers(0, 3), min_size=13, max_size=13),
    bags=st.tuples(st.integers(0, 9), st.integers(0, 9)),
    nil_tricks=st.sampled_from(["bags", "partner", "ignored"]),
)
def test_scoring_treats_all_seats_alike(bids, winners, bags, nil_tricks):
    rules, tricks = Rules(failed_nil_tricks=nil_tricks), [winners.count(s) for s in range(4)]
    plain = score_hand(rules, bids, tricks, bags=bags)
    turned = score_hand(rules, bids[1:] + bids[:1], tricks[1:] + tricks[:1], bags=bags[::-1])
    assert turned == (plain.score[::-1], plain.bags[::-1])
    assert all(0 <= count < 10 for count in plain.bags)
