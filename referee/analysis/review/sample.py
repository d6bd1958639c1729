"""Which of a record's games are reviewed, and which of them one set of coaches may see."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from referee.errors import InputError
from referee.records.header import Header
from referee.records.lines import GameLine, moves_only
from referee.records.reader import RecordReader
from referee.records.rerun import Rerun, deal_sequence
from referee.text import count_of, quoted, some_of
from spades_sdk.spelling import SEATS

MAX_GAMES = 10_000
# What ace reviews in about a minute on two cores, counting each hand once for each seat.
DEFAULT_HANDS = 640
_MOST_BY_DEFAULT = 200


class Lesson(NamedTuple):
    """A game to review, and the seats to review in it."""

    line: GameLine
    seats: tuple[int, ...]
    deals: int
    """Games with the same number here had the same cards."""

    @property
    def hands(self) -> int:
        """The finished ones."""
        return sum("score" in hand for hand in self.line["hands"])


def read_sample(
    record: Path, bots: Collection[str], games: int | None, say: Callable[[str], None]
) -> tuple[Header, list[Lesson]]:
    """The first games of these bots, or of all. In a tournament, the pairings take turns."""
    if games and games > MAX_GAMES:
        raise InputError(f"--games is at most {MAX_GAMES:,} in a review, not {games:,}")
    names: dict[str, None] = {}
    with RecordReader(record) as reader:
        header, most = reader.header, games or _MOST_BY_DEFAULT
        ranked = heapq.nsmallest(most, _ranked(reader, bots, most, names))
    if not names:
        raise InputError(f"{record} holds no finished game")
    if unknown := [bot for bot in bots if bot not in names]:
        known = some_of(list(names), 20)
        raise InputError(f"{record} has no bot named {quoted(unknown[0])}; its bots are {known}")
    lessons: list[Lesson] = []
    hands = 0
    for *_, lesson in ranked:
        if not games and hands >= DEFAULT_HANDS and lesson.deals != lessons[-1].deals:
            say(f"Reviewing a sample of {count_of(len(lessons), 'game')}; --games N takes more.")
            break
        Rerun(lesson.line, header).finish()
        lessons.append(lesson)
        hands += lesson.hands * len(lesson.seats)
    if not hands:
        raise InputError(f"these games of {record} were forfeited before a hand was finished")
    return header, lessons


def _ranked(
    reader: RecordReader, bots: Collection[str], most: int, names: dict[str, None]
) -> Iterator[tuple[int, int, Lesson]]:
    """Each game after its turn and its number. It adds the bots that it meets to `names`."""
    header, schedule = reader.header, reader.header.schedule
    is_one_match = not schedule or len(schedule.lineups) == 1
    of_the_first = 0
    for line in reader:
        seated = [line["seats"][seat] for seat in SEATS]
        names.update(dict.fromkeys(seated))
        wanted = bots or {*seated} - {header.partner}
        seats = tuple(seat for seat in range(4) if seated[seat] in wanted)
        if not seats:
            continue
        turn = deals = deal_sequence(line, header)
        if schedule and not is_one_match:
            # Every pairing has the same deals, so each starts at a different place in them.
            runs = max(1, schedule.games // schedule.games_per_sequence)
            start = line["game"] // schedule.games * max(1, runs // len(schedule.lineups))
            turn = (deals - start) % runs
        yield turn, line["game"], Lesson(moves_only(line), seats, deals)
        of_the_first += line["game"] < most
        if is_one_match and of_the_first == most and names.keys() >= set(bots):
            return


def in_parts(lessons: Sequence[Lesson], size: int) -> list[list[Lesson]]:
    """Parts of at most this size, none with the same cards in more than two games."""
    parts: list[tuple[list[Lesson], Counter[int]]] = []
    for lesson in lessons:
        fitting = (each for each in parts if len(each[0]) < size and each[1][lesson.deals] < 2)
        if not (part := next(fitting, None)):
            parts.append(part := ([], Counter()))
        part[0].append(lesson)
        part[1][lesson.deals] += 1
    return [part for part, _ in parts]
