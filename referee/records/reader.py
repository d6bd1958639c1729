"""A record's header and games, checked as they are read."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from referee.errors import InputError, RefereeError
from referee.records.consistency import check_consistent
from referee.records.header import Header
from referee.records.lines import GameLine
from referee.records.lines import RecordError as RecordError
from referee.text import count_of
from referee.validation import MAX_NUMBER, ShapeError, checked
from spades_sdk.record_file import DamagedRecordError, NotARecordError, RecordFile


class GameNumbers:
    """A set of game numbers at about a bit each, also when there are gaps among them."""

    _BLOCK = 4096

    def __init__(self) -> None:
        self._blocks: dict[int, int] = {}

    def add(self, game: int) -> None:
        block, bit = divmod(game, self._BLOCK)
        self._blocks[block] = self._blocks.get(block, 0) | 1 << bit

    def __contains__(self, game: int) -> bool:
        block, bit = divmod(game, self._BLOCK)
        return bool(self._blocks.get(block, 0) >> bit & 1)

    def within(self, games: range) -> Iterator[int]:
        """Those that are in a range, however long it is."""
        for block, bits in self._blocks.items():
            first = block * self._BLOCK
            for game in range(max(first, games.start), min(first + self._BLOCK, games.stop)):
                if bits >> game - first & 1:
                    yield game

    def __len__(self) -> int:
        return sum(bits.bit_count() for bits in self._blocks.values())


class RecordReader:
    """Reads the header at once, and the games, in file order, when iterated. One pass only.

    Raises `InputError` for a file that is no record that this version can read, and
    `RecordError` for a damaged one.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.seen = GameNumbers()
        """The games read so far."""
        with self._explained(InputError):
            self.file = RecordFile(path)
        try:
            self.header = Header.from_json(self.file.header)
        except ShapeError as error:
            self.file.close()
            raise RecordError(self.file.here(f"the header's {error}")) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.file.close()

    def __iter__(self) -> Iterator[GameLine]:
        with self._explained(RefereeError):
            yield from map(self._accept_game, self.file)

    @property
    def torn_line(self) -> int | None:
        """The number of a last line that was never finished, once the end is reached."""
        return self.file.torn_line

    def _accept_game(self, data: dict[str, Any]) -> GameLine:
        number = data["game"]
        try:
            game = checked(GameLine, data)
        except ShapeError as error:
            name = f"game {number}: " if type(number) is int and 0 <= number <= MAX_NUMBER else ""
            raise RecordError(self.file.here(f"{name}{error}")) from None
        if number in self.seen:
            problem = f"game {number} is there twice; remove one of its lines"
            raise RecordError(self.file.here(problem))
        if self.header.hand_pairs and "second_table" not in game:
            problem = f"game {number} has no second table; remove its line, and resume the match"
            raise RecordError(self.file.here(problem))
        try:
            check_consistent(game, self.header)
        except RecordError as error:
            raise type(error)(f"{self.path}: {error}") from None
        self.seen.add(number)
        return game

    @contextmanager
    def _explained(self, if_unreadable: type[RefereeError]) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise if_unreadable(f"cannot read {self.path}: {error.strerror}") from None
        except NotARecordError as error:
            raise InputError(str(error)) from None
        except DamagedRecordError as error:
            raise RecordError(str(error)) from None


def count_missing(header: Header, recorded: GameNumbers) -> int:
    """How many scheduled games are still to be played. A withdrawn bot's are not."""
    assert header.schedule
    size, void = header.schedule.games, header.schedule.matches_of(header.withdrawn)
    played_in_void = sum(1 for n in void for _ in recorded.within(range(n * size, (n + 1) * size)))
    return header.schedule.total_games - len(void) * size - (len(recorded) - played_in_void)


def find_game(path: Path, number: int | None = None) -> tuple[Header, GameLine]:
    """The game with this number, or else the lowest-numbered one. Reads no further than it must."""
    lowest: GameLine | None = None
    highest = 0
    with RecordReader(path) as reader:
        for line in reader:
            if line["game"] == (number or 0):
                return reader.header, line
            if lowest is None or line["game"] < lowest["game"]:
                lowest = line
            highest = max(highest, line["game"])
    if lowest is None:
        raise InputError(f"{path} holds no finished game")
    if number is not None:
        raise InputError(
            f"{path} has no game {number}; it holds {count_of(len(reader.seen), 'game')}, "
            f"numbered from {lowest['game']} to {highest}"
        )
    return reader.header, lowest
