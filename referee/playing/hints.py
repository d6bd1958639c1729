"""A coach for a game that is being played."""

from __future__ import annotations

from collections.abc import Awaitable, Callable

from referee.analysis.review.coach import Values, as_coach, look_at
from referee.bots.spec import BotSpec
from referee.seats.launch import Launcher
from referee.seats.listener import Listener
from referee.seats.room import Room
from spades_sdk import Game, Rules

Look = Callable[[Game], Awaitable[Values]]


class Coach:
    """A bot that is ready, with a launcher of its own, so that the game never waits for it."""

    def __init__(self, bot: BotSpec, launcher: Launcher, listener: Listener) -> None:
        self._bot, self._launcher, self._listener = as_coach(bot), launcher, listener

    async def run(self, rules: Rules, work: Callable[[Look], Awaitable[None]]) -> None:
        """Start it, and let the work ask it. It is told only what the seat on turn knows."""

        async def asking() -> None:
            await work(lambda game: look_at(game, agent))

        async with Room(self._launcher, rules, None, self._listener) as room:
            agent = room.seat(self._bot, "coach")
            await room.run(asking())
