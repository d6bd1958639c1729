"""The class that a bot extends."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from spades_sdk.cards import Card
from spades_sdk.results import GameResult, HandResult
from spades_sdk.view import View


class Bot:
    """Write `bid` and `play`; the rest is optional.

    Each seat of each game gets its own instance. It may be made anew before any decision,
    so its attributes are a cache and the view is the truth.
    """

    max_batch: ClassVar[int] = 1024
    """The most decisions to be sent at once."""

    def bid(self, view: View) -> int:
        """Choose from `view.legal_bids`; 0 is nil."""
        raise NotImplementedError(f"{type(self).__name__} needs a method bid(self, view)")

    def play(self, view: View) -> Card:
        """Choose from `view.legal_cards`."""
        raise NotImplementedError(f"{type(self).__name__} needs a method play(self, view)")

    def blind_nil(self, view: View) -> bool:
        """Whether to bid nil without seeing the cards. Asked only if you override it."""
        return False

    @classmethod
    def bid_batch(cls, views: Sequence[View]) -> Sequence[int]:
        """Override this instead of `bid` to decide for many tables at once."""
        return [cls().bid(view) for view in views]

    @classmethod
    def play_batch(cls, views: Sequence[View]) -> Sequence[Card]:
        """Override this instead of `play` to decide for many tables at once.

        Return one choice for each view, in order. If a batch method raises, its views are asked
        again one by one, and those that fail forfeit. If none fails, the oldest one forfeits.
        """
        return [cls().play(view) for view in views]

    def on_hand_end(self, result: HandResult) -> None:
        """Called after each finished hand, on the clock."""

    def on_game_end(self, result: GameResult) -> None:
        """Called after each game, on the clock."""


def overrides(bot_class: type[Bot], name: str) -> bool:
    return next(base for base in bot_class.__mro__ if name in vars(base)) is not Bot
