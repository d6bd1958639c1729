"""A coach's values for a person whose turn it is."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import NamedTuple

from referee.analysis.review.coach import as_coach, look_at
from referee.bots.spec import BotSpec
from referee.errors import RefereeError
from referee.playing.turn import Turn
from referee.records.lines import Place
from referee.seats.agent import Agent
from referee.seats.faults import FaultError
from referee.seats.launch import Launcher
from referee.seats.listener import Listener
from referee.seats.room import Room
from referee.text import printable
from spades_sdk import Rules


class Coach(NamedTuple):
    """A bot that is ready, with a launcher of its own, so that the game never waits for it."""

    bot: BotSpec
    launcher: Launcher
    listener: Listener


class Hints:
    """`run` it beside the game. In place of a `coach`, give a sentence on why there is none."""

    def __init__(self, coach: Coach | str, rules: Rules, on_change: Callable[[], None]) -> None:
        self.shown: list[Place] = []
        self._coach, self._rules, self._on_change = coach, rules, on_change
        self._wanted: asyncio.Queue[Turn] = asyncio.Queue()

    def why_not(self, turn: Turn | None) -> str:
        if isinstance(self._coach, str):
            return self._coach
        if not turn:
            return "Wait for your turn."
        if turn.is_forced:
            return "You have only one choice."
        return "The coach has no values for this decision." if turn.hint == {} else ""

    def ask(self, turn: Turn) -> None:
        if not turn.wants_hint:
            turn.wants_hint = True
            self._wanted.put_nowait(turn)
            self._on_change()

    async def run(self) -> None:
        """Until cancelled. The coach is started for the first hint."""
        first = await self._wanted.get()
        assert isinstance(self._coach, Coach)
        bot, launcher, listener = self._coach
        try:
            async with Room(launcher, self._rules, None, listener) as room:
                await room.run(self._serve(room.seat(as_coach(bot), "coach"), first))
        except (RefereeError, FaultError) as error:
            listener.say(printable(f"The coach failed: {error}", keep_lines=True))
            self._coach = "The coach has failed, so there are no more hints."
            self._on_change()
        await asyncio.Event().wait()

    async def _serve(self, coach: Agent, turn: Turn) -> None:
        while True:
            values = {} if turn.action.done() else await look_at(turn.game, coach)
            if not turn.action.done():
                turn.hint = values
                self.shown += [turn.place] if values else []
                self._on_change()
            turn = await self._wanted.get()
