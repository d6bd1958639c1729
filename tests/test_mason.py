from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spades_bots.mason import Mason
from spades_bots.random import RandomBot
from spades_sdk import Game, Rules, Totals, View, legal_cards
from spades_sdk.moves import apply_move
from spades_sdk.v1 import spades_pb2 as pb
from tests.sdk.table import any_rules, cards, lopsided_deal, play_game, redeal, view_of

THREE_ACES = "CA C4 C3 DA D4 D3 D2 HA H4 H3 H2 S3 S2"
LOW_CARDS = "C2 C3 C7 C9 D2 D4 D6 H3 H5 H6 HT S2 S4"


def south(hand="", trick="", bids=(3, 3, 3, 3), tricks=(0, 0, 0, 0), rules=None, **fields):
    """South's view, with `trick` played by the seats just before."""
    hand, trick = sorted(cards(hand)), cards(trick)
    leader = (2 - len(trick)) % 4
    decision = pb.Decision(
        seat=2,
        dealer=(leader - 1) % 4,
        leader=leader,
        hand=hand,
        legal_bids=range(14),
        legal_cards=legal_cards(hand, trick, False),
        bids=bids,
        plays=trick,
        tricks=tricks,
        **{"score": (0, 0), "bags": (0, 0), **fields},
    )
    return View(decision, rules or Rules(), {})


@pytest.mark.parametrize(
    ("hand", "bid"),
    [
        (THREE_ACES, 3),
        (LOW_CARDS, 0),
        (LOW_CARDS.replace("S4", "SA"), 1),
        ("SA SK SQ SJ S9 S8 HA HK H2 D2 D3 C4 C5", 8),
    ],
)
def test_he_bids_what_he_counts_and_says_so(hand, bid):
    view = south(hand, bids=(-1, -1, -1, -1))
    assert Mason().bid(view) == bid
    assert ("counts" if bid else "nil") in view._note


def test_he_does_not_join_partners_nil():
    assert Mason().bid(south(LOW_CARDS, bids=(0, 3, -1, -1))) == 1


@pytest.mark.parametrize(("score", "bid"), [((0, 0), 3), ((460, 100), 1), ((440, 440), 4)])
def test_the_last_bidder_watches_the_score(score, bid):
    assert Mason().bid(south(THREE_ACES, bids=(3, 3, -1, 3), score=score)) == bid


@pytest.mark.parametrize(
    ("score", "partner", "blind"),
    [
        ((0, 0), 4, False),
        ((-100, 200), 4, False),
        ((400, 460), 4, False),
        ((260, 460), 4, True),
        ((260, 460), -1, False),
        ((100, 460), -1, True),
        ((100, 460), 0, False),
    ],
)
def test_blind_nil_only_when_desperate(score, partner, blind):
    assert Mason().blind_nil(south(bids=(partner, -1, -1, -1), score=score)) == blind


@pytest.mark.parametrize(
    ("why", "hand", "trick", "bids", "card"),
    [
        ("cashes an ace", "HA H3 D7 D2 C4 C5", "", (2, 3, 2, 3), "HA"),
        ("wins cheaply", "HA HQ H2 C2 C3 C4", "H5 H3 HJ", (2, 3, 2, 3), "HQ"),
        ("leaves it to partner", "HA H2 C2 C3 C4", "H5 HK H3", (2, 3, 2, 3), "H2"),
        ("ruffs low", "S9 S3 C2 C3 C4", "H5 H3 HA", (2, 3, 2, 3), "S3"),
        ("ducks high on nil", "HK H9 H2", "HT", (3, 3, 0, 3), "H9"),
        ("sheds danger on nil", "DK C2 C3 CQ", "HT", (3, 3, 0, 3), "DK"),
        ("overtakes a nil partner", "HK H2 C2", "H9 H3", (0, 3, 3, 3), "HK"),
        ("ruffs for a nil partner", "S2 C2 C3", "H9 H3", (0, 3, 3, 3), "S2"),
        ("leads high for a nil partner", "HK H2 C3", "", (0, 3, 3, 3), "HK"),
        ("stays under their nil", "HA H8 H2", "H4 H3 H9", (1, 0, 1, 3), "H8"),
        ("leads low at their nil", "HA H2 D9", "", (1, 0, 1, 3), "H2"),
    ],
)
def test_card_play(why, hand, trick, bids, card):
    assert str(Mason().play(south(hand, trick, bids))) == card, why


@pytest.mark.parametrize(
    ("bids", "penalty", "card"),
    [((3, 2, 3, 2), 100, "H9"), ((3, 2, 3, 2), 0, "HA"), ((3, 3, 3, 3), 100, "HA")],
    ids=["avoids a bag", "unless bags are free", "or it may set them"],
)
def test_once_his_bid_is_made(bids, penalty, card):
    view = south("HA H9 H2", "H4 H3 HT", bids, (3, 2, 3, 2), Rules(bag_penalty=penalty))
    assert str(Mason().play(view)) == card


@given(rules=any_rules, seed=st.integers(0, 2**32), score=st.integers(-300, 490))
def test_he_is_legal_and_ignores_the_seed_beside_any_partner(rules, seed, score):
    game, rng = Game(rules), Random(seed)
    redeal(game, lopsided_deal(rng), Totals((score, rng.randrange(-300, 490))))
    while game.kind != "play":
        bid = Mason().bid(view_of(game))
        assert bid in game.hand.legal_bids
        apply_move(game, rng.choice([bid, game.hand.legal_bids[0], game.hand.legal_bids[-1]]))
    for _ in range(52):
        card = Mason().play(view_of(game))
        assert card is Mason().play(view_of(game, seed=1))
        game.apply(card)


@pytest.mark.slow
def test_he_beats_random():
    games = [play_game(Rules(), [Mason(), RandomBot()], seed) for seed in range(100)]
    assert sum(game.outcome.winner == 0 for game in games) >= 99
