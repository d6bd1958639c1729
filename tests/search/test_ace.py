import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numba import njit

import referee
from spades_bots import _ace_network as network
from spades_bots import ace
from spades_bots.ace import Ace
from spades_bots.mason import Mason
from spades_sdk import Card, View, search
from tests.sdk.table import any_rules
from tests.search.test_search import mask, random_game, seeds


def decide(view):
    return getattr(Ace(), view.kind)(view)


@given(any_rules, seeds, st.integers(0, 55))
@settings(max_examples=150)
def test_he_values_every_legal_choice_and_repeats_himself(rules, seed, decisions):
    game = random_game(rules, seed, decisions)
    view, again = (game.view({"effort": "0.05"}) for _ in range(2))
    choice = decide(view)
    assert set(view._estimates) == set(view.legal_cards or view.legal_bids or [False, True])
    assert (decide(again), again._estimates) == (choice, view._estimates)
    game.apply(choice)


@njit
def score_of(turn, card, weights):
    rows = network.turn_rows(turn) + network.card_rows(turn, card)
    return rows, network.score(weights, rows), network.distinct(turn)


@given(any_rules, seeds, st.integers(4, 55))
@settings(max_examples=150)
def test_the_network_stays_within_its_rows_and_adds_up_as_numpy_does(rules, seed, decisions):
    view = random_game(rules, seed, decisions).view()
    turn = search.turn_of(view)
    starts = [*network.T, *network.C, network.ROWS]
    for card in view.legal_cards:
        rows, score, distinct = score_of(turn, 1 << card, ace.WEIGHTS)
        assert all(starts[n] <= row < starts[n + 1] for n, row in enumerate(rows))
        levels = ace.WEIGHTS[list(rows)].sum(axis=0, dtype=np.int64)
        assert score == np.maximum(levels, 0) @ network.SIGNS
        assert distinct == mask(set(ace.equals(view, turn).values()))


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        ("hand: S2 H5432 D5432 C5432; bids: N 5, E 3", {0}),
        ("hand: SA2 H5432 D5432 C432; bids: N 5, E 3", {1, 2}),
        ("hand: SAK3 HK2 D9854 CJT32; bids: N nil; trick: H3 HQ H4", {Card.parse("HK")}),
        ("hand: unseen; bids: W 2, N 5, E 3; score: 200 450; rules: max_hands=1", {True}),
        ("hand: unseen; bids: W 2, N 5, E 3", {False}),
    ],
)
def test_plain_decisions(text, choices):
    assert decide(View.from_text(text)) in choices


@pytest.mark.parametrize("effort", ["0", "nan", "lots", "1e9"])
def test_a_bad_effort_is_named(effort):
    with pytest.raises(ValueError, match="the option effort is above 0"):
        decide(View.from_text(f"hand: unseen; options: effort={effort}"))


@pytest.mark.slow
def test_even_at_little_effort_he_beats_mason():
    result = referee.match(Ace, Mason, games=12, seed=1, options={"Ace": {"effort": 0.05}})
    assert result.verdict == "better"
