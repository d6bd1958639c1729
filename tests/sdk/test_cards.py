import copy
import pickle

import pytest

from spades_sdk import DECK, Card, Suit


def test_the_deck_is_52_cards_sorted_by_suit_then_rank():
    assert [str(card) for card in DECK] == [s + r for s in "CDHS" for r in "23456789TJQKA"]
    assert list(DECK) == sorted(set(DECK))


def test_every_way_of_naming_a_card_gives_the_same_object():
    for card in DECK:
        assert int(card) == 16 * card.suit + card.rank
        assert Card.parse(str(card)) is Card(int(card)) is Card.of(card.suit, card.rank) is card
        assert pickle.loads(pickle.dumps(card)) is copy.deepcopy(card) is card


@pytest.mark.parametrize("text", ["HT", "ht", "H10", " h10\n"])
def test_parse_forgives_case_spaces_and_ten(text):
    assert Card.parse(text) is Card.of(Suit.HEARTS, 10)


@pytest.mark.parametrize("text", ["", "S", "AS", "S1", "X2", "SAA", "♠A"])
def test_parse_says_how_to_write_a_card(text):
    with pytest.raises(ValueError, match="suit first"):
        Card.parse(text)


@pytest.mark.parametrize("number", [-1, 0, 1, 15, 17, 63, 66])
def test_numbers_between_the_suits_are_no_cards(number):
    with pytest.raises(ValueError, match="no card"):
        Card(number)


@pytest.mark.parametrize(("suit", "rank"), [(0, 1), (0, 18), (4, 2), (-1, 2)])
def test_of_never_spills_into_another_suit(suit, rank):
    with pytest.raises(ValueError):
        Card.of(suit, rank)


def test_a_card_prints_as_its_name():
    ace = Card.parse("SA")
    assert f"{ace} {ace:>3} {[ace]}" == "SA  SA [SA]"
