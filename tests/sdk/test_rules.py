"""Seats, bids, blind nil and endings."""

from dataclasses import asdict
from random import Random

import pytest

from spades_sdk import Game, Rules, Totals, game_outcome
from spades_sdk.hand import IllegalBidError
from spades_sdk.moves import apply_move
from tests.sdk.table import redeal, shuffled_deal


def new_game(score=(0, 0), **rules):
    game = Game(Rules(**rules))
    redeal(game, shuffled_deal(Random(0)), Totals(score))
    return game


def test_defaults():
    assert asdict(Rules()) == {
        "target": 500,
        "floor": None,
        "max_hands": 50,
        "blind_nil": True,
        "blind_nil_min_deficit": None,
        "cap_team_bid": False,
        "forced_lead_breaks_spades": False,
        "failed_nil_tricks": "bags",
        "bag_limit": 10,
        "bag_penalty": 100,
        "min_team_bid": 0,
        "ten_for_200": False,
        "bidding": "free",
    }


def test_west_deals_first_and_the_dealers_left_bids_and_leads():
    game = new_game()
    for dealer in (3, 0, 1, 2, 3):
        assert game.hand.dealer == dealer
        for step in range(1, 5):
            assert (game.kind != "play", game.turn) == (True, (dealer + step) % 4)
            apply_move(game, 3)
        assert (game.kind != "play", game.turn) == (False, (dealer + 1) % 4)
        for _ in range(52):
            game.apply(game.view().legal_cards[0])


@pytest.mark.parametrize(
    ("capped", "partner", "most"), [(False, 13, 13), (True, 9, 4), (True, 0, 13), (True, 13, 0)]
)
def test_the_bids_open_after_partners(capped, partner, most):
    game = new_game(cap_team_bid=capped)
    apply_move(game, partner)
    assert list(game.hand.legal_bids) == list(range(14))
    apply_move(game, 5)
    assert list(game.hand.legal_bids) == list(range(most + 1))
    for bid in (-1, most + 1):
        with pytest.raises(IllegalBidError, match=f"bid {bid}; legal"):
            apply_move(game, bid)
    apply_move(game, most)
    assert game.hand.bids == [partner, 5, most, None]


@pytest.mark.parametrize(
    ("rules", "score", "north", "east"),
    [
        ({}, (400, 0), True, True),
        ({"blind_nil": False}, (0, 400), False, False),
        ({"blind_nil": False, "blind_nil_min_deficit": 100}, (0, 400), False, False),
        ({"blind_nil_min_deficit": 100}, (0, 99), False, False),
        ({"blind_nil_min_deficit": 100}, (0, 100), True, False),
        ({"blind_nil_min_deficit": 100}, (-50, -150), False, True),
        ({"blind_nil_min_deficit": 0}, (0, 0), True, True),
        ({"blind_nil_min_deficit": 0}, (1, 0), False, True),
    ],
)
def test_who_may_bid_blind_nil(rules, score, north, east):
    game = new_game(score, **rules)
    for allowed in (north, east):
        assert (game.kind == "blind_nil") == allowed
        if allowed:
            apply_move(game, "blind_nil")
        else:
            with pytest.raises(IllegalBidError):
                apply_move(game, "blind_nil")
            apply_move(game, 0)
    assert game.hand.blind_nils == [north, east, False, False]
    assert game.hand.bids == [0, 0, None, None]
    assert tuple(game.hand.position.holdings) == game.hand.deal


@pytest.mark.parametrize(
    ("rules", "score", "hands", "outcome"),
    [
        ({}, (499, -5000), 49, None),
        ({}, (500, 499), 9, (0, "target")),
        ({}, (510, 520), 9, (1, "target")),
        ({}, (510, 510), 9, None),
        ({"target": 100}, (0, 100), 1, (1, "target")),
        ({"floor": -200}, (-199, 0), 9, None),
        ({"floor": -200}, (-200, 0), 9, (1, "floor")),
        ({"floor": -200}, (-210, -220), 9, (0, "floor")),
        ({"floor": -200}, (-210, -210), 9, None),
        ({"floor": 0}, (0, 10), 1, (1, "floor")),
        ({"floor": -200}, (500, -200), 50, (0, "target")),
        ({"floor": -200}, (0, -200), 50, (0, "floor")),
        ({}, (10, 20), 50, (1, "max_hands")),
        ({}, (510, 510), 50, (None, "max_hands")),
        ({"max_hands": 1}, (0, 0), 1, (None, "max_hands")),
    ],
)
def test_endings(rules, score, hands, outcome):
    assert game_outcome(Rules(**rules), score, hands) == outcome


def test_the_seat_on_turn_forfeits_for_its_team():
    game = new_game()
    apply_move(game, 3)
    game.forfeit()
    assert game.outcome == (0, "forfeit")
