"""Counting a match's games as they come, in any order."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from referee.game.schedule import team_names
from referee.game.state import SEATS, TEAMS
from referee.records.header import Header
from referee.records.lines import GameLine


class _Result(NamedTuple):
    winner: int | None
    hands: int
    decisions: int
    faults: list[tuple[int, str]]


class MatchTally:
    """Totals over the unbroken run of games from the start. Teams are 0 (first) and 1."""

    is_decided = False

    def __init__(self, header: Header) -> None:
        assert header.schedule
        self.header, schedule = header, header.schedule
        self.names = team_names(schedule.lineups[0])
        self.games = self.draws = self.hands = self.decisions = 0
        self.seconds = 0.0
        self.wins = [0, 0]
        self.faults: list[Counter[str]] = [Counter(), Counter()]
        self._schedule = schedule
        self._early: dict[int, _Result] = {}

    def add(self, line: GameLine) -> None:
        swapped = self._schedule.fixture(line["game"]).swapped
        self.seconds = max(self.seconds, line.get("elapsed", 0))
        self._early[line["game"]] = _Result(
            None if line["winner"] is None else TEAMS.index(line["winner"]) ^ swapped,
            sum("score" in hand for hand in line["hands"]),
            line.get("decisions", 0),
            [(SEATS.index(f["seat"]) % 2 ^ swapped, f["kind"]) for f in line["faults"]],
        )
        while result := self._early.pop(self.games, None):
            self.games += 1
            self.hands += result.hands
            self.decisions += result.decisions
            if result.winner is None:
                self.draws += 1
            else:
                self.wins[result.winner] += 1
            for team, kind in result.faults:
                self.faults[team][kind] += 1
