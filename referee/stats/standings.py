"""Counting a tournament's games as they come, in any order."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from referee.game.schedule import team_names
from referee.records.header import Header
from referee.records.lines import GameLine
from referee.records.reader import RecordError
from referee.stats.ratings.resampled import Placing, rank_on_common_deals
from referee.stats.scouting import Scouting, SeatFigures, seat_figures
from spades_sdk.spelling import TEAMS

MAX_BOTS = 32


class Results(NamedTuple):
    wins: int = 0
    draws: int = 0
    losses: int = 0

    @property
    def games(self) -> int:
        return sum(self)

    @property
    def score(self) -> float | None:
        return (self.wins + self.draws / 2) / self.games if self.games else None


class _Game(NamedTuple):
    halves: int
    """What the pairing's first bot scored: 2 for a win, 1 for a draw."""
    hands: int
    decisions: int
    seen: list[SeatFigures]


@dataclass
class _Pairing:
    names: tuple[str, str]
    games_by_halves: Counter[int] = field(default_factory=Counter)
    quarters: bytearray = field(default_factory=bytearray)
    """The first bot's score in each pair, or in each game without duplicate."""


class Standings:
    """Totals over each pairing's unbroken run of pairs from its start.

    Short games finish first, so counting the later ones of an unfinished run would bias it.
    """

    is_decided = False

    def __init__(self, header: Header) -> None:
        if not header.schedule:
            raise RecordError("the tournament's record has no schedule")
        self.header, self.schedule = header, header.schedule
        self._pairings = [_Pairing(team_names(lineup)) for lineup in self.schedule.lineups]
        self.names = list(dict.fromkeys(name for each in self._pairings for name in each.names))
        meetings = {frozenset(each.names) for each in self._pairings if len(set(each.names)) == 2}
        if len(self.names) > MAX_BOTS or len(meetings) < len(self._pairings):
            raise RecordError(
                f"a tournament's schedule must pair different bots, at most {MAX_BOTS} in all, "
                "and no two of them twice"
            )
        self.games = self.draws = self.hands = self.decisions = 0
        self.seconds = 0.0
        self.scouting = Scouting(header.rules)
        self._early: dict[int, _Game] = {}

    def add(self, line: GameLine) -> None:
        fixture = self.schedule.fixture(line["game"])
        winner = line["winner"]
        self.seconds = max(self.seconds, line.get("elapsed", 0))
        self._early[fixture.game] = _Game(
            1 if winner is None else 2 * (TEAMS.index(winner) == fixture.swapped),
            sum("score" in hand for hand in line["hands"]),
            line.get("decisions", 0),
            seat_figures(line, self.header.rules),
        )
        self._advance(fixture.match)

    def standing(self) -> str:
        return ""  # A ranking takes too long to be made after every game.

    def ranking(self) -> list[Placing]:
        scores = {each.names: bytes(each.quarters) for each in self._pairings}
        return rank_on_common_deals(self.names, scores)

    def cross_table(self) -> dict[str, dict[str, Results]]:
        """Each bot's results against each opponent that it is to meet."""
        table: dict[str, dict[str, Results]] = {name: {} for name in self.names}
        for pairing in self._pairings:
            (first, second), games = pairing.names, pairing.games_by_halves
            table[first][second] = Results(games[2], games[1], games[0])
            table[second][first] = Results(games[0], games[1], games[2])
        return table

    def _advance(self, match: int) -> None:
        pairing, size = self._pairings[match], 2 if self.schedule.duplicate else 1
        first = match * self.schedule.games
        for start in range(
            first + pairing.games_by_halves.total(), first + self.schedule.games, size
        ):
            numbers = range(start, start + size)
            if not all(number in self._early for number in numbers):
                return
            games = [self._early.pop(number) for number in numbers]
            pairing.quarters.append(sum(game.halves for game in games) * 2 // size)
            for game in games:
                pairing.games_by_halves[game.halves] += 1
                self.games += 1
                self.draws += game.halves == 1
                self.hands += game.hands
                self.decisions += game.decisions
                self.scouting.add_seats(game.seen)
