import copy
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spades_sdk import Card, IllegalCardError, Position, Rules, trick_winner
from tests.sdk.table import cards, shuffled_deal


def position_after(hands, plays="", **rules):
    position = Position([cards(hand) for hand in hands.split("|")], 0, Rules(**rules))
    for card in cards(plays):
        position.play(card)
    return position


def snapshot(position):
    return {name: copy.copy(getattr(position, name)) for name in Position.__slots__}


@pytest.mark.parametrize(
    ("trick", "offset"),
    [
        ("H5", 0),
        ("H5 HK H2 HA", 3),
        ("C2 DA HA DK", 0),
        ("H2 CA DA", 0),
        ("HA S2 HK HQ", 1),
        ("HA S3 S2 S4", 3),
        ("S2 HA DA CA", 0),
    ],
)
def test_trick_winner(trick, offset):
    for leader in range(4):
        assert trick_winner(cards(trick), leader) == (leader + offset) % 4


@pytest.mark.parametrize(
    ("plays", "card", "message"),
    [
        ("", "SA", "played SA, but spades are not broken; legal: H2"),
        ("", "H3", "played H3, but does not hold it; legal: H2"),
        ("H2", "S2", "played S2, but holds hearts; legal: H3"),
        ("H2 H3 C2 D2 S2 C3 D3 SA", "SA", "played SA, but the hand is over"),
    ],
)
def test_a_refusal_gives_the_reason_and_changes_nothing(plays, card, message):
    position = position_after("H2 SA | H3 S2 | C2 C3 | D2 D3", plays)
    before = snapshot(position)
    with pytest.raises(IllegalCardError) as refusal:
        position.play(Card.parse(card))
    assert str(refusal.value) == message
    assert snapshot(position) == before


@pytest.mark.parametrize("number", [-1, 0, 15, 64, 1000])
def test_a_number_that_is_no_card_is_invalid_rather_than_illegal(number):
    with pytest.raises(ValueError) as refusal:
        position_after("H2 | H3 | H4 | H5").play(number)
    assert not isinstance(refusal.value, IllegalCardError)


@pytest.mark.parametrize(("third", "broken", "legal"), [("S2", True, "C2 S3"), ("C2", False, "D4")])
def test_a_ruff_breaks_spades_on_the_first_trick_and_a_discard_does_not(third, broken, legal):
    position = position_after("HA D4 SA | H3 H4 H5 | S2 S3 C2 | H6 D2 D3", f"HA H3 {third} H6")
    assert position.spades_broken == broken
    assert position.legal_cards == cards(legal)


@pytest.mark.parametrize(("breaks", "legal"), [(False, "H3"), (True, "H3 SK")])
def test_a_forced_spade_lead_breaks_spades_only_by_its_key(breaks, legal):
    hands = "S2 S3 S4 | SA SK H3 | C2 C3 C4 | S5 D2 D3"
    position = position_after(hands, "S2 SA C2 S5", forced_lead_breaks_spades=breaks)
    assert (position.turn, position.spades_broken) == (1, breaks)
    assert position.legal_cards == cards(legal)


@given(seed=st.integers(0, 2**32), played=st.integers(0, 51), breaks=st.booleans())
def test_a_copy_is_equal_and_independent(seed, played, breaks):
    rng = Random(seed)
    position = Position(shuffled_deal(rng), seed % 4, Rules(forced_lead_breaks_spades=breaks))
    for _ in range(played):
        position.play(rng.choice(position.legal_cards))
    before = snapshot(position)
    for twin in (position.copy(), copy.copy(position), copy.deepcopy(position)):
        assert snapshot(twin) == before
        while not twin.is_over:
            twin.play(rng.choice(twin.legal_cards))
        assert sum(twin.tricks) == 13
        assert snapshot(position) == before
