"""Hand pairs and a third bot: seeded simulations, with whole games as the truth."""

import math
from collections import Counter
from functools import cache
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.intervals import Scored, check_intervals, scored, sprt_errors
from referee.records.header import SprtSettings
from referee.stats import intervals
from referee.stats.chances import Chances
from referee.stats.estimate import Estimate, best_estimate, update_sprt
from referee.stats.hand_pairs import HandPair, HandPairScorer
from referee.stats.intervals import elo_interval, elo_of
from referee.stats.sprt import Sprt
from referee.stats.summary import estimate_note, summarise
from referee.stats.totals import Digest, MatchTotals, on_grid
from spades_sdk import Rules
from spades_sdk.scoring import Totals, gains
from tests.stats.hand_model import gambler, match, parent, play, sharper, win_rate

LINEUP = ("new", "old") * 2
CASES = {
    "standard": (Rules(), sharper(0.03)),
    "short": (Rules(target=200), sharper(0.06)),
    "long": (Rules(target=800), sharper(0.01)),
    "floor": (Rules(floor=-50), sharper(0.04)),
    "one hand": (Rules(max_hands=1), sharper(0.2)),
    "bags": (Rules(bag_limit=3, bag_penalty=50, max_hands=8), sharper(0.04)),
    "gambler": (Rules(), gambler),
    "rare": (Rules(), sharper(0.005)),
}


@cache
def simulated(case):
    """A long match's games, and the true win rate."""
    rules, bot = CASES[case]
    results, hands = play(rules, (bot, parent), 4000, 2, (parent, bot))
    return scored(list(zip(hands, results.tolist(), strict=True)), rules), win_rate(rules, bot)


def draws(evidence):
    """Scores without end, each as likely as its count."""
    rng, scores, counts = np.random.default_rng(0), list(evidence), np.array([*evidence.values()])
    while True:
        yield from rng.choice(scores, 10_000, p=counts / counts.sum()).tolist()


@pytest.mark.slow
@pytest.mark.xdist_group("hand_model")
@pytest.mark.parametrize("case", CASES)
def test_intervals_cover_the_mean_evidence_and_waste_little(case):
    pool, _ = simulated(case)
    truth, random = 0.5 + np.mean([game.wins for game in pool]), np.random.default_rng(0)
    few, many = (check_intervals(pool, truth, games, 1000, random) for games in (20, 100))
    assert min(few.coverage, few.points_coverage, many.coverage, many.points_coverage) >= 0.93
    assert many.widest <= 1.2


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
@pytest.mark.xdist_group("hand_model")
def test_the_mean_evidence_is_the_gap_in_whole_games(case):
    pool, truth = simulated(case)
    assert np.mean([game.wins for game in pool]) == pytest.approx(truth - 0.5, rel=0.12)


@pytest.mark.slow
def test_the_gap_against_a_third_bot_is_covered():
    rules, bot, third = Rules(), sharper(0.03), sharper(0.15)
    truth = elo_of(win_rate(rules, bot, third)) - elo_of(win_rate(rules, parent, third))
    estimate = best_estimate(match(rules, bot, 2000, third))
    _, low, high = elo_interval(estimate.win_rate())
    assert not estimate.overruled
    assert 0 < low <= truth <= high


@pytest.mark.slow
@pytest.mark.xdist_group("hand_model")
def test_a_change_that_loses_points_but_wins_games_is_better():
    summary = summarise(LINEUP, match(Rules(), gambler, 600), None)
    assert summary["points_per_hand"]["high"] < 0 < elo_of(simulated("gambler")[1])
    assert summary["verdict"] == "better"


@pytest.mark.slow
@pytest.mark.xdist_group("hand_model")
@pytest.mark.parametrize("case", ["standard", "gambler"])
def test_the_sprt_keeps_its_error_rates(case):
    runs = 60
    errors = sprt_errors(*simulated(case), 40, runs, np.random.default_rng(0))
    assert max(errors) <= 0.05 + 2 * math.sqrt(0.05 * 0.95 / runs)


def test_an_overstated_gap_is_still_covered_and_accepted_as_the_nearer_bound():
    random, truth = np.random.default_rng(0), 0.525
    wins = random.normal(0, 0.14, 4000)
    wins += 1.14 * (truth - 0.5) - wins.mean()
    pool = [Scored(each, 0, 1, 1, float(random.random() < truth)) for each in wins.tolist()]
    assert check_intervals(pool, truth, 600, 400, random).coverage >= 0.93
    estimate = Estimate(Counter(wins + 0.5), differing=len(wins))
    # The evidence is 20 Elo, past the middle of these bounds, yet the truth is the lower.
    sprt = Sprt(SprtSettings(elo_of(truth), 21, 0.05, 0.05))
    estimate.test(sprt)
    assert sprt.llr < 0


SWINGS = st.floats(0.001, 0.5) | st.floats(-0.5, -0.001)


