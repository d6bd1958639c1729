"""Ace as the coach, and the rate at which his chances become points."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import referee
from referee.analysis.review.exchange import Exchange
from referee.analysis.review.run import Review
from referee.matches.settings import Settings
from referee.records.lines import hand_line
from referee.seats.estimates import Estimate
from referee.seats.listener import Listener
from spades_bots.mason import Mason
from spades_bots.random import RandomBot
from spades_sdk import Game, Rules, View
from spades_sdk.pbn import parse_deal
from tests.support import read_record

ONE_HAND = {"games": 1, "no_duplicate": True, "rules": Rules(max_hands=1), "seed": "hidden"}


def review(path, **keywords):
    from spades_bots.ace import Ace

    run = Review(Path(path), Ace, (), Settings.read(keywords), Listener())
    run.play()
    return run


def with_hidden_cards_swapped(path, decision):
    """Another legal game, the same up to the decision, with two cards of East and West swapped."""
    header, (line,) = read_record(path)
    (recorded,) = line["hands"]
    deal, plays = parse_deal(recorded["deal"]), recorded["plays"].split()[: decision - 4]
    steps = [each.choice for each in next(referee.read_record(path)).decisions()]
    early = steps[: len(steps) - 52 + len(plays)]
    east, west = ([card for card in deal[seat] if card not in early[8:]] for seat in (1, 3))
    one, other = next((e, w) for e in east for w in west if e >> 4 == w >> 4)
    swap = {one: other, other: one}
    game = Game(ONE_HAND["rules"], deals=[[[swap.get(c, c) for c in cards] for cards in deal]])
    for choice in early:
        game.apply(choice)
    while not game.outcome:
        game.apply(game.view().legal_cards[0])
    winner = game.outcome.winner
    line = {key: line[key] for key in ("game", "pair", "seats", "faults", "end")}
    line |= {
        "hands": [hand_line(game.hand)],
        "winner": winner if winner is None else ("NS", "EW")[winner],
    }
    assert line["hands"][0]["deal"] != recorded["deal"]
    Path("other.jsonl").write_text(f"{json.dumps(header | {'seed': 'x'})}\n{json.dumps(line)}\n")
    return "other.jsonl"


@pytest.mark.slow
def test_hidden_cards_and_the_matchs_seed_change_nothing():
    referee.match(RandomBot, Mason, out="m.jsonl", **ONE_HAND)
    first, second = (
        [each for each in review(path).judged().games[0] if each.decision < 24]
        for path in ("m.jsonl", with_hidden_cards_swapped("m.jsonl", 24))
    )
    ours = [each for each in first if each.seat % 2 == 0]
    assert len(ours) >= 8 and any(each.loss for each in ours)
    assert ours == [each for each in second if each.seat % 2 == 0]
    assert first != second


@pytest.mark.slow
def test_ace_blames_random_and_not_himself():
    from spades_bots.ace import Ace

    keywords = ONE_HAND | {"games": 4, "rules": Rules(max_hands=1, blind_nil=False)}
    referee.match(Ace, RandomBot, out="m.jsonl", **keywords)
    summary = review("m.jsonl").summary()
    ace, random = (bot["loss_per_hand"]["value"] for bot in summary["bots"])
    assert abs(ace) < 15 and random > 60
    assert {mistake["bot"] for mistake in summary["mistakes"][:5]} == {"RandomBot"}


@pytest.mark.slow
def test_a_survey_does_not_keep_the_bad_luck_of_a_choice_as_a_race_does(monkeypatch):
    from spades_bots import ace

    rng = np.random.default_rng(1)

    def evaluate(view, deals, policy, choices):
        """Bid 3 is truly 25 points above every other."""
        luck = rng.normal(0, 80 / len(deals) ** 0.5, len(choices))
        points = [25 * (bid == 3) + each for bid, each in zip(choices, luck, strict=True)]
        return {c: ace.Result(p, 0.5 + p / 1000) for c, p in zip(choices, points, strict=True)}

    monkeypatch.setattr(ace.search, "sample", lambda view, deals: range(deals))
    monkeypatch.setattr(ace.search, "evaluate", evaluate)
    view = View.from_text("hand: AK3.72.J9854.QT2")

    def mean_gap(weigh):
        tries = [weigh(view, view.legal_bids, ace.CARDS_FOR_A_BID) for _ in range(1000)]
        return np.mean(
            [each[3].points - np.mean([each[b].points for b in (1, 2, 4, 5)]) for each in tries]
        )

    assert mean_gap(ace.race) > 26.5
    assert mean_gap(ace.survey) == pytest.approx(25, abs=1)


def test_a_decided_game_is_judged_by_points():
    exchange = Exchange.at(Game(score=(480, -2000)).hand, [1.0, 1.0])
    assert exchange.gap(Estimate(30, 1.0), Estimate(10, 1.0)) == pytest.approx(20)


@settings(max_examples=30)
@given(st.tuples(*[st.integers(-3000, 499)] * 2), st.integers(1, 50), st.sampled_from([None, -200]))
def test_a_coach_without_chances_has_a_sane_rate_at_any_score(score, hands, floor):
    hand = Game(Rules(max_hands=hands, floor=floor), 0, score=score).hand
    exchange = Exchange.at(hand, [None, None])
    assert 0 <= exchange.rate < 0.01
    better, worse = Estimate(10, 0.5 + 10 * exchange.rate), Estimate(0, 0.5)
    assert exchange.gap(better, worse) == pytest.approx(10)
