import hashlib
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spades_sdk import Card
from spades_sdk.deals import Dealer, random_seed
from spades_sdk.pbn import format_deal, parse_deal
from tests.support import ROOT

GOLDEN = "N:Q8.QJ983.AKT.654 J974.AKT762.2.KJ T653..Q9865.QT93 AK2.54.J743.A872"
seeds = st.text(max_size=20)
numbers = st.integers(0, 10**12)


def documented_stream(seed, purpose, sequence, hand):
    key = hashlib.sha256(seed.encode("utf-8")).digest()
    message = key + purpose + sequence.to_bytes(8, "big") + hand.to_bytes(8, "big")
    return hashlib.shake_256(message).digest(1000)


def documented_deal(seed, sequence, hand):
    """The method of docs/rules.md, sharing no code with the referee."""
    stream = iter(documented_stream(seed, b"deal", sequence, hand))
    deck = [suit + rank for suit in "CDHS" for rank in "23456789TJQKA"]
    for n in range(52, 1, -1):
        byte = next(b for b in stream if b < n * (256 // n))
        deck[n - 1], deck[byte % n] = deck[byte % n], deck[n - 1]
    return [set(deck[13 * seat : 13 * seat + 13]) for seat in range(4)]


def test_the_deal_of_a_seed_never_changes():
    assert format_deal(Dealer("42").deal(0, 0)) == GOLDEN
    assert Dealer("42").bot_seeds(0, 0)[0] == 2674950436
    page = (ROOT / "docs/rules.md").read_text(encoding="utf-8")
    assert GOLDEN in page
    assert "2674950436" in page


@given(seeds, numbers, numbers)
def test_deals_and_seeds_follow_the_documented_method(seed, sequence, hand):
    dealer = Dealer(seed)
    dealt = [{str(Card(number)) for number in held} for held in dealer.deal(sequence, hand)]
    assert dealt == documented_deal(seed, sequence, hand)
    stream = documented_stream(seed, b"seed", sequence, hand)
    expected = [int.from_bytes(stream[4 * n : 4 * n + 4], "big") for n in range(60)]
    assert list(dealer.bot_seeds(sequence, hand)) == expected


def test_every_card_goes_to_every_seat_equally_often():
    dealer, deals = Dealer("fair"), 8000
    seen = Counter(
        (seat, card)
        for sequence in range(deals)
        for seat, hand in enumerate(dealer.deal(sequence, 0))
        for card in hand
    )
    assert len(seen) == 208
    chi_square = sum((count - deals / 4) ** 2 / (deals / 4) for count in seen.values()) * 51 / 52
    # With 51 * 3 degrees of freedom, it exceeds 213 once in a thousand.
    assert chi_square < 213


def test_a_given_deal_replaces_only_its_sequences_first_hand():
    plain, given_one = Dealer("1"), Dealer("1", [parse_deal(GOLDEN)])
    assert format_deal(given_one.deal(0, 0)) == GOLDEN
    assert given_one.deal(0, 1) == plain.deal(0, 1)
    assert given_one.deal(1, 0) == plain.deal(1, 0)


def test_a_random_seed_has_256_bits():
    assert len(bytes.fromhex(random_seed())) == 32
    assert random_seed() != random_seed()


@given(seeds, st.integers(0, 3))
def test_a_deal_string_reads_back_from_any_seat(seed, first):
    deal = Dealer(seed).deal(0, 0)
    hands = format_deal(deal)[2:].split()
    text = "NESW"[first] + ":" + " ".join(hands[first:] + hands[:first])
    assert parse_deal(text) == parse_deal(text.lower().replace("t", "10")) == deal


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GOLDEN[2:], "starts with N:"),
        (GOLDEN.rsplit(" ", 1)[0], "4 hands"),
        (GOLDEN.replace(".", "", 1), "4 suits"),
        (GOLDEN.replace("A", "X", 1), "no rank"),
        (GOLDEN.replace("A", "", 1), "12 cards"),
        (GOLDEN.replace("A", "K", 1), "dealt twice"),
    ],
)
def test_a_bad_deal_string_is_refused_with_the_reason(text, message):
    with pytest.raises(ValueError, match=message):
        parse_deal(text)
