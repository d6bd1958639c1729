"""Kinds, sums and the closing sentence."""

import random
from collections import Counter
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.analysis.diff.differences import (
    Branch,
    Difference,
    DiffTally,
    Findings,
    Kind,
    Situation,
    kind_of,
    situation_of,
)
from referee.analysis.diff.summary import conclusion
from spades_sdk import Card, Game, Rules
from spades_sdk.moves import apply_move


def move(choice):
    return Card.parse(choice) if isinstance(choice, str) and len(choice) == 2 else choice


def pair_with(*differences, game=0):
    found = [
        Difference(
            game, Game(seed="kinds"), Branch(move(old), "", 0, ()), Branch(move(new), "", swing, ())
        )
        for old, new, swing in differences
    ]
    return [Findings(10, 280, found, found), Findings(10, 280)]


@pytest.mark.parametrize(
    ("trick", "one", "other", "kind"),
    [
        ("", 3, 4, "bid"),
        ("", 1, "nil", "nil"),
        ("", "nil", "blind_nil", "nil"),
        ("", "SA", "H2", "lead"),
        ("H5", "HA", "H2", "follow"),
        ("S5", "SA", "S2", "follow"),
        ("H5 S2", "SA", "S3", "ruff"),
        ("H5", "S2", "D2", "ruff"),
        ("H5", "C2", "D2", "discard"),
        ("S5", "C2", "D2", "discard"),
    ],
)
def test_kinds(trick, one, other, kind):
    cards = [Card.parse(name) for name in trick.split()]
    assert kind_of(cards, move(one), move(other)) == kind_of(cards, move(other), move(one)) == kind


def test_the_sentence_names_only_kinds_whose_intervals_clear_zero():
    tally = DiffTally(0)
    for number in range(30):
        tally.add_pair(pair_with((3, 4, 50), ("H2", "HA", -40), (1, "nil", 200 * (-1) ** number)))
    assert conclusion(tally, "old", "new").endswith(". It gains on bids and loses on leads.")


def test_a_kind_that_turns_round_when_the_old_bot_plays_on_is_not_claimed():
    tally = DiffTally(0)
    for _ in range(30):
        pair = pair_with((3, 4, 50), (1, "nil", 30))
        pair[0].old_plays_on = pair_with((3, 4, -50), (1, "nil", -30))[0].gain
        tally.add_pair(pair)
    assert conclusion(tally, "old", "new") == (
        "new nets 4.0 more points a hand than old. It gains on nils. "
        "On bids, the result may depend on which bot plays on."
    )


def tally_of(pairs):
    """Each pair is a list of a kind, a situation and a swing."""
    tally = DiffTally(0)
    for pair in pairs:
        found = [
            SimpleNamespace(kind=Kind(kind), situation=Situation(where), swing=swing, place=())
            for kind, where, swing in pair
        ]
        tally.add_pair([Findings(20, 560, found, found, situations=Counter(Situation))])
    return tally


@pytest.mark.parametrize(
    ("swings", "claim"),
    [
        ("ruff attacking_nil 50", "gains when attacking nil"),
        ("lead covering_nil -50, follow covering_nil -50", "loses when covering nil"),
        ("discard contract_made 50", "gains when its contract is made"),
        ("follow contract_open -50", "loses on follows when its contract is open"),
        (
            "ruff playing_nil 50, ruff covering_nil 50",
            "gains when playing nil or when covering nil",
        ),
        ("ruff attacking_nil 50, lead attacking_nil -50", "gains on ruffs when attacking nil and"),
        ("lead contract_open -50, lead contract_made 0", "loses on leads."),
        ("ruff contract_open 0, ruff attacking_nil 50", "gains on ruffs, and when attacking nil"),
    ],
)
def test_a_change_to_one_situation_is_named_by_it(swings, claim):
    pair = [(kind, where, int(swing)) for kind, where, swing in map(str.split, swings.split(","))]
    assert f". It {claim}" in conclusion(tally_of([pair] * 20), "old", "new")


def test_a_change_without_a_clear_effect_is_still_placed():
    tally = tally_of([("ruff", "attacking_nil", swing)] for swing in (50, -50) * 10)
    assert "decisions, all when attacking nil, with no clear" in conclusion(tally, "old", "new")


def test_luck_alone_seldom_gets_a_kind_or_a_situation_named():
    rng = random.Random(5)
    cells = [("bid", "bidding"), ("nil", "bidding")]
    cells += zip([*Kind][2:] * 2, [*Situation][1:] * 2, strict=False)
    named = 0
    for _ in range(200):
        pairs = [[(*cell, rng.gauss(0, 150)) for cell in cells] for _ in range(20)]
        named += not conclusion(tally_of(pairs), "old", "new").endswith(("show one.", "is clear."))
    assert named <= 10


def test_many_swings_in_one_pair_are_one_piece_of_evidence():
    tally = DiffTally(0)
    tally.add_pair(pair_with(*[(3, 4, 50)] * 30))
    for _ in range(29):
        tally.add_pair(pair_with())
    assert "no clear gain or loss" in conclusion(tally, "old", "new")


@given(st.lists(st.lists(st.integers(-500, 500), max_size=4), max_size=6), st.integers(0, 5))
def test_a_tally_sums_every_swing_and_keeps_only_the_largest(pairs, top):
    tally = DiffTally(top)
    for game, swings in enumerate(pairs):
        tally.add_pair(pair_with(*((3, 4, swing) for swing in swings), game=game))
    swings = [swing for pair in pairs for swing in pair]
    assert tally.gain.kinds[Kind.BID].points.points == tally.gain.total.points.points == sum(swings)
    assert [abs(each.swing) for each in tally.gain.largest] == sorted(map(abs, swings))[::-1][:top]


@pytest.mark.parametrize(
    ("bids", "first", "last"),
    [
        ((0, 3, 3, 3), "playing_nil", "contract_open"),
        ((1, 0, 0, 3), "covering_nil", "covering_nil"),
        ((1, 0, 3, 3), "attacking_nil", "attacking_nil"),
        ((1, 3, 1, 3), "contract_open", "contract_made"),
    ],
)
def test_situations_of_a_seat_that_takes_every_trick(bids, first, last):
    suits = [[Card.parse(suit + rank) for rank in "23456789TJQKA"] for suit in "SHDC"]
    game = Game(Rules(blind_nil=False), seed="situations", deals=[suits])
    for bid in bids:
        assert situation_of(game) == "bidding"
        apply_move(game, bid or "nil")
    assert situation_of(game) == first
    for _ in range(8):
        game.apply(game.hand.position.legal_cards[0])
    assert situation_of(game) == last
