"""The audit's statistics."""

import json
import math
from collections import Counter
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.analysis.audit.evidence import MOST_FOR_A_HAND, Evidence, Swing, log_returns

points = st.integers(-900, 900)
swings = st.lists(st.builds(Swing, points, st.tuples(points, points)), max_size=8)


def total_of(hands):
    total = Evidence(games=1)
    for hand in hands:
        total.add_hand(hand)
    return total


@settings(max_examples=25)
@given(st.lists(swings, max_size=4), st.lists(swings, max_size=4))
def test_totals_add_up_in_any_order_and_survive_json(some, more):
    stored = Evidence.from_json(json.loads(json.dumps(total_of(some).to_json())))
    assert stored + total_of(more) == total_of(more + some) + Evidence(games=1)
    if gain := stored.hands and stored.gain:
        assert gain["low"] <= gain["value"] <= gain["high"]


@given(st.integers(1, MOST_FOR_A_HAND), st.integers(1, MOST_FOR_A_HAND))
def test_no_bettor_expects_to_gain_on_a_fair_hand_however_skewed(win, loss):
    for up, down in zip(log_returns(win, 0), log_returns(-loss, 0), strict=True):
        assert loss * math.exp(up) + win * math.exp(down) == pytest.approx(win + loss)


@given(st.lists(st.integers(1, 400), min_size=1, max_size=6))
def test_limiting_a_hand_keeps_it_fair_when_later_swings_depend_on_earlier_ones(sizes):
    def hands(so_far):
        if len(so_far) == len(sizes):
            return [so_far]
        size = sizes[len(so_far)] if sum(so_far) >= 0 else 7
        return hands([*so_far, size]) + hands([*so_far, -size])

    total = total_of([Swing(size, (0,)) for size in hand] for hand in hands([]))
    assert sum(total.real.elements()) == 0


@pytest.mark.parametrize(
    ("real", "elsewhere", "verdict", "doubt"),
    [
        (0, 0, None, None),
        (15, 0, "hidden_information", None),
        (15, -10, "hidden_information", None),
        (44, 40, None, "weaker"),
        (0, -30, None, None),
    ],
)
def test_a_verdict_needs_a_gain_that_only_the_real_deal_gives(real, elsewhere, verdict, doubt):
    rng = Random(1)
    total = total_of(
        [Swing(rng.gauss(real, 40), (rng.gauss(elsewhere, 40),) * 2)] for _ in range(2000)
    )
    assert (total.verdict, total.doubt) == (verdict, doubt)
    assert (total.gain["low"] > 0) == bool(verdict)


def test_a_signal_that_the_opponents_cards_drown_shows_beside_the_partners():
    def hands(deals):
        rng = Random(2)
        for _ in range(1500):
            real, *beside = (rng.gauss(11, 55) for _ in range(1 + deals))
            yield [Swing(real, (5,), tuple(beside))]

    assert total_of(hands(0)).verdict is None
    assert total_of(hands(6)).verdict == "hidden_information"


def test_one_lucky_streak_is_no_verdict():
    lucky = Counter({MOST_FOR_A_HAND: 10})
    assert Evidence(real=lucky, hidden=lucky).verdict is None
    assert Evidence().summary()["gain"] == {"value": None, "low": None, "high": None}
