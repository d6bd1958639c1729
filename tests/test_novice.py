import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import referee
from spades_bots.mason import Mason
from spades_bots.novice import Novice
from spades_bots.random import RandomBot
from spades_sdk import Game, View
from spades_sdk.facts import Facts
from tests.sdk.table import any_rules
from tests.test_mason import LOW_CARDS, south

BARE_HONOURS = "CK DK HQ H9 H8 H7 H6 H5 H4 H3 S4 S3 S2"


@pytest.mark.parametrize(("hand", "bid"), [(BARE_HONOURS, 3), (LOW_CARDS, 0)])
def test_she_counts_honours_even_beside_a_nil(hand, bid):
    assert Novice().bid(south(hand, bids=(0, 3, -1, -1))) == bid


@pytest.mark.parametrize(
    ("hand", "trick", "facts", "card"),
    [
        ("C2 C9 HA H3", "", {}, "HA"),
        ("HA H3", "HK H2", {}, "HA"),
        ("S2 C3", "HK H2", {}, "S2"),
        ("S2 C3", "HA H2", {}, "C3"),
        ("HQ H2", "", {"bids": (0, 3, 3, 3)}, "H2"),
        ("HA H3", "H4 H5 H6", {"tricks": (4, 0, 4, 0), "bags": (9, 0)}, "HA"),
        ("HA H9 H3", "HT", {"bids": (3, 3, 0, 3)}, "H9"),
    ],
    ids=["cashes", "overtakes", "ruffs", "sees an ace", "no cover", "bags", "own nil"],
)
def test_her_habits(hand, trick, facts, card):
    assert str(Novice().play(south(hand, trick, **facts))) == card


@settings(max_examples=40)
@given(any_rules, st.integers(0, 1000))
def test_she_plays_any_rules_legally_whatever_the_seed(rules, seed):
    game = Game(rules, seed)
    while not game.outcome and game.hand.number < 2:
        view = game.view()
        again = View(Facts.copied_from(view._decision)._replace(seed=view.seed ^ 1), rules, {})
        choice = getattr(Novice(), view.kind)(view)
        assert getattr(Novice(), view.kind)(again) == choice
        game.apply(choice)


def test_she_is_between_random_and_mason():
    assert referee.match(Novice, RandomBot, games=16, seed=1, target=200).verdict == "better"
    assert referee.match(Novice, Mason, games=20, seed=1, target=300).verdict == "worse"
