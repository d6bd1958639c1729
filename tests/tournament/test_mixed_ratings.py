from collections import Counter
from itertools import combinations_with_replacement

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.mixed import Field, draw_scores, schedule_of, simulate
from referee.game.mixed import mixed_lineups
from referee.stats.ratings.mixed import rank_mixed, teams_in
from tests.tournament.simulate import covers


def ranked(size, gains, pairs=5000, keep=lambda lineup: True):
    """Bot `n` is rated 20 * n alone. `gains` are by the numbers of a team's bots."""
    names, lineups = schedule_of(size)
    strengths = {
        (names[a], names[b]): 10 * (a + b) + gains.get((a, b), 0)
        for a, b in combinations_with_replacement(range(size), 2)
    }
    random = np.random.default_rng(size)
    scores = draw_scores(random, filter(keep, lineups), strengths, pairs, Field())
    placings, partnerships = rank_mixed({name for each in scores for name in each}, scores)
    by_numbers = {tuple(map(names.index, each.bots)): each for each in partnerships}
    return {names.index(each.name): each.rating for each in placings}, by_numbers


def named(partnerships):
    return {team: each.verdict for team, each in partnerships.items() if each.verdict}


@pytest.mark.parametrize("size", [*range(3, 13), 20, 32])
def test_every_team_plays_and_every_bot_equally_often(size):
    names, lineups = schedule_of(size)
    meetings = [teams_in(lineup) for lineup in lineups]
    assert len(set(map(frozenset, meetings))) == len(lineups) <= size * (size + 2)
    assert all(set(ours).isdisjoint(theirs) for ours, theirs in meetings)
    teams = Counter(team for meeting in meetings for team in meeting)
    assert teams.keys() == set(combinations_with_replacement(names, 2))
    assert len(set(Counter(name for lineup in lineups for name in lineup).values())) == 1
    linked = {meetings[0][0]}
    for _ in range(10):
        linked.update(team for each in meetings if not linked.isdisjoint(each) for team in each)
    assert linked == teams.keys()


def test_the_order_of_the_bots_does_not_change_the_lineups():
    assert mixed_lineups("abcdefg") == mixed_lineups("gdbfaec")


@pytest.mark.parametrize("size", [4, 5, 8])
def test_a_private_convention_is_found_and_raises_no_rating(size):
    ratings, partnerships = ranked(size, {(0, 0): 300})
    assert named(partnerships) == {(0, 0): "better"}
    assert partnerships[0, 0].gain.value == pytest.approx(300, abs=15)
    for bot, rating in ratings.items():
        assert rating.value == pytest.approx(20 * bot - 10 * (size - 1), abs=10)


@pytest.mark.parametrize("size", [5, 8])
@pytest.mark.parametrize(("gain", "verdict"), [(200, "better"), (-200, "worse")])
def test_two_bots_gain_is_not_blamed_on_their_other_teams(size, gain, verdict):
    assert named(ranked(size, {(1, 2): gain})[1]) == {(1, 2): verdict}


def test_of_four_bots_the_other_two_are_named_as_well():
    assert named(ranked(4, {(1, 2): 200})[1]) == {(1, 2): "better", (0, 3): "better"}


def test_three_bots_get_ratings_but_no_gains():
    ratings, partnerships = ranked(3, {(0, 0): 300})
    assert all(covers(rating, 20 * bot - 20) for bot, rating in ratings.items())
    assert {(each.gain, each.verdict) for each in partnerships.values()} == {(None, None)}


def test_the_rest_are_rated_after_two_withdrawals():
    ratings, partnerships = ranked(
        8, {(0, 0): 300}, keep=lambda lineup: {"bot06", "bot07"}.isdisjoint(lineup)
    )
    assert all(r.connected and abs(r.value + 50 - 20 * bot) < 20 for bot, r in ratings.items())
    assert named(partnerships) == {(0, 0): "better"}


@pytest.mark.parametrize(
    "changes", [{"pairs": 1}, {"keep": lambda lineup: lineup[:2] == lineup[2:]}]
)
def test_one_deal_or_games_beside_itself_rate_nobody(changes):
    ratings, partnerships = ranked(4, {}, **changes)
    assert not any(rating.connected for rating in ratings.values())
    assert not any(each.gain for each in partnerships.values())


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.data(), st.integers(3, 6))
def test_any_results_give_ordered_finite_intervals(data, size):
    names, lineups = schedule_of(size)
    rows = st.sampled_from([b"", b"\0", b"\2\2\2", b"\4" * 900, b"\0" * 50, b"\0\4\1\3"])
    placings, partnerships = rank_mixed(names, {lineup: data.draw(rows) for lineup in lineups})
    assert sum(each.rating.value for each in placings) == pytest.approx(0, abs=1e-6)
    for each in filter(None, [x for _, *both in placings for x in both]):
        assert -np.inf < each.low < each.value < each.high < np.inf
    for _, gain, verdict in partnerships:
        assert not verdict or (gain.low > 0 if verdict == "better" else gain.high < 0)


@pytest.mark.parametrize("field", [Field(), Field(spread=10, suited=0.9)])
def test_intervals_cover_on_shared_deals_and_luck_is_seldom_named(field):
    shares = simulate(6, 60, field, runs=100, seed=7)
    assert shares.pop("false") <= 0.05 and min(shares.values()) >= 0.93
