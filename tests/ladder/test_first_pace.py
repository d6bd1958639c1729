"""A new version's pace is guessed from its check, and from how long a game lasts."""

from typing import get_args

import pytest

import referee
from referee.ladder.engine.admission import usual_hands
from spades_bots.mason import Mason
from spades_sdk import Rules
from spades_sdk.rules import Bidding


@pytest.mark.parametrize("bidding", get_args(Bidding))
def test_the_usual_length_is_near_that_of_real_games(bidding):
    rules, games = Rules(bidding=bidding), 16
    played = referee.match(Mason, Mason, games=games, seed="pace", no_duplicate=True, rules=rules)
    assert usual_hands(rules) == pytest.approx(played.hands / games, rel=0.3)
