"""The Gymnasium environment: one seat among three bots, one game an episode."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from spades_sdk.bot import Bot
from spades_sdk.hand import Choice
from spades_sdk.learn.encoding import ACTIONS, HIGH, LOW, OBSERVATION_SIZE
from spades_sdk.learn.episodes import Episodes, check_render_mode
from spades_sdk.learn.illegal import Illegal
from spades_sdk.learn.rewards import Reward
from spades_sdk.learn.seated import SeatedBot
from spades_sdk.rules import Rules

_Observation = NDArray[np.float32]
_Player = tuple[type[Bot], Mapping[str, str]]


def gym_env(
    partner: type[Bot],
    opponents: type[Bot] | Sequence[type[Bot]],
    *,
    rules: Rules | None = None,
    reward: Reward = "game",
    seat: int | None = None,
    options: Mapping[str, Mapping[str, object]] | None = None,
    illegal: Illegal = "raise",
    render_mode: None = None,
) -> SeatEnv:
    """A Gymnasium environment for `seat` (0 to 3), or for a seat drawn anew in each game.

    `opponents` is one class, or the left one and the right one. `options` has a dictionary for
    each class's name. Seeds, `reward` and `illegal` are as for `learn.env`.

    `info["seat"]` is the learner's seat. `info["action_mask"]` and `action_masks()` mark the legal
    actions, from which `action_space.sample()` draws. After a game's last step they mark all,
    since a wrapper that resets by itself wants one more action, and ignores it.

    The bots are called as in a match, without a clock: an instance for each seat of each game,
    batch hooks with one view, and result callbacks. A bot's exception or illegal choice is raised
    to the caller, since a forfeit would reward the learner for it.
    """
    check_render_mode(render_mode)
    pair = opponents if isinstance(opponents, list | tuple) else [opponents] * 2
    if len(pair) != 2:
        raise ValueError(f"opponents must be one Bot class or two, not {len(pair)}")
    classes: list[Any] = [pair[0], partner, pair[1]]
    for each in classes:
        if not (isinstance(each, type) and issubclass(each, Bot)):
            raise TypeError(f"a partner or opponent must be a subclass of Bot, not {each!r}")
    if seat not in (None, 0, 1, 2, 3):
        raise ValueError(f"seat must be 0 to 3 for N, E, S or W, or None, not {seat!r}")
    names = sorted({each.__name__ for each in classes})
    options = options or {}
    for name, values in options.items():
        if name not in names or not isinstance(values, Mapping):
            raise ValueError(
                f"options needs a dictionary for each of its keys, which are among {names}; "
                f"it has {name!r}: {values!r}"
            )
    players = [(each, _as_text(options.get(each.__name__, {}))) for each in classes]
    return SeatEnv(Episodes(rules, reward, illegal), players, None if seat is None else int(seat))


def _as_text(options: Mapping[str, object]) -> dict[str, str]:
    in_order = sorted(options.items())
    return {k: str(v).lower() if isinstance(v, bool) else str(v) for k, v in in_order}


class _Drawn(np.int64):
    """An action drawn at random. Gymnasium's checker draws one, resets, and only then takes it."""


class LegalActions(gymnasium.spaces.Discrete[np.int64]):
    """The actions. Asked for a random one without a mask, it gives one that is legal now."""

    def __init__(self) -> None:
        super().__init__(ACTIONS)
        self.legal = np.ones(ACTIONS, np.int8)

    def sample(self, mask: Any = None, probability: Any = None) -> np.int64:
        if mask is None and probability is None:
            return _Drawn(super().sample(self.legal))
        return super().sample(mask, probability)


class SeatEnv(gymnasium.Env[_Observation, Any]):
    """`players` sit clockwise from the learner's left."""

    def __init__(self, episodes: Episodes, players: Sequence[_Player], seat: int | None) -> None:
        self.action_space = self._actions = LegalActions()
        self.observation_space = gymnasium.spaces.Box(LOW, HIGH, (OBSERVATION_SIZE,), np.float32)
        self._episodes, self._players, self._fixed_seat = episodes, players, seat
        self._seat = seat or 0
        self._bots: dict[int, SeatedBot] = {}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[_Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._episodes.begin(seed)
        if self._fixed_seat is None:
            self._seat = int(self.np_random.integers(4))
        self._bots = {}
        for step, (bot_class, bot_options) in enumerate(self._players, 1):
            seat = (self._seat + step) % 4
            self._bots[seat] = SeatedBot(bot_class, seat, self._episodes.game.rules, bot_options)
        self._let_bots_play()
        return self._episodes.observation(self._seat), self._info(False)

    def step(self, action: Any) -> tuple[_Observation, float, bool, bool, dict[str, Any]]:
        game = self._episodes.game
        if game.turn != self._seat and not game.outcome:
            raise RuntimeError("a bot failed in this game; call reset()")
        choice, is_illegal = self._episodes.choice_for(action, is_any=isinstance(action, _Drawn))
        reward = self._apply(choice) + self._let_bots_play()
        observation = self._episodes.observation(self._seat)
        return observation, reward, game.outcome is not None, False, self._info(is_illegal)

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are legal now. All are once the game is over."""
        if self._episodes.game.outcome:
            return np.ones(ACTIONS, np.bool_)
        return self._episodes.mask(self._seat)

    def _info(self, is_illegal: bool) -> dict[str, Any]:
        mask = self._actions.legal = self.action_masks().astype(np.int8)
        return {"seat": self._seat, "illegal_action": is_illegal, "action_mask": mask.copy()}

    def _let_bots_play(self) -> float:
        """Play on to the learner's turn or the game's end, and give its reward on the way."""
        game, reward = self._episodes.game, 0.0
        while game.turn != self._seat and not game.outcome:
            reward += self._apply(self._bots[game.turn].choose(game))
        return reward

    def _apply(self, choice: Choice) -> float:
        game = self._episodes.game
        hand = game.hand
        reward = self._episodes.apply(choice)[self._seat % 2]
        if hand.totals:
            for bot in self._bots.values():
                bot.tell_results(game, hand)
        return reward
