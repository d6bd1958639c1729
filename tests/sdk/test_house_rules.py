"""Worked examples of each house rule, and every engine against the others."""

from dataclasses import asdict
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spades_bots.charlie import Charlie
from spades_bots.mason import Mason
from spades_bots.random import RandomBot
from spades_sdk import DECK, Game, Position, Rules, Suit, Totals, View, masks, score_hand, wire
from spades_sdk.moves import apply_move
from spades_sdk.rules import DEFAULTS
from spades_sdk.v1 import spades_pb2 as pb
from tests.sdk.table import any_rules, cards, lopsided_deal

# North holds five spades, East none, South three and West five.
DEAL = [
    cards("SA SK SQ SJ ST C2 C3 C4 C5 C6 C7 C8 C9"),
    cards("CT CJ CQ CK CA D2 D3 D4 D5 D6 D7 D8 D9"),
    cards("S9 S8 S7 DT DJ DQ DK DA H2 H3 H4 H5 H6"),
    cards("S6 S5 S4 S3 S2 H7 H8 H9 HT HJ HQ HK HA"),
]
ANY = list(range(14))


def asked_after(bids, **rules):
    """Whether the next seat is offered blind nil, and then its legal bids."""
    game = Game(Rules(**rules), deals=[DEAL])
    for bid in bids:
        apply_move(game, bid)
    if is_offered := game.kind == "blind_nil":
        game.apply(False)
    return is_offered, game.view().legal_bids


@pytest.mark.parametrize(
    ("rules", "bids", "is_offered", "legal"),
    [
        ({"min_team_bid": 4}, [], True, ANY),
        ({"min_team_bid": 4}, [1, 2], False, ANY[3:]),
        ({"min_team_bid": 4}, ["nil", 2], False, ANY[4:]),
        ({"min_team_bid": 4}, ["blind_nil", 2], False, ANY[4:]),
        ({"min_team_bid": 4}, [4, 2], True, ANY),
        ({"min_team_bid": 4}, [4, 2, 0], False, ANY[2:]),
        ({"min_team_bid": 13, "cap_team_bid": True}, [5, 2], False, [8]),
        ({"bidding": "mirror"}, [], False, [5]),
        ({"bidding": "mirror"}, [5], False, [0]),
        ({"bidding": "mirror"}, [5, 0], False, [3]),
        ({"bidding": "whiz"}, [], False, [0, 5]),
        ({"bidding": "whiz"}, [0], False, [0]),
        ({"bidding": "whiz"}, [0, 0], False, [0, 3]),
        ({"bidding": "suicide"}, [], True, [0, *ANY[4:]]),
        ({"bidding": "suicide"}, [0, 4], False, ANY[4:]),
        ({"bidding": "suicide"}, [0, 4, 6], True, [0]),
        ({"bidding": "suicide", "blind_nil": False}, [7, 0], False, [0]),
        ({"bidding": "suicide", "blind_nil_min_deficit": 100}, [], False, [0, *ANY[4:]]),
    ],
)
def test_the_legal_bids(rules, bids, is_offered, legal):
    assert asked_after(bids, **rules) == (is_offered, legal)


@pytest.mark.parametrize(
    ("rules", "bids", "message"),
    [
        ({"bidding": "whiz"}, [3], r"bid 3; legal: 0 \(nil\), or 5, as in Whiz"),
        ({"bidding": "mirror"}, [0], "legal: only 5, as in Mirror"),
        ({"bidding": "suicide"}, [2], r"legal: 0 \(nil\), or 4 to 13, as .* at least 4$"),
        ({"min_team_bid": 4}, [1, 1, 1], "legal: 3 to 13, as a team bids at least 4$"),
        ({"min_team_bid": 4}, [1, 1, "blind_nil"], "do not allow here"),
    ],
)
def test_an_illegal_bid_is_told_why(rules, bids, message):
    with pytest.raises(ValueError, match=message):
        asked_after(bids, **rules)


@pytest.mark.parametrize(
    "rules",
    [
        {"bidding": "mirror", "min_team_bid": 1},
        {"bidding": "whiz", "min_team_bid": 4},
        {"bidding": "suicide", "min_team_bid": 5},
        {"min_team_bid": 14},
    ],
)
def test_keys_that_could_leave_no_bid_are_refused(rules):
    with pytest.raises(ValueError, match="no legal bid"):
        Rules(**rules)


def test_a_choice_that_does_not_exist_is_refused():
    with pytest.raises(ValueError, match=r"\"whiz\" or \"suicide\", not 'Whiz'"):
        Rules(bidding="Whiz")


@pytest.mark.parametrize(
    ("bids", "tricks", "points", "bags"),
    [
        ([6, 1, 4, 1], [6, 2, 4, 1], 200, 0),
        ([6, 1, 4, 1], [7, 1, 5, 0], 202, 2),
        ([7, 1, 5, 1], [7, 1, 5, 0], 200, 0),
        ([6, 1, 4, 1], [5, 2, 4, 2], -100, 0),
        ([5, 1, 4, 1], [6, 2, 4, 1], 91, 1),
        ([10, 1, 0, 1], [10, 2, 0, 1], 300, 0),
        ([10, 1, 0, 1], [9, 2, 1, 1], -199, 1),
    ],
)
def test_ten_for_200(bids, tricks, points, bags):
    totals = score_hand(Rules(ten_for_200=True), bids, tricks)
    assert (totals.score[0], totals.bags[0]) == (points, bags)


