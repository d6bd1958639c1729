"""Who sits where, and with which cards, in each numbered game."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple

MAX_GAMES = 10**12

Lineup = tuple[str, ...]
"""The bots at N, E, S and W in a match's first game. N and S are its first team."""


class Fixture(NamedTuple):
    """One game's place in the schedule."""

    game: int
    match: int
    pair: int | None
    sequence: int
    """Which run of deals it uses. Every match of a tournament uses the same ones."""
    swapped: bool
    """Whether every bot sits one seat further clockwise than in the lineup."""
    seats: Lineup


@dataclass(frozen=True)
class Schedule:
    """One lineup for each match, and the games that each match has. Games are numbered on."""

    lineups: tuple[Lineup, ...]
    games: int
    duplicate: bool = True

    @property
    def total_games(self) -> int:
        return self.games * len(self.lineups)

    def matches_of(self, bots: Container[str]) -> set[int]:
        """The matches in which any of these bots plays."""
        return {n for n, lineup in enumerate(self.lineups) if any(bot in bots for bot in lineup)}

    def fixture(self, game: int) -> Fixture:
        match, index = divmod(game, self.games)
        lineup = self.lineups[match]
        swapped = index % 2 == 1
        seats = (lineup[3], *lineup[:3]) if swapped else lineup
        if self.duplicate:
            return Fixture(game, match, index // 2, index // 2, swapped, seats)
        return Fixture(game, match, None, index, swapped, seats)


def team_names(lineup: Lineup) -> tuple[str, str]:
    """The first team's name and the second's."""
    north, east, south, west = lineup
    return (
        north if north == south else f"{north}+{south}",
        east if east == west else f"{east}+{west}",
    )
