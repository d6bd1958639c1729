"""`referee deal`: its conditions, its sample of deals, and the proof that it is for."""

from collections import Counter
from math import comb
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import referee
from referee.analysis.deal import search
from referee.analysis.deal.condition import CARD_NAMES, Condition
from referee.game.deal_file import load_deals
from referee.seats.listener import Listener
from spades_bots.mason import Mason
from spades_sdk import Card, Rules
from spades_sdk.cards import count_spades
from tests.support import run_inside

ACE = Card.parse("SA")
EXAMPLE = "'SA' in hand and spades <= 2"
ONE_HAND = {"rules": Rules(max_hands=1), "seed": 1}


@pytest.fixture(autouse=True)
def short_searches(monkeypatch):
    monkeypatch.setattr(search, "_FEWEST_SHUFFLES", 4000)
    monkeypatch.setattr(search, "_FIRST_VERDICT", 6000)
    monkeypatch.setattr(search, "MAX_SHUFFLES", 60_000)


def deal(where, count=40, out="d.txt", seed=1, status=0):
    flags = "--where", where, "--count", count, "--seed", seed, "--out", out
    return run_inside("deal", *flags, status=status)


def find(where, count=20):
    return search.find_deals(Condition(where), count, "1", Listener())


def test_each_seat_in_turn_meets_the_condition_and_the_seed_decides_the_file():
    printed = deal(EXAMPLE).stdout
    deals = load_deals(Path("d.txt"), pytest.fail)
    seats = [next(s for s in range(4) if ACE in each[s]) for each in deals]
    assert "".join("NESW"[seat] for seat in seats) == ("NESWESWNSWNEWNES" * 3)[:40]
    assert all(count_spades(each[seat]) <= 2 for each, seat in zip(deals, seats, strict=True))
    assert printed.splitlines()[-1] in Path("d.txt").read_text()
    deal(EXAMPLE, out="new/same.txt")
    deal(EXAMPLE, out="other.txt", seed=2)
    assert Path("new/same.txt").read_bytes() == Path("d.txt").read_bytes()
    assert not set(load_deals(Path("other.txt"))) & set(deals)


def test_the_shares_hold_the_exact_chance_and_the_other_cards_fall_evenly():
    found = find(EXAMPLE, 1500)
    exact = (comb(39, 12) + 12 * comb(39, 11)) / comb(52, 13)
    assert found.share_of_hands.low < exact < found.share_of_hands.high < 1.1 * exact
    assert found.share_of_deals.low < 4 * exact < found.share_of_deals.high
    places = Counter(
        (card, (seat - search.seat_of(number)) % 4)
        for number, each in enumerate(found.deals)
        for seat in range(4)
        for card in each[seat]
    )
    for card in {card for card, _ in places} - {ACE}:
        others = [places[card, place] for place in (1, 2, 3)]
        mean = sum(others) / 3
        assert sum((count - mean) ** 2 / mean for count in others) < 16


def test_deals_with_several_such_hands_are_as_common_as_among_ordinary_deals():
    found = find("spades <= 2", 3000)
    short = [[count_spades(hand) <= 2 for hand in each] for each in found.deals]
    ordinary = sum(found.by_hands[2:]) / sum(found.by_hands[1:])
    assert sum(sum(each) > 1 for each in short) / 3000 == pytest.approx(ordinary, abs=0.02)
    left, right = (
        sum(each[(search.seat_of(n) + step) % 4] for n, each in enumerate(short)) for step in (1, 3)
    )
    assert left == pytest.approx(right, rel=0.2)


def test_in_hand_pairs_each_bot_really_holds_the_hand_at_every_seat():
    deal(EXAMPLE, 8)
    referee.match(Mason, Mason, deals="d.txt", hand_pairs=True, out="m", **ONE_HAND)
    real = [row for row in referee.hands("m") if row["table"] == 1]
    assert len({(row["bot"], row["seat"]) for row in real if row["cards"][0] == "A"}) == 8


@pytest.mark.parametrize("sprt", [None, (-120, 0)])
def test_deals_in_step_with_the_seats_do_not_make_a_bot_better_than_itself(sprt, monkeypatch):
    monkeypatch.setattr(search, "seat_of", lambda number: number % 4)
    deal("spades >= 7", 200)
    found = referee.match(Mason, Mason, deals="d.txt", hand_pairs=True, sprt=sprt, **ONE_HAND)
    if sprt:
        assert found.sprt.verdict == "H1"
    else:
        assert found.teams[1].wins > 120, "the real table is lopsided"
    assert (found.score.value, found.verdict) == (0.5, None)


