"""`referee play`: one person at the terminal, and three bots."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from functools import partial

from rich.console import Console

from referee.matches.settings import Settings
from referee.playing.card_table import CardTable
from referee.playing.game import PlayCommand, read_seats
from referee.playing.prompts import ask_person
from referee.processes.loop import in_calling_thread, run_together
from spades_sdk.spelling import SEAT_NAMES


class TerminalGame(PlayCommand):
    """Making one opens the record. Then `play` it, once."""

    def __init__(self, bots: Sequence[str], seat: str | None, settings: Settings) -> None:
        super().__init__(*read_seats(bots, seat, web=False), settings)
        (self._seat,) = self.people
        self._screen = CardTable(Console(highlight=False), self._seat, self.names)
        self.context.open_record("play")

    def play(self) -> None:
        self.context.run(self._play)
        self._screen.catch_up(self._live.game)
        if fault := self.bots_fault(self._live):
            self._screen.say(fault, "red")
        self._screen.show_result(self._live.game)

    def waiting_for(self, bots: list[str]) -> None:
        if bots:
            seat = SEAT_NAMES[self._live.game.turn]
            self._screen.say(f"Waiting for {seat}; Ctrl-C stops the game.", "dim")

    async def _play(self) -> None:
        self._live = self.new_game()
        self._screen.say(
            f"You are {SEAT_NAMES[self._seat]}, and {SEAT_NAMES[self._seat ^ 2]} is your partner. "
            "Type help or quit at any prompt."
        )
        await run_together([self._live.play(), self._answer()], asyncio.FIRST_COMPLETED)

    async def _answer(self) -> None:
        live, seat = self._live, self._seat
        while True:
            version = live.version
            if live.reading:
                live.go_on(seat, live.game.hand.number)
            elif turn := live.turn:
                self._screen.catch_up(live.game)
                choice = await in_calling_thread(
                    partial(ask_person, self._screen, live.game.view())
                )
                if choice is None:
                    live.leave(seat, turn.number)
                else:
                    live.choose(seat, turn.number, choice)
            await live.changed(version)
