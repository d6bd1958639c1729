from collections import Counter
from itertools import permutations
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from spades_sdk import DECK, Game, Rules, Suit
from spades_sdk.history import known_voids
from spades_sdk.moves import apply_move
from spades_sdk.rules import COUNTS, nearest
from spades_sdk.sampling import HandSampler
from tests.sdk.table import any_rules, cards, lopsided_deal, redeal, view_of


def game_after(rules, seed, played):
    game, rng = Game(rules), Random(seed)
    redeal(game, lopsided_deal(rng))
    for _ in range(4):
        apply_move(game, nearest(game.hand.legal_bids, 3))
    for _ in range(played):
        game.apply(rng.choice(game.hand.position.legal_cards))
    return game


@given(rules=any_rules, seed=st.integers(0, 2**32 - 1), played=st.integers(0, 51))
def test_a_sample_agrees_with_all_that_the_seat_knows(rules, seed, played):
    game = game_after(rules, seed, played)
    view, real = view_of(game, seed), game.hand.position
    hands = view.sample_hands()
    assert hands == view_of(game, seed).sample_hands()
    assert hands[view.seat] == view.hand
    assert list(map(len, hands)) == list(map(len, real.holdings))
    assert sorted(view.plays + [card for hand in hands for card in hand]) == list(DECK)
    for hand, voids in zip(hands, view.voids, strict=True):
        assert not any(card.suit in voids for card in hand)
    guess = view.sample_position()
    for name in ("turn", "leader", "plays", "trick", "tricks", "spades_broken", "legal_cards"):
        assert getattr(guess, name) == getattr(real, name)


def test_a_seat_offered_blind_nil_samples_all_four_hands():
    game = Game(Rules())
    redeal(game, lopsided_deal(Random(0)))
    view = view_of(game, blind=True)
    assert list(map(len, view.sample_hands())) == [13] * 4
    assert view.sample_hands() != view.sample_hands()


def test_voids_follow_from_discards_and_from_a_forced_spade_lead():
    voids = known_voids(cards("H2 HA D2 H3 S2 C2"), 3, Rules())
    assert voids == [set(), {Suit.CLUBS, Suit.DIAMONDS, Suit.HEARTS}, {Suit.HEARTS, 3}, set()]


def test_samples_are_uniform_over_the_possible_layouts():
    mine, hidden = cards("S2 S3"), cards("C2 C3 D2 H2 H3 SA")
    voids = [set(), {Suit.CLUBS}, {Suit.HEARTS}, set()]
    gone = [card for card in DECK if card not in mine + hidden]
    layouts = {
        tuple(tuple(sorted(order[start : start + 2])) for start in (0, 2, 4))
        for order in permutations(hidden)
        if all(card.suit not in voids[1 + index // 2] for index, card in enumerate(order))
    }
    plays = [(n % 4, card) for n, card in enumerate(gone)]
    sampler = HandSampler(0, mine, plays, voids, [COUNTS] * 4)
    rng, each = Random(1), 400
    seen = Counter(tuple(map(tuple, sampler.sample(rng)[1:])) for _ in range(each * len(layouts)))
    assert set(seen) == layouts
    assert len(layouts) == 19
    # Chi-square with 18 degrees of freedom exceeds 42.3 once in a thousand.
    assert sum((count - each) ** 2 / each for count in seen.values()) < 42.3
