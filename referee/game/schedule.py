"""Who sits where, and with which cards, in each numbered game."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple

from spades_sdk import Totals

MAX_GAMES = 10**12

Lineup = tuple[str, ...]
"""The bots at N, E, S and W in a match's first game. N and S are its first team."""


class Start(NamedTuple):
    """A hand's number in its game, and the score and bags before it."""

    number: int
    before: Totals


class Fixture(NamedTuple):
    """One game's place in the schedule."""

    game: int
    match: int
    pair: int | None
    sequence: int
    """Which run of deals it uses. Every match of a tournament uses the same ones."""
    swapped: bool
    """Whether the lineup's first team sits East and West."""
    seats: Lineup
    side: int = 0
    """Against a third bot, which of the compared teams plays it here: 0 or 1."""
    second_seats: Lineup | None = None
    """With hand pairs, who plays each hand again."""
    turned: bool = False
    """Whether everyone has changed seats with their partner."""

    @property
    def second_team(self) -> int:
        """The team that the lineup's East plays in, as a third bot does. 0 is North and South."""
        return int(not self.swapped)


@dataclass(frozen=True)
class Schedule:
    """One lineup for each match, and the games that each match has. Games are numbered on.

    Against a third bot there is one match, in which its lineup and `other_lineup` take turns
    for two games each.

    With a `partner`, C, a lineup is (A, B, C, C), or (A, D, C, D) where D is only an opponent.
    """

    lineups: tuple[Lineup, ...]
    games: int
    duplicate: bool = True
    hand_pairs: bool = False
    other_lineup: Lineup | None = None
    partner: str | None = None
    """The bot that every bot under test plays beside. No other has its name."""
    mixed: bool = False
    """Whether it is a mixed tournament's."""

    @property
    def takes_turns(self) -> bool:
        """Whether partners change seats, so that neither is always the first to bid."""
        return bool(self.partner) or self.mixed

    @property
    def games_per_cycle(self) -> int:
        """After this many games of a match, the seating repeats."""
        return self._games_per_turn * (2 if self.takes_turns else 1)

    @property
    def _games_per_turn(self) -> int:
        return 4 if self.other_lineup else 2

    @property
    def games_per_sequence(self) -> int:
        """How many games in a row have the same deals."""
        return self._games_per_turn if self.duplicate else 1

    def rounded_up(self, games: int) -> int:
        """The fewest games, from this many on, that finish their last run of deals."""
        return games + -games % self.games_per_sequence

    def bots_of(self, game: int) -> Lineup:
        """Everyone who plays in this game's match."""
        return self.lineups[game // self.games] + (self.other_lineup or ())

    def games_of_side(self, game: int) -> int:
        """Against a third bot, how many earlier games the team that plays this one has had."""
        return game // 4 * 2 + game % 2

    @property
    def total_games(self) -> int:
        return self.games * len(self.lineups)

    def matches_of(self, bots: Container[str]) -> set[int]:
        """The matches in which any of these bots plays."""
        return {n for n, lineup in enumerate(self.lineups) if any(bot in bots for bot in lineup)}

    def fixture(self, game: int) -> Fixture:
        match, index = divmod(game, self.games)
        swapped, sequence = index % 2 == 1, index // self.games_per_sequence
        side = index // 2 % 2 if self.other_lineup else 0
        # Only after every swap and side, also without duplicate, or it would keep step with one.
        turned = index % self.games_per_cycle >= self._games_per_turn
        seats = self._seats(match, side, swapped, turned)
        second = None
        if self.hand_pairs:
            second = self._seats(match, *self.opposite(side, swapped), turned)
        pair = sequence if self.duplicate else None
        return Fixture(game, match, pair, sequence, swapped, seats, side, second, turned)

    def places(self, swapped: bool, turned: bool) -> tuple[int, ...]:
        """For each seat, the place in the lineup of the bot that sits there."""
        places = (0, 1, 2, 3)
        if swapped:
            # Opponents exchange seats, so that each gets the other's very cards.
            places = (1, 0, 3, 2) if self.takes_turns and not self.other_lineup else (3, 0, 1, 2)
        return places[2:] + places[:2] if turned else places

    def opposite(self, side: int, swapped: bool) -> tuple[int, bool]:
        """The `side` and `swapped` of a game's second table."""
        return (1 - side, swapped) if self.other_lineup else (side, not swapped)

    def _seats(self, match: int, side: int, swapped: bool, turned: bool) -> Lineup:
        lineup = self.other_lineup if side and self.other_lineup else self.lineups[match]
        return tuple(lineup[place] for place in self.places(swapped, turned))

    def compared(self, match: int = 0) -> Lineup:
        """The two teams whose results a match compares, as if they met."""
        lineup, other = self.lineups[match], self.other_lineup
        return (lineup[0], other[0], lineup[2], other[2]) if other else lineup


def lineup_of(bot: str, rival: str, partner: str | None) -> Lineup:
    """Two bots under test, each beside the given partner or else beside itself."""
    return bot, rival, partner or bot, partner or rival


def lineup_against(bot: str, opponent: str, partner: str | None) -> Lineup:
    """A bot under test, and an opponent that always partners itself."""
    return bot, opponent, partner or bot, opponent


def team_names(lineup: Lineup, partner: str | None = None) -> tuple[str, str]:
    """The first team's name and the second's. A given partner is no part of either."""
    north, east, south, west = (
        lineup[seat ^ 2] if name == partner else name for seat, name in enumerate(lineup)
    )
    return (
        north if north == south else f"{north}+{south}",
        east if east == west else f"{east}+{west}",
    )
