import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.stats.ratings import fit_ratings, rate_against
from referee.stats.ratings.resampled import rank_on_common_deals
from tests.tournament.simulate import covers, draw_counts, draw_quarters

SWEEP = [0, 0, 0, 0, 50]
PLAYERS = st.sampled_from("abcdef")
COUNTS = st.lists(st.sampled_from([0, 0, 0, 1, 3, 40, 10**6]), min_size=5, max_size=5)
RESULTS = st.dictionaries(st.tuples(PLAYERS, PLAYERS), COUNTS, max_size=12)


def ranked(names, quarters, resamples=2000):
    scores = {pairing: bytes(row) for pairing, row in quarters.items()}
    return rank_on_common_deals(names, scores, resamples)


def test_many_games_give_the_logistic_elo():
    results = {("a", "b"): [10**5, 0, 0, 0, 3 * 10**5], ("c", "b"): [0, 10**5, 0, 0, 0]}
    ratings = fit_ratings("abc", results, anchor=("b", 1000))
    assert ratings["b"] == (1000, 1000, 1000, True)
    assert ratings["a"].value == pytest.approx(1000 + 400 * math.log10(3), abs=0.01)
    assert ratings["c"].value == pytest.approx(1000 - 400 * math.log10(3), abs=0.01)
    error = 400 / math.log(10) / math.sqrt(4 * 10**5 * 0.75 * 0.25)
    assert ratings["a"].high - ratings["a"].value == pytest.approx(1.96 * error, rel=0.01)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(RESULTS)
def test_any_results_give_finite_ratings_of_mean_zero_in_any_order(results):
    ratings = fit_ratings("abcdef", results)
    assert all(-math.inf < r.low < r.value < r.high < math.inf for r in ratings.values())
    assert sum(rating.value for rating in ratings.values()) == pytest.approx(0, abs=1e-6)
    mirrored = {(b, a): counts[::-1] for (a, b), counts in reversed(results.items())}
    assert fit_ratings("fedcba", mirrored) == ratings


def test_players_that_no_games_tie_to_the_anchor_are_wide_open():
    even = [100, 0, 100, 0, 100]
    results = {("anchor", "a"): even, ("b", "c"): SWEEP, ("c", "d"): even, ("e", "e"): SWEEP}
    ratings = fit_ratings(["idle"], results, ("anchor", 1000))
    assert ratings["a"].connected and ratings["a"].high - ratings["a"].low < 100
    assert ratings["idle"] == ratings["e"] == (1000, 0, 2000, False)
    assert not any(ratings[name].connected for name in "bcd")
    assert ratings["b"].value > ratings["c"].value
    assert ratings["c"].high - ratings["c"].low > 2000
    assert fit_ratings([], {}) == {}


def test_rating_against_fixed_ratings_agrees_with_an_anchored_fit():
    for counts in (SWEEP, SWEEP[::-1], [3, 1, 20, 0, 9], [0, 0, 7, 0, 0]):
        fitted = fit_ratings([], {("a", "b"): counts}, ("b", 1200))["a"]
        assert rate_against([(1200, counts)])[:3] == pytest.approx(fitted[:3], abs=0.01)
    assert rate_against([(1200, [0] * 5)], unrated=1000) == (1000, 0, 2000, False)


def test_rating_against_fixed_ratings_covers_the_truth():
    random = np.random.default_rng(1)
    hits = [
        covers(
            rate_against([(r, draw_counts(random, 1100 - r, 40)) for r in (700, 1000, 1250)]), 1100
        )
        for _ in range(600)
    ]
    assert 0.93 <= np.mean(hits) <= 0.975


# Strengths of mean 0, pairs per pairing, how many are tied, and the most coverage allowed.
FIELDS = {
    "ordinary": ([-90, -10, 20, 80], 200, 0.5, 0.97),
    "few pairs": ([-60, -10, 20, 50], 3, 0.5, 1),
    "near twins": ([-7, 7], 50, 0.98, 1),
    "near sweeps": ([-500, 200, 300], 30, 0.5, 1),
}


