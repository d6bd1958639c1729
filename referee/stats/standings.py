"""Counting a tournament's games as they come, in any order."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from referee.game.schedule import Schedule
from referee.records.header import Header
from referee.records.lines import GameLine
from referee.records.reader import RecordError
from referee.stats.ledger import Ledger
from referee.stats.scouting import Profile
from referee.stats.tally import MatchTally
from referee.stats.totals import Sample

if TYPE_CHECKING:
    from referee.stats.ratings.mixed import Partnership
    from referee.stats.ratings.resampled import Placing

MAX_BOTS = 32
MAX_LINEUPS = 2000
_NO_RESULT = 255
"""It keeps a void pair's place, so that the later ones stay in step with their deals."""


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


class _Pairing(MatchTally):
    def __init__(self, header: Header, schedule: Schedule) -> None:
        super().__init__(replace(header, schedule=schedule, sprt=None))
        self.teams = [frozenset(self.lineup[team::2]) - {schedule.partner} for team in (0, 1)]
        """The bots under test on each side."""
        self.names = self.teams[0] | self.teams[1]
        self.quarters = bytearray()
        """The first team's score in each pair, or in each game without duplicate."""
        self.on_sample = self._note_score

    def results(self, team: int) -> Results:
        wins = self.totals.wins
        return Results(wins[team], self.totals.draws, wins[1 - team])

    def _note_score(self, _number: int, sample: Sample) -> None:
        halves = (1 if game.winner is None else 2 * (game.winner == side) for game, side in sample)
        is_void = any(game.is_void for game, _ in sample)
        self.quarters.append(_NO_RESULT if is_void else sum(halves) * 2 // len(sample))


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
        if len(self.schedule.lineups) > MAX_LINEUPS:
            raise RecordError(f"a tournament's schedule has at most {MAX_LINEUPS:,} lineups")
        self._pairings = [
            _Pairing(header, replace(self.schedule, lineups=(lineup,)))
            for lineup in self.schedule.lineups
        ]
        self._names = sorted({name for each in self._pairings for name in each.names})
        meetings = {
            frozenset(each.teams)
            for each in self._pairings
            if each.teams[0].isdisjoint(each.teams[1])
            and (self.schedule.mixed or len(each.names) == 2)
        }
        if len(self._names) > MAX_BOTS or len(meetings) < len(self._pairings):
            raise RecordError(
                f"a tournament's schedule must pair different bots, at most {MAX_BOTS} in all, "
                "and no two of them twice"
            )
        self.seconds = 0.0

    @property
    def names(self) -> list[str]:
        return [name for name in self._names if name not in self.header.withdrawn]

    @property
    def games(self) -> int:
        return sum(each.games for each in self._counted)

    @property
    def scheduled_games(self) -> int:
        return len(self._counted) * self.schedule.games

    @property
    def draws(self) -> int:
        return sum(each.totals.draws for each in self._counted)

    @property
    def hands(self) -> int:
        return sum(each.totals.hands for each in self._counted)

    @property
    def decisions(self) -> int:
        return sum(each.totals.decisions for each in self._counted)

    @property
    def games_after_gaps(self) -> int:
        return sum(each.games_seen - each.games for each in self._counted)

    @property
    def _counted(self) -> list[_Pairing]:
        withdrawn = self.header.withdrawn.keys()
        return [each for each in self._pairings if withdrawn.isdisjoint(each.names)]

    def profile(self, name: str) -> Profile:
        profile = Profile()
        for pairing in self._counted:
            if name in pairing.names:
                profile.absorb(pairing.totals.scouting.profile(name))
        return profile

    def ledgers(self, name: str) -> list[Ledger]:
        """The ledger of a bot's team in each of its pairings."""
        met = ((each.totals.ledger, team) for each, team in self._sides_of(name))
        return [ledger.reversed() if team else ledger for ledger, team in met]

    def results(self, name: str, beside: str | None = None) -> Results:
        """Of all a bot's games, or of those with one partner in a mixed tournament."""
        return _total(
            each.results(team)
            for each, team in self._sides_of(name)
            if beside is None or each.teams[team] == {name, beside}
        )

    def opponents(self, name: str) -> dict[str, Results]:
        """A bot's results against each bot that it is to meet."""
        met: dict[str, list[Results]] = {}
        for each, team in self._sides_of(name):
            for other in each.teams[1 - team]:
                met.setdefault(other, []).append(each.results(team))
        return {other: _total(results) for other, results in met.items()}

    def _sides_of(self, name: str) -> list[tuple[_Pairing, int]]:
        return [(each, int(name in each.teams[1])) for each in self._counted if name in each.names]

    def add(self, line: GameLine) -> None:
        match, index = divmod(line["game"], self.schedule.games)
        self.seconds = max(self.seconds, line.get("elapsed", 0))
        self._pairings[match].add({**line, "game": index})

    def standing(self) -> str:
        return ""  # A ranking takes too long to be made after every game.

    def ranking(self) -> tuple[list[Placing], list[Partnership]]:
        """Best first. Only a mixed tournament has partnerships."""
        # These load NumPy, which a match's start-up can do without.
        from referee.stats.ratings.mixed import rank_mixed
        from referee.stats.ratings.resampled import rank_on_common_deals

        if not self.names:
            return [], []
        scores = {each.lineup: bytes(each.quarters) for each in self._counted}
        if self.schedule.mixed:
            return rank_mixed(self.names, scores)
        by_bots = {(lineup[0], lineup[1]): row for lineup, row in scores.items()}
        return rank_on_common_deals(self.names, by_bots), []


def _total(results: Iterable[Results]) -> Results:
    return Results(*map(sum, zip(*results, strict=True)))
