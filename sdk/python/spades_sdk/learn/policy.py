"""A bot that is played by a model of the shared observation."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spades_sdk.bot import Bot
from spades_sdk.cards import Card
from spades_sdk.learn.encoding import ACTIONS, action_mask, choice_of, encode
from spades_sdk.view import View


class PolicyBot(Bot):
    """Write `policy`. The bot takes the legal action that it scores highest.

    Bids and cards come in batches of up to `max_batch`, and blind nil offers one at a time.
    """

    max_batch = 256

    @classmethod
    def policy(cls, observations: NDArray[np.float32]) -> ArrayLike:
        """A row of `ACTIONS` scores for each observation. Those of illegal actions are ignored."""
        raise NotImplementedError(f"{cls.__name__} needs a class method policy(cls, observations)")

    @classmethod
    def bid_batch(cls, views: Sequence[View]) -> Sequence[int]:
        return cls._choose(views)

    @classmethod
    def play_batch(cls, views: Sequence[View]) -> Sequence[Card]:
        return cls._choose(views)

    def blind_nil(self, view: View) -> bool:
        return bool(self._choose([view])[0])

    def bid(self, view: View) -> int:
        return self.bid_batch([view])[0]

    def play(self, view: View) -> Card:
        return self.play_batch([view])[0]

    @classmethod
    def _choose(cls, views: Sequence[View]) -> list[Any]:
        scores = np.asarray(cls.policy(np.stack([encode(view) for view in views])))
        if scores.shape != (len(views), ACTIONS):
            raise ValueError(
                f"policy() must return the shape {(len(views), ACTIONS)}, not {scores.shape}"
            )
        choices = []
        for view, row in zip(views, scores, strict=True):
            legal = np.flatnonzero(action_mask(view))
            if np.isnan(row[legal]).any():
                raise ValueError("policy() scored a legal action as NaN; check the model's weights")
            choices.append(choice_of(view, legal[row[legal].argmax()]))
        return choices
