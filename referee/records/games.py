"""A record's games, with every decision as its seat saw it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from referee.records.header import Header
from referee.records.lines import GameLine, estimates_at
from referee.records.reader import RecordReader
from referee.records.rerun import Rerun
from referee.seats.estimates import Estimate, Spelt, spelt_choices
from spades_sdk import View
from spades_sdk.hand import Choice, Hand
from spades_sdk.moves import choice_in
from spades_sdk.spelling import SEATS, TEAMS


class Decision(NamedTuple):
    """One step of a game, as `spades_sdk.Game` takes it."""

    view: View
    choice: Choice
    bot: str
    hand: int
    number: int
    """0 to 3 are the bids, each with its blind nil offer, and 4 to 55 the cards."""
    note: str
    estimates: dict[Choice, Estimate]
    """The `points` and `win` that the bot reported for its choices, best first."""


@dataclass(frozen=True)
class RecordedGame:
    number: int
    seats: tuple[str, ...]
    """The bots at N, E, S and W."""
    winner: int | None
    """0 for N/S, 1 for E/W, or `None` for a draw."""
    end: str
    score: tuple[int, int]
    line: GameLine = field(repr=False)
    """All that the record has of it, as docs/reference/records.md describes."""
    _header: Header = field(repr=False)

    def decisions(self) -> Iterator[Decision]:
        """Every step in order. Raises `RefereeError`, before the first, if any breaks the rules.

        Wherever the rules allowed blind nil there is an offer. A bot that was not asked declined.
        """
        Rerun(self.line, self._header).finish()
        by_name = {bot.name: MappingProxyType(bot.options) for bot in self._header.bots}
        options = [by_name.get(name) for name in self.seats]
        notes = {(n["hand"], n["decision"]): n["text"] for n in self.line.get("notes", ())}
        estimates = estimates_at(self.line)
        rerun = Rerun(self.line, self._header)
        game = rerun.game
        for hand, number, seat, move in rerun:
            if move is None:
                continue
            bot, reported = self.seats[seat], estimates.get((hand, number))
            if game.kind == "blind_nil" and move != "blind_nil":
                worth = _by_choice(reported, game.hand)
                yield Decision(game.view(options[seat]), False, bot, hand, number, "", worth)
                game.apply(False)
            note, worth = notes.get((hand, number), ""), _by_choice(reported, game.hand)
            yield Decision(
                game.view(options[seat]), choice_in(move), bot, hand, number, note, worth
            )


def _by_choice(reported: dict[Spelt, Estimate] | None, hand: Hand) -> dict[Choice, Estimate]:
    if not reported:
        return {}
    legal = {spelt: choice for choice, spelt in spelt_choices(hand).items()}
    return {legal[spelt]: estimate for spelt, estimate in reported.items() if spelt in legal}


def read_record(path: str | PathLike[str]) -> Iterator[RecordedGame]:
    """The games of a record, plain or gzipped, in one pass and in the order of the file.

    Raises `InputError` for a file that is no record, and `RefereeError` for a damaged one.
    """
    return games_in(RecordReader(Path(path)))


def games_in(reader: RecordReader) -> Iterator[RecordedGame]:
    with reader:
        for line in reader:
            scores = [hand["score"] for hand in line["hands"] if "score" in hand]
            yield RecordedGame(
                line["game"],
                tuple(line["seats"][seat] for seat in SEATS),
                None if line["winner"] is None else TEAMS.index(line["winner"]),
                line["end"],
                (scores[-1]["NS"], scores[-1]["EW"]) if scores else (0, 0),
                line,
                reader.header,
            )
