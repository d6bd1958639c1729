"""A `Bot` class at one seat of one `Game`, called as a match calls it."""

from __future__ import annotations

from collections.abc import Mapping

from spades_sdk.bot import Bot, overrides
from spades_sdk.game import Game
from spades_sdk.hand import Choice, Hand
from spades_sdk.instances import Instances
from spades_sdk.results import game_result, hand_result
from spades_sdk.rules import Rules


class SeatedBot:
    def __init__(
        self, bot_class: type[Bot], seat: int, rules: Rules, options: Mapping[str, str]
    ) -> None:
        self._class, self._seat = bot_class, seat
        # Nothing is caught: what a bot raises is for the person who trains against it.
        self._bots = Instances(bot_class, rules, dict(options), print, caught=())

    def choose(self, game: Game) -> Choice:
        """The bot's choice. Raises `ValueError` if it is illegal."""
        if game.kind == "blind_nil" and not overrides(self._class, "blind_nil"):
            return False
        (reply,) = self._bots.decide([(None, 0, game.hand.facts())])
        ((_, choice, view),) = reply.answers
        assert not isinstance(choice, BaseException)
        if choice not in (legal := view.legal_bids or view.legal_cards or [False, True]):
            raise ValueError(f"{self._class.__name__}.{view.kind} chose {choice!r}; legal: {legal}")
        return choice

    def tell_results(self, game: Game, hand: Hand) -> None:
        """Pass on the result of a hand that has just ended, and the game's if that has too."""
        if overrides(self._class, "on_hand_end"):
            self._bots.tell(0, hand_result(hand, self._seat))
        if game.outcome and overrides(self._class, "on_game_end"):
            self._bots.tell(0, game_result(game, self._seat))
