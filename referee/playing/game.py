"""One game between a person and three bots. The person sits down as a class in this process."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from rich.console import Console

from referee.bots.naming import resolve_bots
from referee.bots.spec import BotSpec, SpecKind
from referee.errors import InputError
from referee.matches.context import RunContext
from referee.matches.scheduled_game import ScheduledGame
from referee.matches.settings import Settings
from referee.playing.card_table import CardTable
from referee.playing.prompts import ask_person
from referee.seats.faults import Fault, FaultKind
from referee.seats.listener import Listener
from referee.text import count_of, printable, say
from spades_sdk import Bot, View
from spades_sdk.hand import Choice
from spades_sdk.spelling import SEAT_NAMES, SEATS, read_seat

PERSON = "you"

_INTERRUPTED = Fault(FaultKind.CRASH, "was on turn when the game was stopped with Ctrl-C")


class PersonGame(Listener):
    """Making one checks the input and opens the record. Then `play` it, once."""

    def __init__(self, bots: Sequence[str], seat: str, settings: Settings) -> None:
        try:
            self._seat = read_seat(seat)
        except ValueError as error:
            raise InputError(f"--seat: {error}") from None
        seated = _seat_bots(bots, settings.options, self._seat)
        self._lineup = tuple(seated[each].name if each in seated else PERSON for each in range(4))
        settings = replace(settings, games=1, no_duplicate=True, no_clock=True)
        self.context = RunContext(seated.values(), settings, self, (self._lineup,))
        self._screen = CardTable(Console(highlight=False), self._seat, self._lineup)
        self.context.open_record("play")

    def play(self) -> None:
        self.context.run(self._play)
        self._screen.catch_up(self._game.game)
        for fault in self._game.line()["faults"]:
            if (seat := SEATS.index(fault["seat"])) != self._seat:
                culprit = f"{SEAT_NAMES[seat]} ({self._lineup[seat]})"
                self._screen.say(printable(f"{culprit} {fault['detail']}"), "red")
        self._screen.show_result(self._game.game)

    def say(self, message: str) -> None:
        say(message)

    def waiting_for(self, bots: list[str]) -> None:
        if bots:
            seat = SEAT_NAMES[self._game.game.turn]
            self._screen.say(f"Waiting for {seat}; Ctrl-C stops the game.", "dim")

    async def _play(self) -> None:
        header, mine = self.context.header, self._seat
        assert header.schedule
        async with self.context.room() as room:
            self._screen.say(
                f"You are {SEAT_NAMES[mine]}, and {SEAT_NAMES[mine ^ 2]} is your partner. "
                "Type help or quit at any prompt."
            )
            specs = {**self.context.ready, PERSON: self._person()}
            agents = [room.seat(specs[x], f"{SEATS[n]}1") for n, x in enumerate(self._lineup)]
            game = self._game = ScheduledGame(header, header.schedule.fixture(0), agents)
            try:
                await room.run(game.play())
            except asyncio.CancelledError:
                if not game.game.outcome and game.game.hands[0].bids_made == 4:
                    game.forfeit(_INTERRUPTED)
                raise
            finally:
                if game.game.outcome:
                    self.context.recording.append(game.line())

    def _person(self) -> BotSpec:
        def choose(_: Bot, view: View) -> Choice:
            self._screen.catch_up(self._game.game)
            return ask_person(self._screen, view)

        person = type("Person", (Bot,), dict.fromkeys(("blind_nil", "bid", "play"), choose))
        return BotSpec(name=PERSON, kind=SpecKind.CLASS, bot_class=person)


def _seat_bots(texts: Sequence[str], options: Sequence[str], person: int) -> dict[int, BotSpec]:
    if len(texts) not in (1, 3):
        raise InputError(
            "play takes one bot (for all three seats) or three (in the order N E S W, without "
            f"your seat), but got {count_of(len(texts), 'bot')}"
        )
    distinct = list(dict.fromkeys(texts))
    specs = dict(zip(distinct, resolve_bots(distinct, options), strict=True))
    for text, spec in specs.items():
        if spec.name == PERSON:
            raise InputError(f"the name {PERSON} is yours; rename {printable(text)} with NAME=BOT")
    others = [seat for seat in range(4) if seat != person]
    return {seat: specs[texts[index % len(texts)]] for index, seat in enumerate(others)}
