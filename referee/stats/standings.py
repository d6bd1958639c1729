"""Counting a tournament's games as they come, in any order."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from referee.game.schedule import Schedule, team_names
from referee.records.header import Header
from referee.records.lines import GameLine
from referee.records.reader import RecordError
from referee.stats.ledger import Ledger
from referee.stats.scouting import Profile
from referee.stats.tally import MatchTally
from referee.stats.totals import Sample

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


class _Pairing(MatchTally):
    def __init__(self, header: Header, schedule: Schedule) -> None:
        super().__init__(replace(header, schedule=schedule, sprt=None))
        self.names = team_names(self.lineup)
        self.quarters = bytearray()
        """The first bot's score in each pair, or in each game without duplicate."""
        self.on_sample = self._note_score

    def _note_score(self, _number: int, sample: Sample) -> None:
        halves = (1 if game.winner is None else 2 * (game.winner == side) for game, side in sample)
        self.quarters.append(sum(halves) * 2 // len(sample))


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
            _Pairing(header, replace(self.schedule, lineups=(lineup,)))
            for lineup in self.schedule.lineups
        ]
        self._names = list(dict.fromkeys(name for each in self._pairings for name in each.names))
        meetings = {frozenset(each.names) for each in self._pairings if len(set(each.names)) == 2}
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
        """A bot's ledger against each of its opponents."""
        met = ((each.names, each.totals.ledger) for each in self._counted if name in each.names)
        return [ledger if names[0] == name else ledger.reversed() for names, ledger in met]

    def add(self, line: GameLine) -> None:
        match, index = divmod(line["game"], self.schedule.games)
        self.seconds = max(self.seconds, line.get("elapsed", 0))
        self._pairings[match].add({**line, "game": index})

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
            (first, second), (won, lost) = pairing.names, pairing.totals.wins
            table[first][second] = Results(won, pairing.totals.draws, lost)
            table[second][first] = Results(lost, pairing.totals.draws, won)
        return table
