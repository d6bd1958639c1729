"""The game as its caller pulls it."""

import copy
import pickle
import subprocess
import sys
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spades_sdk import DECK, Card, Game, Rules, View
from spades_sdk.v1 import spades_pb2 as pb
from tests.sdk.table import any_rules, decision_message

EVERY_CHOICE = [True, False, None, "3", 2.0, *range(-1, 15), *DECK]


def legal_choices(view):
    return view.legal_cards or view.legal_bids or [False, False, False, True]


def advanced(rules, seed, steps):
    game, rng = Game(rules, seed), Random(seed)
    for _ in range(steps):
        if not game.outcome:
            game.apply(rng.choice(legal_choices(game.view())))
    return game


@given(any_rules, st.integers(0, 10**6), st.integers(0, 130))
def test_only_a_legal_choice_of_the_right_kind_changes_anything(rules, seed, steps):
    game = advanced(rules, seed, steps)
    legal = [] if game.outcome else [(type(x), x) for x in legal_choices(game.view())]
    before = pickle.dumps(game)
    for choice in EVERY_CHOICE:
        if (type(choice), choice) in legal:
            game.copy().apply(choice)
        else:
            with pytest.raises((TypeError, ValueError)):
                game.apply(choice)
    assert pickle.dumps(game) == before


@given(any_rules, st.integers(0, 10**6), st.integers(0, 55))
def test_copies_play_on_alike_and_apart(rules, seed, steps):
    game = advanced(rules, seed, steps)
    seen, endings = str(game.view()), []
    for twin in (copy.copy(game), copy.deepcopy(game), pickle.loads(pickle.dumps(game)), game):
        assert str(game.view()) == str(twin.view()) == seen
        while not twin.outcome:
            twin.apply(legal_choices(twin.view())[0])
        endings.append((twin.outcome, twin.totals, [hand.deal for hand in twin.hands]))
    assert endings == endings[:1] * 4


def test_an_offer_hides_the_cards_and_comes_before_each_bid():
    game, kinds = Game(Rules(), seed="42"), []
    for choice in (False, 3, True, False, 0, False, 4):
        view = game.view()
        kinds.append((view.seat, view.kind, len(view.hand)))
        game.apply(choice)
    offer, bid = ("blind_nil", 0), ("bid", 13)
    assert kinds == [
        (0, *offer),
        (0, *bid),
        (1, *offer),
        (2, *offer),
        (2, *bid),
        (3, *offer),
        (3, *bid),
    ]
    view = game.view()
    assert (view.kind, view.bids, view.blind_nils[1]) == ("play", [3, 0, 0, 4], True)


def test_a_forced_lead_is_refused_during_the_bidding():
    hands = [[*DECK[40:], DECK[0]], DECK[1:14], DECK[14:27], DECK[27:40]]
    game = Game(Rules(blind_nil=False), deals=[hands])
    with pytest.raises(TypeError, match="a bid is due"):
        game.apply(Card.parse("C2"))


def test_numpy_may_choose():
    game, rng = Game(Rules(max_hands=1), seed=1), np.random.default_rng(1)
    while not game.outcome:
        game.apply(rng.choice(legal_choices(game.view())))
    assert sum(game.hand.position.tricks) == 13


def test_a_deal_must_be_the_whole_deck():
    with pytest.raises(ValueError, match="each card once"):
        Game(deals=[[DECK[:13]] * 4])


def test_a_view_from_the_wire_can_be_pickled_and_copied():
    facts = advanced(Rules(), 1, 20).hand.facts()
    batch = pb.Batch(decisions=[decision_message(facts, 1, 1500)])
    view = View(batch.decisions[0], Rules(), type(int.__dict__)({"depth": "2"}))
    view.note("why")
    view.rng.random()
    twins = [pickle.loads(pickle.dumps(view)), copy.deepcopy(view)]
    drawn = view.rng.random()
    for twin in twins:
        assert (str(twin), twin.time_left, twin.last_note) == (str(view), 1.5, "why")
        assert twin.rng.random() == drawn


def test_a_game_needs_neither_protobuf_nor_the_referee():
    script = (
        "import sys, spades_sdk; str(spades_sdk.Game().view());"
        "print([name for name in ('google.protobuf', 'grpc', 'referee') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
