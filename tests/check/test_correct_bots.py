"""Every kind of correct bot passes, and is asked only what a real game could ask."""

import json
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.analysis.check import cases
from referee.analysis.check.scores import score_cases
from spades_sdk import Game, Rules
from spades_sdk.moves import apply_move, bid_of, pass_offer
from tests.check.checking import having, run_check, write_raw_bot
from tests.support import write_bot


@pytest.mark.slow
def test_a_bot_with_every_hook_passes_every_step():
    bot = write_bot(
        "hooks.py",
        """
        def blind_nil(self, view): return True
        @classmethod
        def play_batch(cls, views): return [view.rng.choice(view.legal_cards) for view in views]
        def on_hand_end(self, result): Path("hand.json").write_text(json.dumps(result.tricks))
        def on_game_end(self, result): Path("game").touch()
        """,
    )
    report = run_check(bot)
    assert list(having(report, "passed")) == [step.name for step in report.steps]
    assert report.deterministic is True
    assert sum(json.loads(Path("hand.json").read_text())) == 13
    assert Path("game").exists()


@pytest.mark.slow
@pytest.mark.parametrize("max_batch", [0, 1])
def test_what_a_bot_does_not_ask_for_is_not_run(max_batch):
    bot = write_bot("single.py", f"max_batch = {max_batch}")
    report = run_check(bot, rules=Rules(max_hands=1))
    assert report.passed
    assert list(having(report, "not_run")) == ["blind-nil", "batches"]


@pytest.mark.slow
def test_a_slow_bot_that_holds_its_answers_is_given_smaller_batches():
    body = "def answer(self, decision): time.sleep(0.05); return proper_answer(decision)"
    report = run_check(write_raw_bot(body), stopwatch=time.monotonic)
    assert report.passed
    assert "64 would take too long" in having(report, "passed")["batches"].detail


@pytest.mark.slow
def test_randomness_of_its_own_is_noted_but_no_failure():
    body = "def play(self, view): return rng.choice(view.legal_cards)"
    report = run_check(write_bot("dice.py", body, top="import random; rng = random.Random(1)"))
    assert report.passed
    assert report.deterministic is False
    assert "seed" in having(report, "note")["determinism"].fix


def test_the_default_rules_reach_every_kind_of_position():
    found = cases.cases_for(Rules())
    groups = found.blind_nil, found.bids, found.leads, found.follows, found.all_spades
    assert list(map(len, groups)) == [2, 6, 5, 4, 3]
    assert len({case.game.hand.decision for case in found.mixed}) == 56
    for case in found.all_spades:
        assert [card.suit for card in case.game.hand.position.hand(case.game.turn)] == [3] * 13


@pytest.mark.parametrize(
    "rules", [Rules(), Rules(target=250, floor=-200, bag_limit=5), Rules(bidding="mirror")]
)
@pytest.mark.parametrize("kind", ["bid", "play"])
def test_even_the_slowest_bot_is_asked_at_the_ends_of_the_score(rules, kind):
    games = [case.game for case in score_cases(rules).extremes if case.game.kind == kind]
    seen = [(g.totals.score[g.turn % 2], g.totals.score[1 - g.turn % 2]) for g in games]
    high, low = 0.9 * rules.target, 0.9 * (rules.floor or -rules.target)
    assert any(min(scores) > high for scores in seen)
    assert any(ours > high and theirs < low for ours, theirs in seen)
    assert any(ours < low and theirs > high for ours, theirs in seen)
    assert any(g.totals.bags[g.turn % 2] == rules.bag_limit - 1 for g in games)


@pytest.mark.slow
@settings(max_examples=8)
@given(
    st.builds(
        Rules,
        max_hands=st.sampled_from([1, 50]),
        blind_nil=st.booleans(),
        blind_nil_min_deficit=st.sampled_from([None, 100]),
        cap_team_bid=st.booleans(),
        bidding=st.sampled_from(["free", "mirror", "whiz", "suicide"]),
    )
)
def test_every_position_can_be_reached_by_legal_moves(rules):
    found = cases.cases_for(rules)
    named = found.blind_nil + found.bids + found.leads + found.follows + found.all_spades
    for case in named + found.mixed[::37] + score_cases(rules).extremes[::4]:
        game = Game(rules, deals=[hand.deal for hand in case.game.hands])
        for hand in case.game.hands:
            for _ in range(hand.bids_made):
                apply_move(game, bid_of(hand, game.turn))
            for card in hand.position.plays:
                game.apply(card)
        if case.game.kind == "bid":
            pass_offer(game)
        assert (str(cases.Case(case.label, game)), game.kind) == (str(case), case.game.kind)
