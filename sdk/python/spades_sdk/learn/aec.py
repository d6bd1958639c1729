"""The PettingZoo environment: four agents, one game an episode."""

from __future__ import annotations

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from spades_sdk.learn.encoding import ACTIONS, HIGH, LOW, OBSERVATION_SIZE
from spades_sdk.learn.episodes import Episodes, check_render_mode
from spades_sdk.learn.illegal import Illegal
from spades_sdk.learn.rewards import Reward
from spades_sdk.rules import Rules

_SEATS = {f"player_{seat}": seat for seat in range(4)}


def env(
    rules: Rules | None = None,
    *,
    reward: Reward = "game",
    illegal: Illegal = "raise",
    render_mode: None = None,
) -> SpadesEnv:
    """A PettingZoo AEC environment. `player_0` to `player_3` sit at N, E, S and W.

    `reset(seed=7)` deals game 0 of `referee match --seed 7`, and each `reset()` after it deals the
    next pair's cards. `reward` is as for `VectorEnv`.

    An agent that is not on turn observes the table from its own seat, with no legal action. It
    does not see its cards while a blind nil offer is still to come. An illegal action raises
    `ValueError` and changes nothing. With `illegal="random"` a random legal one is played instead,
    and the agent's info says so.
    """
    check_render_mode(render_mode)
    return SpadesEnv(Episodes(rules, reward, illegal))


class SpadesEnv(AECEnv):  # type: ignore[misc]  # PettingZoo publishes no types.
    def __init__(self, episodes: Episodes) -> None:
        super().__init__()
        self.metadata = {"name": "spades_v1", "render_modes": [], "is_parallelizable": False}
        self.render_mode = None
        self.possible_agents = list(_SEATS)
        self.action_spaces: dict[str, spaces.Space[Any]] = {
            agent: spaces.Discrete(ACTIONS) for agent in _SEATS
        }
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(LOW, HIGH, (OBSERVATION_SIZE,), np.float32),
                action_mask=spaces.Box(0, 1, (ACTIONS,), np.int8),
            )
            for agent in _SEATS
        }
        self._episodes = episodes

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._episodes.begin(seed)
        self.agents = list(_SEATS)
        self.rewards = dict.fromkeys(_SEATS, 0.0)
        self._cumulative_rewards = dict.fromkeys(_SEATS, 0.0)
        self.terminations = dict.fromkeys(_SEATS, False)
        self.truncations = dict.fromkeys(_SEATS, False)
        self.infos = {agent: {"illegal_action": False} for agent in _SEATS}
        self.agent_selection = self.possible_agents[self._episodes.game.turn]

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        seat = _SEATS[agent]
        return {
            "observation": self._episodes.observation(seat),
            "action_mask": self._episodes.mask(seat).astype(np.int8),
        }

    def step(self, action: Any) -> None:
        game = self._episodes.game
        if game.outcome and self.agents:
            self._was_dead_step(action)
            return
        agent = self.agent_selection
        choice, is_illegal = self._episodes.choice_for(action)
        by_team = self._episodes.apply(choice)
        self.infos[agent] = {"illegal_action": is_illegal}
        self.rewards = {name: by_team[seat % 2] for name, seat in _SEATS.items()}
        self._cumulative_rewards[agent] = 0.0
        self._accumulate_rewards()
        self.terminations = dict.fromkeys(_SEATS, game.outcome is not None)
        self.agent_selection = self.possible_agents[game.turn]

    def render(self) -> None:
        """There is no render mode."""

    def close(self) -> None:
        """Nothing is held open."""
