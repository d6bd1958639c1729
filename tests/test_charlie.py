import re
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spades_bots._charlie_guess import guess_holdings
from spades_bots._charlie_hands import as_masks
from spades_bots._charlie_masks import BIT, mask_of
from spades_bots._charlie_rollout import Trick
from spades_bots.charlie import Charlie, distinct_cards
from spades_bots.mason import Mason
from spades_sdk import DECK, Card, Game, Position, Rules, Totals
from spades_sdk.moves import apply_move
from tests.sdk.table import any_rules, cards, lopsided_deal, redeal, shuffled_deal, view_of

LOW_CARDS = "C2 C3 C4 C7 D2 D4 D6 H2 H3 H5 H6 S2 S3"
MIXED = "HA H9 H2 CA C8 C5 C3 DK D7 D4 SQ S6 S2"
seeds = st.integers(0, 2**32 - 1)


def south(hand, bids=(3, 3), trick="", score=(0, 0), rules=None):
    """A game with South to act. The seats before have played `trick`, or North has bid first."""
    hand, trick = cards(hand), cards(trick)
    first = 2 - len(trick) if len(bids) == 4 else 2 - len(bids)
    rest = [card for card in DECK if card not in hand + trick]
    hands = [[], [], hand, []]
    for seat, card in enumerate(trick, first):
        hands[seat % 4].append(card)
    for held in hands:
        held += [rest.pop() for _ in range(13 - len(held))]
    game = Game(rules or Rules(), 0)
    # The deal moves on with each hand, so pass hands until the right seat is first.
    for _ in range(first % 4):
        redeal(game, shuffled_deal(Random(0)))
        advance(game, 56)
    redeal(game, tuple(bytes(sorted(held)) for held in hands), Totals(score))
    for bid in bids:
        apply_move(game, bid)
    for card in trick:
        game.apply(card)
    assert game.turn == 2
    return game


def advance(game, decisions):
    for _ in range(decisions):
        if game.kind != "play":
            apply_move(game, Mason().bid(view_of(game)))
        else:
            game.apply(Mason().play(view_of(game)))


def ask(game, seed=0, **options):
    view = view_of(game, seed)
    view.options = options
    return (Charlie().bid if game.kind != "play" else Charlie().play)(view), view._note


@pytest.mark.slow
@settings(max_examples=25, deadline=None)
@given(rules=any_rules, seed=seeds, samples=st.sampled_from(["1", "4"]))
def test_she_is_legal_and_explains_herself_whatever_the_others_do(rules, seed, samples):
    game, rng = Game(rules), Random(seed)
    redeal(game, lopsided_deal(rng), Totals((rng.randrange(-300, 490), rng.randrange(-300, 490))))
    while game.kind != "play":
        if game.kind == "blind_nil" and Charlie().blind_nil(view_of(game, seed, blind=True)):
            apply_move(game, "blind_nil")
            continue
        bid, note = ask(game, seed, samples=samples)
        assert bid in game.hand.legal_bids
        assert note.startswith(f"{bid or 'nil'}: ")
        apply_move(game, rng.choice([bid, game.hand.legal_bids[0], game.hand.legal_bids[-1]]))
    for _ in range(52):
        card, note = ask(game, seed, samples=samples)
        legal = game.hand.position.legal_cards
        assert card in legal
        assert 0 < len(note) < 150
        game.apply(rng.choice(legal))


@pytest.mark.parametrize("decisions", [0, 3, 4, 20])
def test_the_seed_alone_decides_her_guesses(decisions):
    game = Game(Rules())
    redeal(game, shuffled_deal(Random(1)))
    advance(game, decisions)
    assert ask(game, 1) == ask(game, 1) != ask(game, 2)


def test_her_note_compares_the_two_best_choices():
    outlook = r"H[A92]: \d\.\d tricks, [+-]\d+ points, \d+\.\d% to win"
    _, note = ask(south(MIXED, (3, 3, 3, 3), "H5"), samples=" 25 ")
    assert re.fullmatch(rf"{outlook}; next best {outlook} \(25 deals\)", note)


@pytest.mark.parametrize("value", ["0", "-3", "2.5", "many", "", "10001", "²", "9" * 5000])
def test_a_bad_sample_count_is_refused_by_name(value):
    with pytest.raises(ValueError, match="samples must be a whole number from 1 to 10000, not"):
        ask(south(MIXED), samples=value)


