"""OpenSpiel as a second opinion.

It never marks spades broken and loses bags at negative scores, so leads are compared only
while spades are unbroken, and every hand starts from scores of zero or more.
"""

from random import Random

import pytest

from spades_sdk import DECK, Game, Rules, Suit, Totals
from spades_sdk.moves import apply_move
from tests.sdk.table import lopsided_deal, redeal, shuffled_deal

pyspiel = pytest.importorskip("pyspiel")

RULES = Rules(failed_nil_tricks="partner", cap_team_bid=True)
FIRST_BID = 52
ACTION = {card: action for action, card in enumerate(DECK)}


@pytest.mark.slow
def test_thousands_of_hands_agree():
    spades, rng = pyspiel.load_game("spades"), Random(1)
    for number in range(3000):
        deal = shuffled_deal(rng) if number % 4 else lopsided_deal(rng)
        # OpenSpiel keeps the bags in the score's last digit.
        score = (rng.randrange(200), rng.randrange(200))
        game, state = Game(RULES), spades.new_initial_state()
        redeal(game, deal, Totals(score, (score[0] % 10, score[1] % 10)))
        state.set_current_scores(list(score))
        for index in range(52):
            state.apply_action(ACTION[deal[index % 4][index // 4]])
        while game.kind != "play":
            assert [action - FIRST_BID for action in state.legal_actions()] == list(
                game.hand.legal_bids
            )
            bid = rng.choice(game.hand.legal_bids[: rng.choice([4, 5, 14])])
            apply_move(game, bid)
            state.apply_action(FIRST_BID + bid)
        position = game.hand.position
        while not position.is_over:
            assert state.current_player() == position.turn
            legal = position.legal_cards
            if position.spades_broken and not position.trick:
                legal = [card for card in legal if card.suit is not Suit.SPADES] or legal
            assert [DECK[action] for action in state.legal_actions()] == legal
            card = rng.choice(legal)
            game.apply(card)
            state.apply_action(ACTION[card])
        gained = [after - before for after, before in zip(game.totals.score, score, strict=True)]
        assert state.returns()[:2] == gained, str(state)
