"""Which habit a choice counts under, and which habits are named."""

import random
import runpy
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import referee
from benchmarks.planted import BLUNDERS, planted
from referee.analysis.review.habits import BotHabits, Habits, habit_of
from referee.analysis.review.habits_named import HABITS
from referee.analysis.review.judgements import DECLINED, Judgement
from referee.analysis.review.run import Review
from referee.matches.settings import Settings
from referee.records.reader import RecordReader
from referee.reports.habits import habit_lines
from referee.seats.listener import Listener
from scripts import check_tutorial
from spades_bots.mason import Mason
from spades_sdk import Game, View
from tests.support import ROOT

BIDDING = "hand: SA3 HJ542 D986 C7432"
OPEN = "bids: N 3, E 3, S 3, W 3; hand: SK3 HAJ742 D986 CK43"
VOID = "bids: N 3, E 3, S 3, W 3; hand: SK73 HAJ742 DK9862"
LEAD = "bids: N 3, E 3, S 3, W 3; plays: D2 D3 S2 D4; hand: SK3 HAJ742 CK8743"
MADE = (
    "bids: N 1, E 3, S 1, W 3; plays: CA C2 C3 C4 CK C5 C6 C7 C8 C9 CT CJ;"
    "trick: H9; hand: SK73 HAJ42 D986"
)
CASES = [
    ("risky_blind_nil", "hand: unseen; score: 0 200", "blind_nil", DECLINED),
    ("missed_blind_nil", "hand: unseen; score: 0 200", DECLINED, "blind_nil"),
    ("nil_with_high_spade", BIDDING, "nil", 1),
    ("risky_nil", BIDDING.replace("SA3", "SJ3"), "nil", 1),
    ("missed_nil", BIDDING, 1, "nil"),
    ("overbidding", BIDDING, 3, 2),
    ("underbidding", BIDDING, 1, 2),
    ("careless_nil", OPEN.replace("S 3", "S nil") + "; trick: H9", "HJ", "H7"),
    ("uncovered_nil", OPEN.replace("N 3", "N nil") + "; trick: H9", "H2", "HA"),
    ("uncovered_nil", OPEN.replace("N 3", "N nil") + "; trick: H9 H3", "H2", "HJ"),
    ("wasted_cover", OPEN.replace("N 3", "N nil") + "; trick: H3 H9", "HA", "H2"),
    ("spared_nil", OPEN.replace("W 3", "W nil") + "; trick: H9", "HJ", "H7"),
    ("spared_nil", VOID.replace("E 3", "E nil") + "; trick: C9", "S3", "D2"),
    ("spent_low_card", OPEN.replace("E 3", "E nil") + "; trick: HK H3", "H2", "HJ"),
    ("lead_against_nil", LEAD.replace("E 3", "E nil"), "H2", "C3"),
    ("overtaking_partner", OPEN + "; trick: HK H3", "HA", "H2"),
    ("overtaking_partner", VOID + "; trick: CA C3", "S3", "D2"),
    ("needless_bags", MADE, "HA", "H4"),
    ("needless_bags", MADE, "H2", "H4"),
    ("missed_set", MADE, "H4", "HA"),
    ("missed_ruff", VOID + "; trick: CA", "D2", "S3"),
    ("needless_ruff", VOID + "; trick: C2", "S3", "D2"),
    ("ducking", OPEN + "; trick: HK", "H2", "HA"),
    ("early_winner", OPEN + "; trick: C5", "CK", "C3"),
    ("wasted_high_card", OPEN + "; trick: H3 H5 H9", "HA", "HJ"),
    ("weak_winner", OPEN + "; trick: H3", "H4", "HA"),
    ("kept_high_card", VOID + "; trick: CA", "D2", "DK"),
    ("uncashed_winner", LEAD, "H2", "HA"),
    ("early_cash", LEAD, "HA", "H2"),
    ("spade_lead", LEAD, "S3", "H2"),
    ("no_spade_lead", LEAD, "H2", "S3"),
    ("wrong_lead", LEAD, "C3", "H2"),
]


def judged(choice="H2", best="HA", loss=0.0, place=(0, 0, 0), is_mistake=False):
    return Judgement(*place, choice, best, {}, loss, 0.0, is_mistake)


@pytest.mark.parametrize(("key", "position", "choice", "best"), CASES)
def test_a_choice_counts_under_its_habit(key, position, choice, best):
    assert habit_of(View.from_text(position).sample_game(), judged(choice, best)) == key


def test_every_habit_has_a_case_and_one_line_of_advice():
    assert max(len(advice) for _, advice in HABITS.values()) <= 75
    assert {key for key, *_ in CASES} == set(HABITS)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(0, 44))
def test_hidden_cards_change_no_habit(seed, cards):
    game, rng = Game(seed=seed), random.Random(seed)
    while game.kind != "play":
        game.apply(rng.choice([0, 1, 2, 3]) if game.kind == "bid" else False)
    for _ in range(cards):
        game.apply(rng.choice(game.view().legal_cards))
    legal, guessed = [str(card) for card in game.view().legal_cards], game.view().sample_game()
    for pair in (judged(a, b) for a in legal for b in legal if a != b):
        assert habit_of(game, pair) == habit_of(guessed, pair)
        assert habit_of(game, pair) in {*HABITS, None}


