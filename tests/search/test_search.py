"""The compiled search against the engine, and against what it promises."""

import itertools
import math
import re
from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import referee
from spades_bots.mason import Mason
from spades_sdk import Card, Game, Rules, View, search
from spades_sdk.scoring import lead_in_worth
from spades_sdk.search.bidding import CLUE_ODDS
from spades_sdk.search.sampling import draw, terms_of
from spades_sdk.search.seen import seen_in
from tests.sdk.table import any_rules, lopsided_deal
from tests.support import ROOT

HAND = "hand: SAK3 HQ72 D9854 CJT2"
seeds = st.integers(0, 2**32)


def mask(cards):
    return sum(1 << card for card in cards)


def cards_in(number):
    return [Card(bit) for bit in range(64) if int(number) >> bit & 1]


def random_game(rules, seed, decisions):
    """Strangers who bid and play anything, on a deal with many voids."""
    rng = Random(seed)
    score = rng.randrange(-100, 150), rng.randrange(-100, 150)
    bags = rng.randrange(rules.bag_limit), rng.randrange(rules.bag_limit)
    game = Game(rules, seed, deals=[lopsided_deal(rng)], score=score, bags=bags)
    while game.hand.decision < decisions or (game.kind == "blind_nil" and rng.random() < 0.5):
        view = game.view()
        game.apply(rng.choice(view.legal_cards or view.legal_bids or [True] + [False] * 6))
    return game


def replayed(game, deal):
    """The same moves on a sampled deal. The engine refuses any that it makes illegal."""
    hands, view = [cards_in(each) for each in deal], game.view()
    for seat, card in zip(view.played_by, view.plays, strict=True):
        hands[seat].append(card)
    twin = Game(game.rules, deals=[hands], score=view.score, bags=view.bags)
    while twin.hand.bids_made < game.hand.bids_made:
        is_offer = twin.kind == "blind_nil"
        twin.apply(view.blind_nils[twin.turn] if is_offer else view.bids[twin.turn])
    for card in view.plays:
        twin.apply(card)
    return twin


@given(any_rules, seeds, st.integers(0, 55))
@settings(max_examples=200)
def test_every_deal_fits_whatever_strangers_did(rules, seed, decisions):
    game = random_game(rules, seed, decisions)
    view = game.view()
    deals = search.sample(view, 4)
    assert (deals.shape, deals.dtype) == ((4, 4), np.int64)
    assert (deals == search.sample(game.view(), 9)[:4]).all()
    for deal in deals:
        assert replayed(game, deal).hand.position.played == game.hand.position.played
        assert view.kind == "blind_nil" or deal[view.seat] == mask(view.hand)


@given(any_rules, seeds, st.integers(4, 55))
@settings(max_examples=100)
def test_a_rollout_is_the_engines_game(rules, seed, decisions):
    game = random_game(rules, seed, decisions)
    view = game.view()
    (deal,) = deals = search.sample(view, 1)
    results = search.evaluate(view, deals, policy=top_card)
    assert list(results) == view.legal_cards
    for card, result in results.items():
        twin = replayed(game, deal)
        twin.apply(card)
        while not twin.hands[0].totals:
            twin.apply(twin.view().legal_cards[-1])
        before, after = game.totals, twin.hands[0].totals
        gain = lead_in_worth(rules, after, view.team) - lead_in_worth(rules, before, view.team)
        chance = search.win_chance(rules, *after, hands_played=1)
        assert result == pytest.approx((gain, 1 - chance if view.team else chance))


@search.policy
def top_card(turn):
    return search.highest(turn.legal)


@search.policy
def by_default(turn):
    return search.default_policy(turn)


@given(any_rules, seeds, st.integers(0, 55))
@settings(max_examples=100)
def test_the_default_policy_plays_legal_cards_and_every_choice_gets_a_value(rules, seed, decisions):
    view = random_game(rules, seed, decisions).view()
    deals = search.sample(view, 20)
    results = search.evaluate(view, deals)
    assert list(results) == (view.legal_cards or view.legal_bids or [False, True])
    assert all(0 <= result.win <= 1 for result in results.values())
    # An author's policy has each of its cards checked.
    assert results == search.evaluate(view, deals, by_default)


@given(any_rules, seeds, st.integers(4, 55))
def test_a_turn_holds_what_the_view_does(rules, seed, decisions):
    view = random_game(rules, seed, decisions).view()
    turn, seats = search.turn_of(view), [(view.seat + step) % 4 for step in range(4)]
    assert (turn.hand, turn.legal) == (mask(view.hand), mask(view.legal_cards))
    assert turn.unseen == sum(search.SUITS) - mask(view.hand) - mask(view.plays)
    assert turn.bids == tuple(view.bids[seat] for seat in seats)
    assert turn.tricks == tuple(view.tricks[seat] for seat in seats)
    assert turn.voids == tuple(sum(search.SUITS[s] for s in view.voids[seat]) for seat in seats)
    is_pooled = rules.failed_nil_tricks == "partner"
    rests = [b - t * (b > 0 or is_pooled) for b, t in zip(turn.bids, turn.tricks, strict=True)]
    assert turn.needs == (rests[0] + rests[2], rests[1] + rests[3])
    assert 1 << int(math.log2(search.default_policy(turn))) == by_default(turn)


