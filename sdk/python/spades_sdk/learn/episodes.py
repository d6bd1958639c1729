"""What the PettingZoo and Gymnasium environments share: games that are played by actions."""

from __future__ import annotations

from operator import index
from random import Random
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from spades_sdk.deals import random_seed
from spades_sdk.facts import KIND_NUMBERS, Kind
from spades_sdk.game import Game
from spades_sdk.hand import Choice, Hand
from spades_sdk.learn.encoding import ACTIONS, FIELDS, action_mask, choice_of, encode
from spades_sdk.learn.illegal import Illegal, checked, refusal
from spades_sdk.learn.rewards import Reward, game_reward, hand_reward
from spades_sdk.rules import Rules
from spades_sdk.view import View


class Episodes:
    """One game after another, on the deals that a match with the same seed gives its pairs."""

    def __init__(self, rules: Rules | None, reward: Reward, illegal: Illegal) -> None:
        if not isinstance(rules, Rules | None):
            raise TypeError(f"rules must be a spades_sdk.Rules, not {rules!r}")
        if reward not in ("game", "hand"):
            raise ValueError(f'reward must be "game" or "hand", not {reward!r}')
        self._rules, self._reward, self._illegal = rules or Rules(), reward, checked(illegal)
        self._seed, self._sequence = random_seed(), 0
        self._game: Game | None = None

    @property
    def game(self) -> Game:
        if self._game is None:
            raise RuntimeError("no game has begun; call reset() first")
        return self._game

    def begin(self, seed: int | None) -> None:
        """Start the first game of a seed, or without one the next game."""
        if seed is not None:
            self._seed, self._sequence = str(seed), 0
        self._game = Game(self._rules, self._seed, sequence=self._sequence)
        self._sequence += 1

    def choice_for(self, action: SupportsIndex, *, is_any: bool = False) -> tuple[Choice, bool]:
        """The choice to make, and whether it is a random one in place of an illegal action.

        With `is_any`, the caller asked for a random action, and not for this one.
        """
        if self.game.outcome:
            raise RuntimeError("the game is over; call reset()")
        number = index(action)
        if not 0 <= number < ACTIONS:
            raise ValueError(f"an action is from 0 to {ACTIONS - 1}, not {number}")
        view = self.game.view()
        mask = action_mask(view)
        if is_illegal := not mask[number]:
            if self._illegal == "raise" and not is_any:
                raise refusal(number, mask)
            number = Random(view.seed).choice(np.flatnonzero(mask).tolist())
        return choice_of(view, number), is_illegal

    def apply(self, choice: Choice) -> tuple[float, float]:
        """Make a choice for the seat on turn, and give each team's reward for it."""
        game, hand = self.game, self.game.hand
        game.apply(choice)
        if self._reward == "hand" and hand.totals:
            reward = hand_reward(game.rules, hand.before, hand.totals, 0)
        elif self._reward == "game" and game.outcome:
            reward = game_reward(game.outcome.winner, 0)
        else:
            return 0.0, 0.0
        return reward, -reward

    def observation(self, seat: int) -> NDArray[np.float32]:
        """What a seat knows now, whether or not it is on turn."""
        if self._is_asked(seat):
            return encode(self.game.view())
        observation = encode(_waiting_view(self.game.hand, seat))
        # The encoding places the trick's winner as if its seat were the next to play.
        winner = FIELDS["winner"]
        observation[winner] = np.roll(observation[winner], self.game.turn - seat)
        return observation

    def mask(self, seat: int) -> NDArray[np.bool_]:
        if self._is_asked(seat):
            return action_mask(self.game.view())
        return np.zeros(ACTIONS, np.bool_)

    def _is_asked(self, seat: int) -> bool:
        return seat == self.game.turn and not self.game.outcome


def _waiting_view(hand: Hand, seat: int) -> View:
    """The view of a seat with no choice to make. Its cards are hidden until after its offer."""
    kind: Kind = "play" if hand.bids_made == 4 else "bid"
    if hand.bids[seat] is None and hand.offers_blind_nil(seat):
        kind = "blind_nil"
    facts = hand.facts()._replace(
        kind=KIND_NUMBERS[kind],
        seat=seat,
        hand=b"" if kind == "blind_nil" else hand.position.holdings[seat],
        legal_bids=[],
        legal_cards=b"",
        seed=0,
    )
    return View(facts, hand.rules, {})


def check_render_mode(render_mode: None) -> None:
    if render_mode is not None:
        raise ValueError(f"nothing is rendered, so render_mode must be None, not {render_mode!r}")
