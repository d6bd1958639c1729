"""The observation's values and secrets, the actions, and a model as a bot."""

from hashlib import sha256
from random import Random

import numpy as np
import pytest

from spades_sdk import DECK, Card, Game, Rules, View
from spades_sdk.learn import (
    ACTIONS,
    FIELDS,
    OBSERVATION_SIZE,
    VERSION,
    PolicyBot,
    action_mask,
    action_of,
    choice_of,
    encode,
    encoding,
)
from tests.sdk.table import cards

POSITION = """
    seat: S; dealer: W; bids: N 3, E 4, S 2, W blind nil
    plays: C2 CA C7 D5
    trick: HQ
    hand: SA73 HAK4 D9862 C43
    score: NS 120, EW -40; bags: 7 1; hand_number: 4
"""


def views_of_a_game(seed):
    game, rng = Game(Rules(max_hands=3), seed), Random(seed)
    while not game.outcome:
        view = game.view()
        yield game, view
        legal = np.flatnonzero(action_mask(view))[:5]
        game.apply(choice_of(view, legal[int(rng.random() * len(legal))]))


def test_the_values_of_a_position():
    def marked(*texts):
        return [card in cards(text) for text in texts for card in DECK]

    expected = {
        "hand": marked("SA S7 S3 HA HK H4 D9 D8 D6 D2 C4 C3"),
        "legal": marked("HA HK H4"),
        "winning": marked("HA HK"),
        "masters": marked("SA HA HK"),
        "trick": marked("HQ"),
        "played": marked("C7", "D5", "C2", "CA HQ"),
        "kind": [0, 0, 1],
        "place": [0, 1, 0, 0],
        "led": [0, 0, 1, 0],
        "winner": [0, 0, 0, 1],
        "voids": np.arange(16) == 4,
        "has_bid": [1, 1, 1, 1],
        "nil": [0, 1, 0, 0],
        "nil_alive": [0, 1, 0, 0],
        "blind_nil": [0, 1, 0, 0],
        "spades_broken": [0],
        "bids": np.divide([2, 0, 3, 4], 13),
        "tricks": np.divide([0, 0, 0, 1], 13),
        "needs": np.divide([5, 3], 13),
        "lengths": np.divide([2, 4, 3, 3], 13),
        "unseen": np.divide([8, 8, 9, 10], 13),
        "tricks_left": [12 / 13],
        "score": [0.12, -0.04],
        "bags": [0.7, 0.1],
        "hand_number": [4 / 50],
    }
    observation = encode(View.from_text(POSITION))
    assert (observation.dtype, [*FIELDS]) == (np.float32, [*expected])
    for name, values in expected.items():
        assert observation[FIELDS[name]].tolist() == np.float32(values).tolist(), name


def test_other_values_need_another_version():
    observations = np.array([encode(view) for _, view in views_of_a_game(1)], "<f4")
    digest = sha256(observations.tobytes()).hexdigest()[:16]
    assert (VERSION, OBSERVATION_SIZE, ACTIONS, digest) == (1, 540, 68, "b78ce7bf3fcbf946")


def test_the_docstring_gives_every_field_its_place():
    rows = [line.split()[:3] for line in encoding.__doc__.splitlines()]
    for name, place in FIELDS.items():
        assert [name, str(place.start), str(place.stop - place.start)] in rows


def test_cards_that_the_seat_cannot_see_change_nothing():
    rng, kinds = Random(0), set()
    for game, view in views_of_a_game(2):
        twin = game.copy()
        holdings = twin.hand.position.holdings
        hidden = [seat for seat in range(4) if seat != view.seat or view.kind == "blind_nil"]
        pool = [card for seat in hidden for card in holdings[seat]]
        rng.shuffle(pool)
        for seat in hidden:
            holdings[seat] = bytes(sorted(pool.pop() for _ in holdings[seat]))
        twin.hand.deal, twin.hand.seeds = None, [0] * len(twin.hand.seeds)
        assert np.array_equal(encode(twin.view()), encode(view))
        assert np.array_equal(action_mask(twin.view()), action_mask(view))
        kinds.add(view.kind)
    assert len(kinds) == 3


def test_actions_and_legal_choices_match_one_to_one():
    for _, view in views_of_a_game(3):
        actions = np.flatnonzero(action_mask(view))
        choices = [choice_of(view, action) for action in actions]
        assert repr(choices) == repr(view.legal_cards or view.legal_bids or [False, True])
        assert [action_of(view, choice) for choice in choices] == actions.tolist()


def test_an_illegal_action_or_choice_is_refused():
    view = View.from_text(POSITION)
    for action in (0, 52, 67, 68, 28 - ACTIONS):
        with pytest.raises(ValueError, match=r"illegal; legal: \[28, 37, 38\]"):
            choice_of(view, action)
    for choice in (Card.parse("SA"), 3, True):
        with pytest.raises(ValueError, match=r"illegal; legal: \[H4, HK, HA\]"):
            action_of(view, choice)


def bot_that_scores(row):
    class Fixed(PolicyBot):
        @classmethod
        def policy(cls, observations):
            return [row] * len(observations)

    return Fixed()


@pytest.mark.parametrize(
    ("row", "expected"),
    [(np.arange(68), "[True, 13, HA]"), (np.full(68, -np.inf), "[False, 0, H4]")],
)
def test_a_policy_takes_its_best_legal_action(row, expected):
    views = map(View.from_text, ("hand: unseen", "hand: SAK73 HAK4 D9862 C43", POSITION))
    bot = bot_that_scores(row)
    assert repr([getattr(bot, view.kind)(view) for view in views]) == expected


@pytest.mark.parametrize(("row", "message"), [([0] * 52, "shape"), ([np.nan] * 68, "NaN")])
def test_a_broken_policy_is_explained(row, message):
    with pytest.raises(ValueError, match=message):
        bot_that_scores(row).play(View.from_text(POSITION))
