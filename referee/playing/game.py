"""What `referee play` does first, for the terminal or the browser: its seats, seed and record."""

from __future__ import annotations

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from referee.bots.naming import resolve_bots
from referee.bots.spec import BotSpec
from referee.errors import InputError
from referee.matches.context import RunContext
from referee.matches.settings import Settings
from referee.playing.hints import Coach
from referee.playing.live import PERSON, LiveGame
from referee.seats.launch import Launcher
from referee.seats.listener import Listener
from referee.text import count_of, printable, say
from spades_sdk.spelling import SEAT_NAMES, SEATS, read_seat

FRIEND = "human"


class PlayCommand(Listener):
    """Making one checks the input. It takes what `read_seats` gives."""

    def __init__(
        self, seats: Mapping[int, str], people: Mapping[int, str], settings: Settings
    ) -> None:
        distinct = list(dict.fromkeys(seats.values()))
        specs = dict(zip(distinct, resolve_bots(distinct, settings.options), strict=True))
        _check_names(specs, people)
        self.people, self.is_over = people, False
        self.names = tuple(people.get(seat) or specs[seats[seat]].name for seat in range(4))
        settings = replace(settings, games=1, no_duplicate=True, no_clock=True)
        self.context = RunContext(specs.values(), settings, self, (self.names,))

    def say(self, message: str) -> None:
        say(message)

    def new_game(self, coach: Coach | str = "") -> LiveGame:
        """Once the context has the bots ready."""
        context = self.context
        return LiveGame(
            context.header,
            context.ready,
            self.people,
            Launcher(context.startup_time),
            context.listener(),
            context.recording.append,
            notes_of=None,
            coach=coach,
        )

    def bots_fault(self, live: LiveGame) -> str:
        """What a bot did to lose the game, for whoever ran the command. Empty if none did."""
        for fault in live.line["faults"] if live.line else ():
            if (seat := SEATS.index(fault["seat"])) not in self.people:
                return printable(f"{SEAT_NAMES[seat]} ({self.names[seat]}) {fault['detail']}")
        return ""


def read_seats(
    words: Sequence[str], seat: str | None, *, web: bool
) -> tuple[dict[int, str], dict[int, str]]:
    """By seat: the bots as they were typed, and the people's names."""
    if web and len(words) == 4:
        if seat is not None:
            raise InputError(f"four names fill the table; leave out --seat, or write {FRIEND}")
        seats, people = dict(enumerate(words)), {}
    elif len(words) in (1, 3):
        try:
            own = read_seat("S" if seat is None else seat)
        except ValueError as error:
            raise InputError(f"--seat: {error}") from None
        others = [each for each in range(4) if each != own]
        seats = {each: words[place % len(words)] for place, each in enumerate(others)}
        people = {own: PERSON}
    else:
        raise InputError(
            "play takes one bot (for all three seats) or three (in the order N E S W, without "
            f"your seat), or four with --web, but got {count_of(len(words), 'bot')}"
        )
    if web:
        people |= {each: FRIEND for each, word in seats.items() if word == FRIEND}
    elif FRIEND in words and not (Path(FRIEND).exists() or shutil.which(FRIEND)):
        raise InputError(f"{FRIEND} leaves a seat for a friend, who needs a browser; add --web")
    return {each: word for each, word in seats.items() if each not in people}, people


def _check_names(specs: Mapping[str, BotSpec], people: Mapping[int, str]) -> None:
    for text, spec in specs.items():
        if spec.name == PERSON or spec.name in people.values():
            whose = "yours" if spec.name == PERSON else "a person's"
            raise InputError(
                f"the name {spec.name} is {whose}; rename {printable(text)} with NAME=BOT"
            )
