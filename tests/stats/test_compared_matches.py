"""The summaries of real matches with `--hand-pairs` and `--against`."""

import re

import pytest

import referee
from referee.analysis.summarise import summarise_records
from referee.matches.settings import Settings
from spades_sdk import Bot, Rules

BOTH_WAYS = pytest.mark.parametrize("hand_pairs", [False, True])


class Modest(Bot):
    def bid(self, view):
        return 2

    def play(self, view):
        return view.legal_cards[0]


class Twin(Modest):
    pass


class Third(Modest):
    def bid(self, view):
        return 3


class Reckless(Modest):
    def bid(self, view):
        return 7


def play(*bots, **settings):
    return referee.match(
        *bots, **{"games": 12, "seed": "1", "rules": Rules(max_hands=2)} | settings
    )


def stats(*records):
    return summarise_records(records, False, Settings())


@pytest.mark.parametrize(("hand_pairs", "against"), [(True, None), (True, Third), (False, Third)])
def test_twins_are_exactly_level(hand_pairs, against):
    result = play(Modest, Twin, hand_pairs=hand_pairs, against=against)
    assert (result.games, result.elo.value, result.points_per_hand.value) == (12, 0, 0)
    assert ("estimates from hand pairs" in " ".join(repr(result).split())) == hand_pairs
    assert ("--hand-pairs" in result.conclusion) != hand_pairs
    assert result.conclusion.startswith("Measured against Third only.") == bool(against)


@BOTH_WAYS
def test_wins_against_a_third_bot_are_each_teams_own(hand_pairs, tmp_path):
    record = tmp_path / "m.jsonl"
    result = play(Reckless, Modest, against=Third, hand_pairs=hand_pairs, out=record, games=24)
    games = list(referee.read_record(record))
    wins = [
        sum(game.seats[game.winner] == team.name for game in games if game.winner is not None)
        for team in result.teams
    ]
    assert [team.wins for team in result.teams] == wins
    ledger = result.to_dict()["ledger"]
    assert [team["name"] for team in ledger] == ["Reckless", "Third"]
    assert ledger[0]["contracts_set"] == -140
    assert result.against.games == [12, 12]
    assert result.score.value < 0.5
    assert result.points_per_hand.high < 0
    assert stats(record)["score"] == result.to_dict()["score"]


@pytest.mark.slow
@pytest.mark.parametrize(("hand_pairs", "against"), [(True, None), (True, Third), (False, Third)])
def test_records_pool_in_either_order_with_their_own_kind(hand_pairs, against, tmp_path):
    one, other, plain = (tmp_path / f"{name}.jsonl" for name in ("one", "other", "plain"))
    first = play(Modest, Reckless, hand_pairs=hand_pairs, against=against, out=one)
    second = play(Reckless, Modest, hand_pairs=hand_pairs, against=against, out=other, seed="2")
    for record in (one, other):
        # A class has a new hash in every match, which would keep its records apart.
        record.write_text(re.sub(r'("hash": ?)"[^"]*"', r'\1"same"', record.read_text()))
    pooled = stats(one, other, one)
    assert pooled["games"] == 24
    assert pooled["teams"][0]["wins"] == first.teams[0].wins + second.teams[1].wins
    gap = (first.points_per_hand.value - second.points_per_hand.value) / 2
    assert pooled["points_per_hand"]["value"] == pytest.approx(gap)
    assert pooled["score"]["value"] > 0.5
    play(Modest, Reckless, out=plain, games=2)
    with pytest.raises(referee.InputError, match=r"cannot pool.*(hand pairs|--against)"):
        stats(one, plain)
