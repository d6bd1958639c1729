"""Whole seasons, simulated with bots of known strength."""

import itertools
import random
from collections import Counter
from dataclasses import replace
from statistics import mean

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import ladder_simulation as simulation
from benchmarks.ladder_simulation import Season, games_to_order
from referee.ladder.ranking.pairing import Candidate, choose_pairing, match_length

pytestmark = pytest.mark.slow


def regulars(count, games=2000):
    return [Candidate(id, id, 1000 + 10 * id, 20.0 if id else 0.0, games) for id in range(count)]


def draw(players, draws):
    rng = random.Random(1)
    return [choose_pairing(players, rng) for _ in range(draws)]


def appearances(pairings):
    return Counter(itertools.chain(*pairings))


def test_thirty_bots_are_put_in_order_in_fewer_games_than_by_round_robin():
    ladder, round_robin = (
        mean(games_to_order(schedule, spread=1200, seed=seed) for seed in range(8))
        for schedule in (simulation.ladder, simulation.round_robin)
    )
    print(f"ladder: {ladder:.0f} games; round robin, stopped as early: {round_robin:.0f}")
    assert ladder < 0.8 * round_robin


def test_each_new_bot_is_tied_to_the_anchor_by_its_first_match():
    season = Season(seed=1, spread=3000)
    for match in itertools.islice(simulation.ladder(season), 29):
        season.play(*match)
        season.refit()
    assert all(rating.connected for rating in season.ratings.values())


def test_bots_that_have_met_only_each_other_next_meet_the_rest():
    islanders = [Candidate(id, id, 1000, margin=1050, games=20) for id in (3, 4)]
    assert {opponent for _, opponent in draw(regulars(3) + islanders, 100)} <= {0, 1, 2}


@pytest.mark.parametrize("strength", [-9000, 9000])
def test_a_bot_that_sweeps_or_is_swept_does_not_hog_the_queue(strength):
    season = Season(seed=1, spread=400, bots=10)
    season.strengths[5] = strength
    for match in itertools.islice(simulation.ladder(season), 300):
        season.play(*match)
        season.refit()
    assert season.games[5] < 2 * season.games.total() / 10


@pytest.mark.parametrize("seconds", [10.0, 300.0])
def test_a_slow_bot_with_a_rough_rating_takes_no_more_time_than_others(seconds):
    slow = Candidate(9, 9, 1040, margin=300, games=4, seconds_per_game=seconds)
    draws = 4000
    matches = appearances(draw([*regulars(9), slow], draws))[9]
    its_time = matches * (5 + seconds * match_length(np.array(seconds), 20))
    assert 0 < its_time / (its_time + 5 * (draws - matches)) < 0.25


def test_a_rough_rating_gets_most_turns_and_yet_everybody_plays():
    players = regulars(10)
    players[4] = replace(players[4], margin=150, games=20)
    players[7] = replace(players[7], margin=2, games=200_000)
    turns = Counter(first for first, _ in draw(players, 1000))
    assert turns[4] > 400
    assert turns.keys() == set(range(10))


def test_close_opponents_are_preferred():
    near, far = Candidate(1, 1, 1050, 20, 2000), Candidate(2, 2, 1400, 20, 2000)
    new = Candidate(3, 1, 1400, is_new=True)
    opponents = Counter(opponent for _, opponent in draw([*regulars(1), near, far, new], 200))
    assert opponents[2] > 10 * opponents[0]


PLAYERS = st.builds(
    Candidate,
    id=st.integers(0, 99),
    camp=st.integers(0, 2),
    rating=st.floats(-20_000, 20_000),
    margin=st.floats(0, 5000),
    games=st.integers(0, 10**8),
    seconds_per_game=st.floats(0, 1e6),
    is_new=st.booleans(),
    is_remote=st.booleans(),
    is_free=st.booleans(),
)


@settings(derandomize=True, deadline=None)
@given(st.lists(PLAYERS, max_size=6, unique_by=lambda player: player.id))
def test_a_choice_is_always_allowed_and_is_made_when_all_are_free(players):
    allowed = {
        (one.id, other.id)
        for one, other in itertools.permutations(players, 2)
        if one.is_free and other.is_free and one.camp != other.camp and not other.is_remote
    }
    [chosen] = draw(players, 1)
    if chosen or (allowed and all(player.is_free for player in players)):
        assert chosen in allowed