def tally(losses, hands=12):
    """`losses` has, by habit, a list of losses for each game."""
    bot = BotHabits()
    for key, games in losses.items():
        for game, each in enumerate(games):
            bot.hands[game, 0] = hands
            for loss in each:
                bot.cases[key].add((game, 0), game, judged(loss=loss))
    return bot


def keys(bot):
    return [habit["key"] for habit in bot.named()]


@pytest.mark.parametrize("games", [4, 7, 12])
def test_noise_that_a_whole_game_shares_is_seldom_named(games):
    rng = random.Random(games)

    def game():
        shared = rng.gauss(0, 40)
        return [shared + rng.gauss(0, 10) for _ in range(2)]

    trials = (tally({key: [game() for _ in range(games)] for key in HABITS}) for _ in range(200))
    assert sum(bool(keys(bot)) for bot in trials) <= 10


def test_one_ruinous_game_neither_makes_a_habit_nor_hides_one():
    steady = [[40 + 10 * game] for game in range(15)]
    losses = {"ducking": [[3000], *[[]] * 15], "spared_nil": [[900], *steady]}
    assert keys(tally(losses)) == ["spared_nil"]


@pytest.mark.parametrize(("games", "is_sure", "named"), [(6, True, 1), (6, False, 0), (2, True, 0)])
def test_sure_mistakes_in_several_games_count_by_the_hand(games, is_sure, named):
    bot = tally({key: [[50], [-50]] * 6 for key in list(HABITS)[5:]})
    for time in range(18):
        blunder = judged(loss=160, place=(time // games, 0, 0), is_mistake=is_sure)
        bot.cases["risky_nil"].add((time % games, 0), time % games, blunder)
    assert keys(bot) == ["risky_nil"] * named


def test_a_matter_of_taste_is_not_named():
    losses = {"wrong_lead": [[1.5] * 30] * 500, "ducking": [[6]] * 500, "missed_nil": [[30]] * 500}
    assert keys(tally(losses)) == ["missed_nil"]


def test_the_report_gives_the_largest_first_with_a_sure_example():
    bot = tally({"ducking": [[60]] * 10, "spared_nil": [[200, 40]] * 10})
    bot.cases["spared_nil"].add((3, 0), 3, judged(loss=120, place=(2, 17, 0), is_mistake=True))
    lines = habit_lines(bot.named())
    assert lines[0].startswith("1. Not attacking a nil: 21.0 points a hand (")
    assert lines[2] == "   21 times in 120 hands, as in game 3, hand 2, decision 17."
    assert lines[3].startswith("2. Ducking")


def test_the_same_cards_again_are_no_new_evidence():
    referee.match(Mason, Mason, games=2, seed=1, out="m.jsonl")
    with RecordReader(Path("m.jsonl")) as reader:
        habits, lines = Habits(reader.header), list(reader)
    for line in lines * 20:
        habits.add_game(line, [judged(5, 3, 200, (0, decision, 0)) for decision in range(4)])
    assert habits.of(lines[0]["seats"]["N"]) == []


class Coach(Mason):
    """To him, any choice but mason's costs 30 points."""

    def tell(self, view, choices, best):
        for choice in choices:
            view.report(choice, points=-30 * (choice != best))
        return best

    def bid(self, view):
        return self.tell(view, view.legal_bids, super().bid(view))

    def play(self, view):
        return self.tell(view, view.legal_cards, super().play(view))


@pytest.mark.slow
@pytest.mark.parametrize("blunder", ["uncovered_nil", "none"])
def test_a_review_names_a_planted_blunder_first(blunder):
    options = {"Planted": {"blunder": blunder}}
    referee.match(planted(Mason), Mason, games=10, seed=1, options=options, out="m.jsonl")
    review = Review(Path("m.jsonl"), Coach, ["Planted"], Settings.read({}), Listener())
    review.play()
    named = [habit["key"] for habit in review.summary()["bots"][0]["habits"]]
    assert named[:1] == [blunder] * (blunder in BLUNDERS)


def test_the_tutorials_bot_never_bids_nil_with_the_ace_of_spades(tmp_path):
    bot = tmp_path / "mybot" / "bot.py"
    bot.parent.mkdir()
    bot.write_text((ROOT / "sample_bots/python/starter/bot.py").read_text())
    for _, kind, body in check_tutorial.blocks():
        if kind == "diff":
            check_tutorial.Reader(tmp_path, None).edit(body)
    improved, hand = runpy.run_path(bot)["Starter"](), "options: max_nil_risk=20; hand: "
    assert improved.bid(View.from_text(hand + "SA H5432 D5432 C5432")) > 0
    assert improved.bid(View.from_text(hand + "S2 H5432 D5432 C5432")) == 0
