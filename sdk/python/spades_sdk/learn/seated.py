"""A `Bot` class at one seat of one `Game`, called as a match calls it."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from operator import index
from typing import Any

from spades_sdk.bot import Bot, overrides
from spades_sdk.cards import Card
from spades_sdk.game import Game
from spades_sdk.hand import Choice, Hand
from spades_sdk.results import GameResult, HandResult


class SeatedBot:
    def __init__(self, bot_class: type[Bot], seat: int, options: Mapping[str, str]) -> None:
        self._class, self._seat, self._options = bot_class, seat, options
        self._hooks = {kind for kind in ("bid", "play") if overrides(bot_class, f"{kind}_batch")}

    @cached_property
    def _bot(self) -> Bot:
        return self._class()

    def choose(self, game: Game) -> Choice:
        """The bot's choice. Raises `ValueError` if it is illegal."""
        view = game.view(dict(self._options))  # A read-only proxy could not be deep-copied.
        kind = view.kind
        if kind == "blind_nil":
            return overrides(self._class, kind) and bool(self._bot.blind_nil(view))
        choice: Any
        if kind in self._hooks:
            answers = list(getattr(self._class, f"{kind}_batch")([view]))
            if len(answers) != 1:
                raise ValueError(f"{self._name}.{kind}_batch gave {len(answers)} answers to 1")
            choice = answers[0]
        else:
            choice = getattr(self._bot, kind)(view)
        legal = view.legal_bids or view.legal_cards
        if not hasattr(choice, "__index__") or index(choice) not in legal:
            raise ValueError(f"{self._name}.{kind} chose {choice!r}; legal: {legal}")
        return Card(index(choice)) if kind == "play" else int(choice)

    def tell_results(self, game: Game, hand: Hand) -> None:
        """Pass on the result of a hand that has just ended, and the game's if that has too."""
        totals = game.totals
        if overrides(self._class, "on_hand_end"):
            result = HandResult(
                seat=self._seat,
                dealer=hand.dealer,
                hand_number=hand.number,
                bids=[bid or 0 for bid in hand.bids],
                blind_nils=hand.blind_nils[:],
                plays=hand.position.plays,
                tricks=hand.position.tricks[:],
                score=[*totals.score],
                bags=[*totals.bags],
            )
            self._bot.on_hand_end(result)
        if game.outcome and overrides(self._class, "on_game_end"):
            winner, end = game.outcome
            self._bot.on_game_end(
                GameResult(seat=self._seat, winner=winner, end=end, score=[*totals.score])
            )

    @property
    def _name(self) -> str:
        return self._class.__name__