@pytest.mark.parametrize("field", FIELDS)
@pytest.mark.slow
def test_intervals_cover_the_truth(field):
    strengths, pairs, tied, most = FIELDS[field]
    truth, random = dict(zip("abcd", strengths, strict=False)), np.random.default_rng(2)
    linearised, resampled = [], []
    for _ in range(400):
        quarters = {
            (a, b): draw_quarters(random, truth[a] - truth[b], pairs, tied)
            for a, b in combinations(truth, 2)
        }
        counts = {pairing: np.bincount(row, minlength=5) for pairing, row in quarters.items()}
        linearised += [covers(r, truth[name]) for name, r in fit_ratings(truth, counts).items()]
        resampled += [covers(p.rating, truth[p.name]) for p in ranked(truth, quarters, 250)]
    assert 0.93 <= np.mean(linearised) <= most
    assert 0.93 <= np.mean(resampled) <= most


@pytest.mark.parametrize("lead", [600, 750, 900, 1000])
def test_a_rare_upset_does_not_pull_the_interval_off_the_truth(lead):
    random = np.random.default_rng(5)
    hits = [covers(rate_against([(0, draw_counts(random, lead, 60))]), lead) for _ in range(300)]
    assert np.mean(hits) >= 0.93


@pytest.mark.slow
def test_common_deals_are_not_taken_for_independent_evidence():
    """Four copies of a bot meet the same luck, so together they tell no more than one."""
    random, naive, resampled = np.random.default_rng(3), [], []
    for _ in range(300):
        row = draw_quarters(random, 50, 100)
        quarters = {("a", copy): row for copy in "bcde"}
        counts = dict.fromkeys(quarters, np.bincount(row, minlength=5))
        naive.append(covers(fit_ratings("a", counts)["a"], 40))
        resampled += [covers(p.rating, 40) for p in ranked("abcde", quarters, 250) if p.name == "a"]
    assert np.mean(naive) < 0.8
    assert np.mean(resampled) >= 0.93


@pytest.mark.slow
def test_a_large_sparse_field_is_recovered():
    random = np.random.default_rng(4)
    truth = random.normal(0, 200, 500)
    truth -= truth.mean()
    results = {
        (a, b): draw_counts(random, truth[a] - truth[b], 4)
        for a, b in random.integers(500, size=(15_000, 2)).tolist()
    }
    ratings = fit_ratings(range(500), results)
    assert 0.93 <= np.mean([covers(ratings[p], truth[p]) for p in range(500)]) <= 0.98
    assert np.corrcoef(truth, [ratings[p].value for p in range(500)])[0, 1] > 0.98


def test_a_ranking_has_the_fitted_ratings_whoever_is_named_first():
    quarters = {("a", "b"): [4, 2, 0, 3] * 300, ("c", "a"): [4] * 30, ("b", "c"): [0] * 10}
    ranking = ranked("abcz", quarters)
    mirrored = {(b, a): [4 - q for q in row] for (a, b), row in reversed(quarters.items())}
    assert ranked("zcba", mirrored) == ranking
    assert [(p.name, p.rating.connected) for p in ranking] == [
        ("c", True), ("a", True), ("b", True), ("z", False),
    ]  # fmt: skip
    counts = {pairing: np.bincount(row, minlength=5) for pairing, row in quarters.items()}
    fitted = fit_ratings("z", counts)
    for name, rating, _ in ranking:
        assert rating.value == pytest.approx(fitted[name].value)
        assert -math.inf < rating.low < rating.value < rating.high < math.inf


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.dictionaries(
        st.sampled_from(list(combinations("abcde", 2))),
        st.tuples(st.lists(st.integers(0, 4), max_size=2), st.sampled_from([1, 20, 50_000])),
    )
)
def test_any_scores_give_a_finite_ranking(runs):
    ranking = ranked("abcde", {pairing: run * times for pairing, (run, times) in runs.items()}, 400)
    assert sorted(placing.name for placing in ranking) == list("abcde")
    for _, rating, _ in ranking:
        assert -10_000 < rating.low <= rating.value <= rating.high < 10_000
        assert rating.low < rating.high


def test_a_sweep_has_the_lower_bound_of_jeffreys_interval():
    lead = ranked("ab", {("a", "b"): [4] * 50})[0].lead
    assert 1 / (1 + 10 ** (-lead.low / 400)) == pytest.approx(0.951, abs=0.008)


def test_two_games_decide_nothing():
    assert ranked("ab", {("a", "b"): [4]})[0].lead.low < 0