def test_without_clues_the_chain_is_even_also_where_swaps_of_two_cards_are_stuck():
    # Each hidden seat has shown out of another suit, and all four have bid blind.
    rules = Rules()
    game = next(
        game
        for game in (random_game(rules, seed, 48) for seed in itertools.count())
        if len({frozenset(v) for v in game.view().voids if v}) >= 3
        and 6 <= len(layouts(game.view())) <= 20
    )
    view = game.view()
    seen = seen_in(view)._replace(blind_nils=(True,) * 4)
    counts = Counter(map(tuple, draw(seen, terms_of(rules), np.ones_like(CLUE_ODDS), 1, 40_000)))
    assert set(counts) == layouts(view)
    assert max(counts.values()) < 1.15 * min(counts.values())


def layouts(view):
    return {tuple(map(mask, view.sample_hands())) for _ in range(400)}


def test_bids_and_play_shape_the_deals():
    def share(text, seat, names):
        """How often the seat is dealt any of these cards."""
        deals = search.sample(View.from_text(text), 2000)
        return (deals[:, seat] & mask(map(Card.parse, names.split())) != 0).mean()

    hand = "hand: S432 HQ72 D9854 CJT2; seat: S"
    assert share(f"{hand}; bids: N 3, E nil", 1, "SA") < 0.05
    assert share(f"{hand}; bids: N 7, E 2", 0, "SA") > 0.55
    # West played last and let the nine win. An even deal would give him a higher card 87% of times.
    trick = "hand: S432 HQ72 D854 CJT2; plays: D2 D3 D9 D6; dealer: W"
    assert share(trick, 3, "DT DJ DQ DK DA") < 0.8


@pytest.mark.parametrize(
    ("text", "best"),
    [
        ("hand: SAKQJT9 HAK2 D32 C32; bids: N 2, E 2", {7, 8, 9}),
        ("hand: S2 H5432 D5432 C5432; bids: N 5, E 3", {0}),
        ("hand: unseen; bids: N 5, E 3", {False}),
        ("hand: unseen; bids: W 2, N 5, E 3; score: 200 450; rules: max_hands=1", {True}),
        ("hand: SAK3 HK2 D9854 CJT32; bids: S nil; trick: H3 HQ H4", {Card.parse("H2")}),
        ("hand: SAK3 HK2 D9854 CJT32; bids: N nil; trick: H3 HQ H4", {Card.parse("HK")}),
    ],
)
def test_plain_decisions_come_out_right(text, best):
    view = View.from_text(text)
    results = search.evaluate(view, search.sample(view, 1000))
    assert max(results, key=lambda choice: results[choice].win) in best


def test_the_chance_of_winning_follows_the_rules():
    def chance(score, bags=(0, 0), played=0, **rules):
        return search.win_chance(Rules(**rules), score, bags, played)

    assert chance((0, 0)) == 0.5
    assert chance((430, 380), (7, 2)) == pytest.approx(1 - chance((380, 430), (2, 7)))
    assert 0.5 < chance((100, 0)) < chance((450, 350)) < 1 == chance((510, 410))
    assert chance((100, 0), target=5000) < chance((100, 0)) < chance((100, 0), max_hands=1)
    assert chance((450, 450), (9, 0)) < 0.4 < chance((450, 450), (9, 0), bag_penalty=0)
    assert (chance((0, -200), floor=-200), chance((5, 9), played=50)) == (1, 0)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda view, deals: search.sample(view, -1), ValueError, "0 to 1,000,000"),
        (lambda view, deals: search.sample(Game(), 1), TypeError, "from a View"),
        (lambda view, deals: search.evaluate(view, deals[:0]), ValueError, "at least 1"),
        (lambda view, deals: search.evaluate(view, deals[:, ::-1]), ValueError, "does not fit"),
        (lambda view, deals: search.evaluate(view, deals * 0), ValueError, "does not fit"),
        (lambda view, deals: search.evaluate(view, deals, choices=[14]), ValueError, "illegal"),
        (lambda view, deals: search.evaluate(view, deals, 3), TypeError, "a function"),
        (lambda v, deals: search.evaluate(v, deals, lambda t: t.hand), ValueError, "one card"),
    ],
)
def test_a_mistake_is_named(call, error, message):
    view = View.from_text(HAND)
    with pytest.raises(error, match=message):
        call(view, search.sample(view, 3))


@pytest.mark.slow
def test_the_guides_bot_is_short_and_beats_mason():
    text = (ROOT / "docs/guides/search.md").read_text()
    bot, own_policy = re.findall(r"```python\n(.*?)```", text, re.S)
    assert len(bot.splitlines()) < 40
    names = {"__name__": __name__}
    exec(bot, names)
    assert referee.match(names["Searcher"], Mason, games=16, seed=1).verdict == "better"
    exec(compile(own_policy, __file__, "exec"), names)
    view = View.from_text(f"{HAND}; bids: N 3, E 3, S 3, W 3")
    assert search.evaluate(view, search.sample(view, 5), policy=names["spades_first"])
