"""An environment that steps thousands of tables at once."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spades_sdk.learn.encoding import ACTIONS
from spades_sdk.learn.illegal import Illegal, checked, refusal
from spades_sdk.learn.observing import observe
from spades_sdk.learn.rewards import Reward
from spades_sdk.learn.tables import Bools, Ints, Tables
from spades_sdk.rules import Rules
from spades_sdk.scoring import bag_cost

MAX_TABLES = 1_000_000
_BY_SEAT = np.array([1, -1, 1, -1])


class Step(NamedTuple):
    """The arrays that `VectorEnv` returns and describes, with a row for each table."""

    observations: NDArray[np.float32]
    masks: Bools
    seats: Ints
    rewards: NDArray[np.float32]
    done: Bools


class VectorEnv:
    """Many games, in which the caller chooses for every seat. A finished game restarts.

    With `reward="game"` a seat gets 1, -1 or 0 when a game ends. With `"hand"` it gets its team's
    points in each hand less the other's, with bags at their share of the penalty, over 100.

    There may be up to a million `tables`. `reset` and `step` return new arrays, yours to change:

    observations  (tables, 540)  What the seat on turn sees
    masks         (tables, 68)   Its legal actions
    seats         (tables,)      That seat: 0 to 3 for N, E, S and W
    rewards       (tables, 4)    What the last action earned, for each seat
    done          (tables,)      Whether it ended a game, so that the observation is the next game's
    """

    def __init__(
        self,
        tables: int,
        rules: Rules | None = None,
        *,
        reward: Reward = "game",
        illegal: Illegal = "raise",
    ) -> None:
        if not (isinstance(tables, int | np.integer) and 1 <= tables <= MAX_TABLES):
            raise ValueError(f"tables is a whole number from 1 to {MAX_TABLES:,}, not {tables!r}")
        if not isinstance(rules, Rules | None):
            raise TypeError(f"rules is a spades_sdk.Rules or None, not {rules!r}")
        if reward not in ("game", "hand"):
            raise ValueError(f'reward is "game" or "hand", not {reward!r}')
        self.tables: int = int(tables)
        self.rules: Rules = rules or Rules()
        self.reward = reward
        self._illegal = checked(illegal)
        self._state: Tables | None = None

    def reset(self, seed: int | None = None) -> Step:
        """Start a new game at every table. The same seed and actions give the same games.

        The deals are not those of a match with that seed.
        """
        deals = np.random.default_rng(seed)
        self._state = Tables(self.tables, self.rules, deals)
        (self._replacements,) = deals.spawn(1)
        return self._observe(self._state)

    def step(self, actions: ArrayLike) -> Step:
        """Take an action at every table. If any is illegal, raise `ValueError` and change nothing.

        With `illegal="random"`, a random legal action is played in its place.
        """
        state = self._state
        if state is None:
            raise ValueError("call reset() before step()")
        ended = state.apply(self._checked(actions))
        if not len(ended):
            return self._observe(state)
        before = self._lead(state, ended)
        state.score_hands(ended)
        is_over = state.are_over(ended)
        if self.reward == "hand":
            gain = (self._lead(state, ended) - before) / 100
        else:
            gain = np.sign(state.score[ended, 0] - state.score[ended, 1]) * is_over
        state.restart(ended[is_over])
        state.deal(ended)
        step = self._observe(state)
        step.rewards[ended], step.done[ended] = gain[:, None] * _BY_SEAT, is_over
        return step

    def _lead(self, state: Tables, rows: Ints) -> NDArray[np.float64]:
        """How far N/S is ahead, with bags at their share of the penalty."""
        worth = state.score[rows] - state.bags[rows] * bag_cost(self.rules)
        return worth[:, 0] - worth[:, 1]

    def _observe(self, state: Tables) -> Step:
        observations, masks = observe(state)
        # The caller may write to what it is given.
        self._masks = masks.copy()
        rewards, done = np.zeros((self.tables, 4), np.float32), np.zeros(self.tables, np.bool_)
        return Step(observations, masks, state.turn.copy(), rewards, done)

    def _checked(self, actions: ArrayLike) -> Ints:
        given = np.asarray(actions)
        if given.shape != (self.tables,):
            raise ValueError(f"give one action a table: shape ({self.tables},), not {given.shape}")
        if given.dtype.kind not in "iu":
            raise TypeError(f"actions are whole numbers, not {given.dtype}")
        known = given.clip(0, ACTIONS - 1).astype(np.int64)
        is_legal = (known == given) & self._masks[np.arange(self.tables), known]
        if is_legal.all():
            return known
        is_accepted = is_legal if self._illegal == "raise" else known == given
        if not is_accepted.all():
            table = int(is_accepted.argmin())
            raise refusal(given[table], self._masks[table], f" at table {table}")
        masks = self._masks[~is_legal]
        known[~is_legal] = np.where(masks, self._replacements.random(masks.shape), -1).argmax(1)
        return known