@given(st.lists(SWINGS, min_size=7, max_size=60, unique=True), st.integers(13, 2000))
def test_from_30_differing_hands_the_margin_is_near_the_samples_own(swings, ties):
    games, counts = swings + [0] * ties, Counter()
    for wins in games:
        counts.update(dict(on_grid(wins)))
    value, low, high = Estimate(counts, differing=max(30, len(swings))).win_rate()
    own = intervals.Z95 * np.std(games) / math.sqrt(len(games))
    assert value == pytest.approx(0.5 + np.mean(games))
    assert own <= (high - low) / 2 <= 1.2 * own
    assert (intervals.chance_better(counts, 30) > 0.975) == (low > 0.5)
    assert (intervals.samples_to_decide(counts, 30) == 0) == (low > 0.5 or high < 0.5)


@pytest.mark.parametrize("games", [2, 20, 600])
def test_a_run_with_no_differences_claims_nothing(games):
    summary = summarise(LINEUP, match(Rules(), parent, games), None)
    assert (summary["verdict"], summary["chance_better"]) == (None, 0.5)
    # A change that turns this share of its losses into wins goes unseen in one such run of 40.
    unseen = 1 - 0.025 ** (1 / games)
    assert summary["score"]["high"] >= 0.5 + unseen / 2
    assert "No hand ended differently" in summary["conclusion"]


@pytest.mark.parametrize("third", [None, sharper(0.2), sharper(1)])
def test_identical_bots_score_exactly_0_and_end_a_test_with_h0(third):
    totals, sprt = match(Rules(), parent, 400, third), Sprt(SprtSettings(0, 50, 0.05, 0.05))
    update_sprt(sprt, totals)
    summary = summarise(LINEUP, totals, sprt)
    assert summary["elo"]["value"] == summary["points_per_hand"]["value"] == 0
    assert sprt.verdict == "H0"


def test_a_rare_large_difference_gives_no_narrow_interval_or_early_verdict():
    # One game in 50 is turned from a loss into a win: 7 Elo, often with no sign for a long time.
    scores, runs, covered, wrong = draws({0.5: 49, 1: 1}), 100, 0, 0
    for _ in range(runs):
        sprt, counts = Sprt(SprtSettings(0, elo_of(0.51), 0.05, 0.05)), Counter()
        counts.update(islice(scores, 50))
        covered += Estimate(counts, differing=counts[1]).win_rate().high >= 0.51
        while sprt.verdict is None:
            sprt.update(counts)
            counts.update(islice(scores, 10))
        wrong += sprt.verdict == "H0"
    assert covered >= 93
    assert wrong <= 9


def test_the_real_games_speak_for_a_large_gap():
    summary = summarise(LINEUP, match(Rules(), sharper(0.3), 100), None)
    assert summary["hand_pairs"]["overruled"] == "large_gap"
    assert summary["elo"] == summary["hand_pairs"]["real_elo"]
    assert "real games'" in estimate_note(summary)


def test_the_real_games_speak_when_they_contradict_the_estimate():
    totals = MatchTotals(Rules(), duplicate=False, hand_pairs=True)
    pair = HandPair(Totals((61, 60)), Totals((60, 60)))
    for _ in range(200):
        totals.add([(Digest(1, (), 0, (), [], hand_pairs=(pair,)), False)])
    summary = summarise(LINEUP, totals, None)
    assert (summary["hand_pairs"]["overruled"], summary["verdict"]) == ("contradicted", "worse")


@pytest.mark.parametrize(
    ("rules", "score", "chance"),
    [
        (Rules(), (500, 499), 1),
        (Rules(target=200), (150, 200), 0),
        (Rules(floor=-100), (-100, -90), 0),
        (Rules(max_hands=3), (10, 10), 0.5),
        (Rules(max_hands=3), (11, 10), 1),
    ],
)
def test_the_chance_is_exact_once_the_game_is_over(rules, score, chance):
    assert Chances(rules).of(Totals(score, (9, 0)), 3) == chance


def test_a_game_is_scored_by_earlier_games_only():
    game = [HandPair(Totals((200, -100)), Totals((60, 60)), Totals((200, -100)))]
    scorer, untaught = HandPairScorer(Rules()), Chances(Rules())
    expected = (untaught.of(game[0].real, 1) - 0.5) / 2
    assert scorer.score(game, 0).wins == expected
    assert scorer.score(game, 0).wins != expected


@pytest.mark.parametrize(
    ("rules", "bags"),
    [(Rules(bag_limit=3), 3), (Rules(bag_limit=1, bag_penalty=11), 4), (Rules(), 11)],
)
def test_a_hand_is_learnt_as_it_was_however_often_it_passes_the_bag_limit(rules, bags):
    bid = min(4, 13 - bags)
    tricks = (bid + bags - 1, 13 - bid - bags, 1, 0)
    hand = gains(rules, (bid - 1, 7, 1, 0), tricks, (False, False, False, True))
    assert hand == Totals((10 * bid + bags, 200 - 70), (bags, 0))


def test_a_forfeit_is_a_certain_loss():
    assert HandPairScorer(Rules()).score([HandPair(Totals((60, 60)), 0)], 0) == (0.25, 0, 0)
