"""Hand pairs and a third bot: seeded simulations, with whole games as the truth."""

import math
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import islice

import numpy as np
import pytest

from referee.records.header import SprtSettings
from referee.stats.chances import Chances, gains
from referee.stats.estimate import Estimate, best_estimate, update_sprt
from referee.stats.hand_pairs import HandPair, HandPairScorer
from referee.stats.intervals import elo_interval, elo_of
from referee.stats.sprt import Sprt
from referee.stats.summary import estimate_note, summarise
from referee.stats.totals import Digest, MatchTotals
from spades_sdk import Rules
from spades_sdk.scoring import Totals
from tests.stats.hand_model import gambler, match, parent, sharper, win_rate

LINEUP = ("new", "old") * 2
CASES = {
    "standard": (Rules(), sharper(0.03), None),
    "short": (Rules(target=200), sharper(0.06), None),
    "long": (Rules(target=800), sharper(0.01), None),
    "floor": (Rules(floor=-50), sharper(0.04), None),
    "one hand": (Rules(max_hands=1), sharper(0.2), None),
    "bags": (Rules(bag_limit=3, bag_penalty=50, max_hands=8), sharper(0.04), None),
    "gambler": (Rules(), gambler, None),
    "against": (Rules(), sharper(0.03), sharper(0.15)),
}


@cache
def simulated(case):
    """A long match's totals, and the true Elo."""
    rules, bot, third = CASES[case]
    truth = elo_of(win_rate(rules, bot, third or parent))
    if third:
        truth -= elo_of(win_rate(rules, parent, third))
    return match(rules, bot, 2000, third), truth


def draws(evidence):
    """Scores without end, each as likely as its count."""
    rng, scores, counts = np.random.default_rng(0), list(evidence), np.array([*evidence.values()])
    while True:
        yield from rng.choice(scores, 10_000, p=counts / counts.sum()).tolist()


@pytest.mark.slow
@pytest.mark.xdist_group("hand_model")
@pytest.mark.parametrize("case", CASES)
def test_intervals_cover_the_gap_in_whole_games(case):
    totals, truth = simulated(case)
    estimate, scores = best_estimate(totals), draws(totals.evidence)
    assert estimate.is_modelled
    assert estimate.win_rate().low > 0.5
    for games in (20, 300):
        samples = (Counter(islice(scores, games)) for _ in range(300))
        found = [elo_interval(replace(estimate, counts=each).win_rate()) for each in samples]
        assert np.mean([low <= truth <= high for _, low, high in found]) >= 0.93


@pytest.mark.slow
@pytest.mark.xdist_group("hand_model")
def test_a_change_that_loses_points_but_wins_games_is_better():
    totals, truth = simulated("gambler")
    summary = summarise(LINEUP, totals, None)
    assert summary["points_per_hand"]["high"] < 0 < truth
    assert summary["verdict"] == "better"


@pytest.mark.slow
@pytest.mark.xdist_group("hand_model")
@pytest.mark.parametrize("case", ["standard", "gambler", "against"])
@pytest.mark.parametrize("true", ["H0", "H1"])
def test_the_sprt_keeps_its_error_rates(case, true):
    totals, truth = simulated(case)
    scores, runs, errors = draws(totals.evidence), 60, 0
    low = truth if true == "H0" else truth - 50
    for _ in range(runs):
        sprt, estimate = (
            Sprt(SprtSettings(low, low + 50, 0.05, 0.05)),
            Estimate(Counter(), totals.par, is_modelled=True),
        )
        while sprt.verdict is None:
            estimate.counts.update(islice(scores, 5))
            estimate.test(sprt)
        errors += sprt.verdict != true
    assert errors / runs <= 0.05 + 2 * math.sqrt(0.05 * 0.95 / runs)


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
        covered += Estimate(counts, is_modelled=True).win_rate().high >= 0.51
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
