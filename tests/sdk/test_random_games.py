"""Random games under random rules, checked at each card against the rules as written."""

from random import Random

from hypothesis import given
from hypothesis import strategies as st

from spades_sdk import Card, Game, Suit, game_outcome, legal_cards
from spades_sdk.moves import apply_move
from tests.sdk.table import any_rules, lopsided_deal, redeal, view_of


def play_checked_hand(game, rng):
    position = game.hand.position
    hands = [[Card(number) for number in hand] for hand in game.hand.deal]
    leader, broken, won, seats = (game.hand.dealer + 1) % 4, False, [0, 0, 0, 0], []
    for _ in range(13):
        trick = []
        for seat in [(leader + step) % 4 for step in range(4)]:
            hand = hands[seat]
            if trick:
                legal = [card for card in hand if card.suit is trick[0].suit] or hand
            else:
                legal = [card for card in hand if broken or card.suit is not Suit.SPADES] or hand
            view = view_of(game)
            assert (view.seat, view.leader, view.hand, view.trick) == (seat, leader, hand, trick)
            assert (view.spades_broken, view.tricks, view.played_by) == (broken, won, seats)
            assert position.legal_cards == legal_cards(hand, trick, broken) == legal
            for held, voids in zip(hands, view.voids, strict=True):
                assert not any(card.suit in voids for card in held)
            card = rng.choice(legal)
            game.apply(card)
            if card.suit is Suit.SPADES:
                ruff = bool(trick) and trick[0].suit is not Suit.SPADES
                broken = broken or ruff or game.rules.forced_lead_breaks_spades
            hand.remove(card)
            trick.append(card)
            seats.append(seat)
        power = [(c.suit is Suit.SPADES, c.suit is trick[0].suit, c.rank) for c in trick]
        leader = (leader + power.index(max(power))) % 4
        won[leader] += 1
    assert position.is_over
    assert position.tricks == won


@given(rules=any_rules, seed=st.integers(0, 2**32))
def test_invariants(rules, seed):
    game, rng = Game(rules), Random(seed)
    while not game.outcome:
        redeal(game, lopsided_deal(rng))
        while game.kind != "play":
            if game.kind == "blind_nil" and rng.random() < 0.1:
                apply_move(game, "blind_nil")
            else:
                apply_move(game, rng.choice(game.hand.legal_bids))
        bids = game.hand.bids
        assert not rules.cap_team_bid or max(sum(bids[::2]), sum(bids[1::2])) <= 13
        play_checked_hand(game, rng)
        assert all(0 <= bags < rules.bag_limit for bags in game.totals.bags)
    assert len(game.hands) <= rules.max_hands
    endings = [game_outcome(rules, hand.totals.score, n) for n, hand in enumerate(game.hands, 1)]
    assert endings == [None] * (len(endings) - 1) + [game.outcome]
    assert game.outcome is not None