@pytest.mark.parametrize(
    ("hand", "bids"),
    [
        (LOW_CARDS, {0}),
        (LOW_CARDS.replace("S3", "SA"), {1}),
        (MIXED, {3, 4}),
        ("SA SK SQ SJ ST S9 S8 S7 S6 S5 S4 S3 S2", {10}),
    ],
)
def test_bids(hand, bids):
    assert ask(south(hand))[0] in bids


def test_she_stretches_when_a_safe_bid_loses_the_game():
    last_hand = Rules(max_hands=4)
    ahead, behind = (south(MIXED, (3, 3, 3), score=(s, 0), rules=last_hand) for s in (50, -5))
    assert ask(ahead)[0] < ask(behind)[0]


@pytest.mark.parametrize(
    ("score", "partner", "blind"),
    [((0, 0), 4, False), ((-100, 20), 4, False), ((310, 470), 4, True), ((310, 470), 0, False)],
)
def test_blind_nil_only_when_desperate(score, partner, blind):
    view = view_of(south(MIXED, (partner, 3), score=score), blind=True)
    assert Charlie().blind_nil(view) == blind
    assert ("blind nil" in view._note) == blind


@pytest.mark.parametrize(
    ("why", "hand", "bids", "trick", "card"),
    [
        ("wins cheaply", MIXED, (3, 3, 3, 4), "H5 H3 H7", "H9"),
        (
            "ducks high on nil",
            LOW_CARDS.replace("H3 H5 H6", "H9 HK C5"),
            (3, 3, 3, 0),
            "H5 H3 HT",
            "H9",
        ),
        ("overtakes a nil partner", MIXED, (3, 0, 3, 4), "H5 HT H3", "HA"),
        ("stays under their nil", MIXED.replace("H9", "HJ"), (3, 3, 0, 3), "H5 H3 HT", "H2"),
    ],
)
def test_card_play(why, hand, bids, trick, card):
    assert str(ask(south(hand, bids, trick), samples="1000")[0]) == card, why


def test_equal_cards_are_one_choice_unless_the_trick_parts_them():
    game = south(LOW_CARDS, (3, 3, 3, 3), "D5")
    assert distinct_cards(view_of(game)) == cards("D2 D4 D6")
    game = south(LOW_CARDS, (3, 3, 3, 3), "H9")
    assert distinct_cards(view_of(game)) == cards("H2 H5")


def test_guesses_follow_the_bids():
    holdings = guess_holdings(view_of(south(MIXED, (0, 6))), 200)
    has_ace = (as_masks(holdings) & BIT[Card.parse("SA")] != 0).mean(axis=1)
    assert has_ace[0] < 0.02
    assert has_ace[1] > 0.6


@given(seed=seeds, decisions=st.integers(4, 54))
def test_guesses_deal_every_unseen_card_around_the_voids(seed, decisions):
    game = Game(Rules())
    redeal(game, lopsided_deal(Random(seed)))
    advance(game, decisions)
    view = view_of(game, seed)
    holdings = guess_holdings(view, 3)
    hands = as_masks(holdings)
    assert (hands.sum(axis=0) == mask_of(set(DECK) - set(view.plays))).all()
    assert (hands[view.seat] == mask_of(view.hand)).all()
    for seat, voids in enumerate(view.voids):
        assert (np.bitwise_count(hands[seat]) == 13 - view.played_by.count(seat)).all()
        assert not any(holdings[suit, seat].any() for suit in voids)


@pytest.mark.slow
@given(rules=any_rules, seed=seeds, bids=st.lists(st.integers(0, 4), min_size=4, max_size=4))
def test_simulated_tricks_obey_the_rules(rules, seed, bids):
    position = Position([map(Card, hand) for hand in lopsided_deal(Random(seed))], 0, rules)
    card_of = {bit: card for card, bit in BIT.items()}
    for left in range(13, 0, -1):
        seats = [(position.leader + place) % 4 for place in range(4)]
        hands = np.array([[mask_of(position.hand(seat))] for seat in seats])
        by_place = (np.array(values)[seats, None] for values in (bids, position.tricks))
        trick = Trick(rules, hands.copy(), *by_place, left)
        trick.play((), np.array([position.spades_broken]))
        for bit in (hands ^ trick.hands)[:, 0]:
            position.play(card_of[bit])
        assert position.leader == seats[trick.winner[0]]
