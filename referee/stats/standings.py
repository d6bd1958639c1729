"""Counting a tournament's games as they come, in any order."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from referee.game.schedule import team_names
from referee.records.header import Header
from referee.records.lines import GameLine
from referee.records.reader import RecordError
from referee.stats.ledger import GamePoints, Ledger
from referee.stats.scouting import Profile, Scouting, SeatFigures, seat_figures
from spades_sdk.spelling import TEAMS

if TYPE_CHECKING:
    from referee.stats.ratings.resampled import Placing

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
    sources: GamePoints
    """From the first bot's side."""


@dataclass
class _Pairing:
    names: tuple[str, str]
    scouting: Scouting
    ledger: Ledger = field(default_factory=Ledger)
    hands: int = 0
    decisions: int = 0
    games_by_halves: Counter[int] = field(default_factory=Counter)
    quarters: bytearray = field(default_factory=bytearray)
    """The first bot's score in each pair, or in each game without duplicate."""


class Standings:
    """Totals over each pairing's unbroken run of pairs from its start.

    Short games finish first, so counting the later ones of an unfinished run would bias it.
    The pairings of a bot that `header` has as withdrawn count for nothing.
    """

    is_decided = False

    def __init__(self, header: Header) -> None:
        if not header.schedule:
            raise RecordError("the tournament's record has no schedule")
        self.header, self.schedule = header, header.schedule
        self._pairings = [
            _Pairing(team_names(lineup), Scouting(header.rules)) for lineup in self.schedule.lineups
        ]
        self._names = list(dict.fromkeys(name for each in self._pairings for name in each.names))
        meetings = {frozenset(each.names) for each in self._pairings if len(set(each.names)) == 2}
        if len(self._names) > MAX_BOTS or len(meetings) < len(self._pairings):
            raise RecordError(
                f"a tournament's schedule must pair different bots, at most {MAX_BOTS} in all, "
                "and no two of them twice"
            )
        self.seconds = 0.0
        self._early: dict[int, _Game] = {}

    @property
    def names(self) -> list[str]:
        return [name for name in self._names if name not in self.header.withdrawn]

    @property
    def games(self) -> int:
        return sum(each.games_by_halves.total() for each in self._counted)

    @property
    def scheduled_games(self) -> int:
        return len(self._counted) * self.schedule.games

    @property
    def draws(self) -> int:
        return sum(each.games_by_halves[1] for each in self._counted)

    @property
    def hands(self) -> int:
        return sum(each.hands for each in self._counted)

    @property
    def decisions(self) -> int:
        return sum(each.decisions for each in self._counted)

    @property
    def games_after_gaps(self) -> int:
        void = self.schedule.matches_of(self.header.withdrawn)
        return sum(game // self.schedule.games not in void for game in self._early)

    @property
    def _counted(self) -> list[_Pairing]:
        withdrawn = self.header.withdrawn.keys()
        return [each for each in self._pairings if withdrawn.isdisjoint(each.names)]

    def profile(self, name: str) -> Profile:
        profile = Profile()
        for pairing in self._counted:
            if name in pairing.names:
                profile.absorb(pairing.scouting.profile(name))
        return profile

    def ledgers(self, name: str) -> list[Ledger]:
        """A bot's ledger against each of its opponents."""
        met = (each for each in self._counted if name in each.names)
        return [each.ledger if each.names[0] == name else each.ledger.reversed() for each in met]

    def add(self, line: GameLine) -> None:
        fixture = self.schedule.fixture(line["game"])
        winner = line["winner"]
        self.seconds = max(self.seconds, line.get("elapsed", 0))
        self._early[fixture.game] = _Game(
            1 if winner is None else 2 * (TEAMS.index(winner) == fixture.swapped),
            sum("score" in hand for hand in line["hands"]),
            line.get("decisions", 0),
            seat_figures(line, self.header.rules),
            GamePoints.of(line, self.header.rules).seen_by(fixture.swapped),
        )
        self._advance(fixture.match)

    def standing(self) -> str:
        return ""  # A ranking takes too long to be made after every game.

    def ranking(self) -> list[Placing]:
        # It loads NumPy, which a match's start-up can do without.
        from referee.stats.ratings.resampled import rank_on_common_deals

        scores = {each.names: bytes(each.quarters) for each in self._counted}
        return rank_on_common_deals(self.names, scores) if self.names else []

    def cross_table(self) -> dict[str, dict[str, Results]]:
        """Each bot's results against each opponent that it is to meet."""
        table: dict[str, dict[str, Results]] = {name: {} for name in self.names}
        for pairing in self._counted:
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
            pairing.ledger.add(game.sources for game in games)
            for game in games:
                pairing.games_by_halves[game.halves] += 1
                pairing.hands += game.hands
                pairing.decisions += game.decisions
                pairing.scouting.add_seats(game.seen)