class Rash(Mason):
    def bid(self, view):
        is_rash = ACE in view.hand and count_spades(bytes(view.hand)) <= 2
        return 0 if is_rash else super().bid(view)


def test_a_match_hand_pairs_and_a_diff_prove_one_gain():
    deal(EXAMPLE, 16)
    given = {"deals": "d.txt", **ONE_HAND}
    match, pairs = (referee.match(Mason, Rash, hand_pairs=x, **given) for x in (False, True))
    diff = referee.diff(Rash, Mason, against=Mason, **given)
    assert diff.kinds["nil"].differences == pairs.hand_pairs.differing_hands == 16
    gains = match.points_per_hand, pairs.points_per_hand, diff.total.points_per_hand
    assert [gain.value for gain in gains] == pytest.approx([gains[0].value] * 3)
    assert all(gain.low > 0 for gain in gains)


@pytest.mark.parametrize(
    "typed",
    [
        "'as' in hand and Spades<=2",
        " SA in hand and\nspades < 3",
        "'A♠' in hand and hearts + diamonds + clubs >= 11",
        "[c.rank for c in hand if c.suit is Suit.SPADES][-2:][::-1][:1] == [14] and 2 * spades < 5",
        "{'sa'} <= set(hand) and sum(c[0] == 's' for c in hand) <= 2",
    ],
)
def test_other_spellings_mean_the_same(typed):
    assert find(typed).deals == find(EXAMPLE).deals


def test_hcp_is_the_usual_count():
    points = "sum({} * (c[1] == '{}') for c in hand)"
    counted = " + ".join(points.format(*each) for each in enumerate("JQKA", 1))
    assert find(f"hcp == {counted}").share_of_hands.value == 1


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("spade <= 2", "did you mean spades"),
        ("spades = 2", "compare with =="),
        ("spades != 2 AND hearts > 1", "not a Python expression.*write it like"),
        ("", "not a Python expression"),
        ("spades + 1", "not True or False"),
        ("'SA' and 'SK' in hand", "spell out each part"),
        ("spades == 1 or 2", "spell out each part"),
        ("spades < 2 & hearts > 3", "the words and, or and not"),
        ("'SAK' not in hand", "not one card"),
        ("len(spades) < 2", "are numbers"),
        ("any(c[1] >= 'K' for c in hand)", "card.rank >= 12"),
        ("any(c.rank in ('K', 'A') for c in hand)", "card.rank >= 12"),
        ("any(c.suit == SPADES for c in hand)", "Suit.SPADES"),
        ("spades > 13", "none of 24,000 hands"),
        ("spades >= 8", r"too few to find 500 .* give --count \d+"),
        ("9 ** 9 ** 9 > 1", "cannot use"),
        ("any(1 for _ in iter(int, 1))", "unknown name 'iter'"),
        ("'a' * 99999999999 == 'b'", "take numbers"),
        ("any(1 for a in hand for b in hand for c in hand for d in hand)", "too many loops"),
        ("hand.__class__", "has no .__class__"),
        ("-" * 480 + "1", "--where"),
        ("1 + " * 200, "at most 500"),
    ],
)
def test_a_bad_condition_is_explained(typed, message):
    with pytest.raises(referee.InputError, match=message):
        find(typed, 500)


def test_a_slow_condition_is_given_up(monkeypatch):
    monkeypatch.setattr(search, "MAX_CPU_SECONDS", -1)
    assert "too slow" in deal(EXAMPLE, status=2).stderr
    assert not list(Path().iterdir())


WORDS = "hand spades hcp c 'SA' 2 in not and or for if else == < * % ( ) [ ] , . rank any sum = :"


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*WORDS.split(), *"\0\x1b\n'♠"]), max_size=6).map(" ".join))
def test_any_text_is_a_truth_value_or_a_refusal(typed):
    try:
        answer = Condition(typed).is_met(CARD_NAMES[:13], [13, 0, 0, 0, 10])
    except referee.InputError as error:
        answer = str(error)
    assert isinstance(answer, bool) or (answer.startswith("--where") and answer.isprintable())


def test_no_file_is_overwritten():
    Path("d.txt").write_text("mine")
    assert "never overwritten" in deal(EXAMPLE, status=2).stderr
    assert "is a folder" in deal(EXAMPLE, out=".", status=2).stderr
    assert "cannot write" in deal(EXAMPLE, out="d.txt/inside", status=2).stderr
    assert Path("d.txt").read_text() == "mine"
