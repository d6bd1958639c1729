"""The split of points by source."""

import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import referee
from referee.stats.ledger import SOURCES, GamePoints, Ledger, summarise_ledger
from referee.stats.summary import summarise
from referee.stats.tally import MatchTally
from spades_bots.mason import Mason
from spades_sdk import Rules
from spades_sdk.scoring import points_by_source
from tests.records.games import make_header, play_game
from tests.sdk.table import any_rules


class Reckless(Mason):
    def blind_nil(self, view):
        return True


class Twin(Mason):
    pass


@settings(max_examples=40)
@given(any_rules, st.booleans(), st.integers(0, 5), st.integers(0, 999))
def test_the_parts_add_up_to_the_final_scores(rules, duplicate, forfeited_hand, seed):
    header = make_header(2, duplicate, rules=rules, seed=str(seed))
    tally, finals = MatchTally(header), {"mine": 0, "mason": 0}
    for line in (play_game(header, 0), play_game(header, 1, (forfeited_hand, 9))):
        tally.add(line)
        for hand in [hand for hand in line["hands"] if "score" in hand][-1:]:
            for team, score in hand["score"].items():
                finals[line["seats"][team[0]]] += score
    summary = summarise(tally.lineup, tally.totals, None)
    for team in summary["ledger"]:
        points = sum(team[source] for source in SOURCES) * summary["hands"]
        assert points == pytest.approx(finals[team["name"]], abs=1e-6)


def test_each_point_has_its_source():
    hand = [0, 0, 4, 9], [1, 0, 6, 6], [True, False, False, False]
    assert points_by_source(Rules(), 0, *hand, 8) == ((40, 0, 3 - 100, 0, -200), 1)
    assert points_by_source(Rules(), 1, *hand, 8) == ((0, -90, 0, 100, 0), 8)


def test_a_match_and_a_tournament_name_the_blind_nils():
    options = {"games": 16, "rules": Rules(max_hands=2), "seed": "ledger"}
    result = referee.match(Reckless, Mason, **options)
    assert (result.largest_gap["source"], result.largest_gap["is_clear"]) == ("blind_nil", True)
    assert "largest gap is in blind nil: Reckless loses" in repr(result)
    field = referee.tournament([Reckless, Twin], **options)
    winner, loser = field.bots
    assert winner.largest_gap["value"] == -loser.largest_gap["value"] > 100
    assert {**loser.ledger[1], "name": "Twin"} == winner.ledger[0]
    assert "largest gap is in blind nil: Twin gains" in repr(field)


def test_noise_is_seldom_called_a_gap():
    rng, claims = random.Random(0), 0
    for _ in range(200):
        ledger = Ledger()
        for _ in range(20):
            ledger.add([GamePoints(8, [round(rng.gauss(0, 300)) for _ in SOURCES])])
        gap = summarise_ledger("ab", ledger)["largest_gap"]
        assert gap["is_clear"] != ("within luck" in gap["sentence"])
        claims += gap["is_clear"]
    assert claims <= 10


def test_a_stored_ledger_still_reads():
    stored = {"hands": 8, "ours": [80, 0, 0, 0, 0], "theirs": [0] * 5}
    stored["gaps"] = [[1, 1, 8, 80, 64, 6400, 640], *[[1, 0, 8, 0, 64, 0, 0]] * 4]
    ledger = Ledger()
    ledger.add([GamePoints(8, stored["ours"])])
    assert json.loads(json.dumps(ledger.to_json())) == stored
    assert Ledger.stored_in({"a": {"ledger": stored}}, "a").gaps == ledger.gaps