@pytest.mark.parametrize(
    ("rules", "wanted", "nearest"),
    [
        ("bidding=free", [0, 0.2, -1, 2.4, 2.5, 2.6, 20], [0, 1, 1, 2, 2, 3, 13]),
        ("bidding=whiz", [0, 1, 13], [0, 5, 5]),
        ("bidding=mirror", [0, 1], [5, 5]),
        ("bidding=suicide", [0, 1, 6], [0, 4, 6]),
        ("bidding=suicide; bids: N 4, E 4", [0, 6], [0, 0]),
        ("min_team_bid=5; bids: N 2, E 4", [0, 1, 4], [3, 3, 4]),
    ],
)
def test_nearest_bid(rules, wanted, nearest):
    view = View.from_text(f"hand: SAKQJT C23456789; rules: {rules}")
    assert [view.nearest_bid(bid) for bid in wanted] == nearest


def test_a_game_starts_from_any_totals():
    game = Game(Rules(), seed="42", score=(430, 380), bags=(7, 2), deals=[DEAL])
    assert game.totals == Totals((430, 380), (7, 2))
    assert (game.view().score, game.view().bags) == ([430, 380], [7, 2])
    assert Game(seed="42", score=(1, 2)).hand.deal == Game(seed="42").hand.deal
    for bad in ({"bags": (10, 0)}, {"bags": (0, -1)}, {"score": (1,)}, {"score": (1.5, 2)}):
        with pytest.raises(ValueError, match="bags"):
            Game(**bad)


def random_choice(view, rng):
    return rng.choice(view.legal_cards or view.legal_bids or [True] + [False] * 9)


@given(any_rules, st.integers(0, 2**32))
@settings(max_examples=40)
def test_a_guessed_game_stands_where_the_view_does_and_plays_on(rules, seed):
    rng = Random(seed)
    game = Game(rules, seed, deals=[lopsided_deal(rng)], score=(rng.randrange(150), 0))
    while not game.outcome and game.hand.number < 2:
        view = game.view()
        if view.kind != "play" or rng.random() < 0.1:
            guess = view.sample_game()
            assert guess.hand.facts()._replace(seed=view.seed) == game.hand.facts()
            assert guess.hand.deal == game.view().sample_game().hand.deal
            assert View.from_text(str(view))._decision == game.hand.facts()
            while not guess.outcome and len(guess.hands) < 2:
                guess.apply(random_choice(guess.view(), rng))
            assert guess.hands[0].totals
        game.apply(random_choice(view, rng))


def test_guesses_differ_and_agree_with_bids_that_count_spades():
    view = View.from_text("rules: bidding=whiz; hand: S987 DTJQKA H23456; bids: N 5, E nil")
    deals = [view.sample_game().hand.deal for _ in range(50)]
    counts = [[sum(card >= 48 for card in hand) for hand in deal] for deal in deals]
    assert len(set(deals)) == 50
    assert {(north, south) for north, _, south, _ in counts} == {(5, 3)}
    assert len({east for _, east, _, _ in counts}) > 2


@given(any_rules, st.integers(0, 2**32))
@settings(max_examples=30)
def test_scoring_arrays_equals_scoring_each_table(rules, seed):
    rng = np.random.default_rng(seed)
    bids = rng.integers(0, 8, (4, 40)) * (rng.random((4, 40)) < 0.8)
    tricks = rng.multinomial(13, [0.4, 0.1, 0.4, 0.1], 40).T
    blind, bags = (bids == 0) & (rng.random((4, 40)) < 0.3), rng.integers(rules.bag_limit, size=2)
    together = np.array(score_hand(rules, bids, tricks, blind_nils=blind, bags=bags))
    for table in range(40):
        one = [each[:, table].tolist() for each in (bids, tricks, blind)]
        alone = score_hand(rules, *one[:2], blind_nils=one[2], bags=bags.tolist())
        assert together[..., table].tolist() == [*map(list, alone)]
        assert {type(number) for pair in alone for number in pair} == {int}


@given(st.booleans(), st.integers(0, 2**32))
def test_masks_play_the_cards_as_a_position_does(forced_lead_breaks, seed):
    def mask(numbers):
        return sum(1 << number for number in numbers)

    rng, rules = Random(seed), Rules(forced_lead_breaks_spades=forced_lead_breaks)
    suits = [mask(card for card in DECK if card.suit is suit) for suit in Suit]
    position, spades, broken = Position(lopsided_deal(rng), 0, rules), suits[3], False
    while not position.is_over:
        led = best = 0
        for _ in range(4):
            seat = position.turn
            assert masks.playable(mask(position.hand(seat)), led, spades, broken) == mask(
                position.legal
            )
            card = rng.choice(position.legal_cards)
            if not led or 1 << card & masks.beating(best, led, spades):
                led, best, winner = led or suits[card.suit], 1 << card, seat
            broken |= masks.breaks_spades(rules, 1 << card, led, spades)
            position.play(card)
            assert position.spades_broken == broken
        assert position.leader == winner


@given(any_rules)
def test_every_rule_crosses_the_wire(rules):
    assert [field.name for field in pb.Rules.DESCRIPTOR.fields] == list(DEFAULTS)
    assert wire.rules_from_wire(wire.rules_to_wire(rules)) == rules


def test_a_referee_from_before_the_house_rules_means_none():
    sent = wire.rules_to_wire(Rules())
    sent.ClearField("bidding")
    assert asdict(wire.rules_from_wire(sent)) == DEFAULTS


@given(any_rules, st.integers(0, 2**32))
@settings(max_examples=40)
def test_the_sample_bots_bid_legally(rules, seed):
    rng = Random(seed)
    for bot in (Mason(), Charlie(), RandomBot()):
        game = Game(rules, seed, deals=[lopsided_deal(rng)], score=(0, rng.choice([0, 300])))
        while game.hand.decision < 6:
            view = game.view({"samples": "4"})
            choice = getattr(bot, view.kind)(view)
            assert choice in (view.legal_cards or view.legal_bids or [False, True])
            game.apply(choice)
