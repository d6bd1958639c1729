"""Choosing the games that a page shows, in one pass and in flat memory."""

from __future__ import annotations

from bisect import insort
from collections.abc import Sequence
from itertools import chain, pairwise, zip_longest
from typing import NamedTuple, TypeVar

from referee.records.header import Header
from referee.records.lines import GameLine, HandLine, tables_of, totals_after
from referee.stats.totals import Digest
from referee.text import count_of
from referee.viewer.worst import GameHands, WorstHands
from spades_sdk import Rules
from spades_sdk.scoring import lead_in_worth

MAX_GAMES = 200
MAX_SWINGS = 100

Group = tuple[int, ...]
"""The numbers of a duplicate pair's games, or of one game. A page has all of it or none."""


class Swing(NamedTuple):
    """A hand that both tables finished. Swings sort largest first."""

    order: float
    games: Group
    hand: int
    points: float


class _Table(NamedTuple):
    game: int
    has_fault: bool
    leads: tuple[float, ...]
    hands: GameHands


def hand_swings(first: Sequence[float], second: Sequence[float]) -> list[float]:
    """From the two tables' leads: what the first's North and South gained, hand by hand.

    That team sits East and West at the second table, so the luck of the deal cancels.
    """
    ahead = [ours - theirs for ours, theirs in zip(first, second, strict=False)]
    return [round(after - before, 1) for before, after in pairwise([0.0, *ahead])]


def second_table_swings(line: GameLine, rules: Rules) -> list[float | None]:
    """What the real table's North and South gained on the second's, where both finished."""

    def lead(hand: HandLine) -> float:
        return lead_in_worth(rules, totals_after(hand))

    return [
        round(lead(ours) - lead(theirs), 1) if "score" in ours and "score" in theirs else None
        for ours, theirs in zip(line["hands"], line["second_table"]["hands"], strict=True)
    ]


class Selection:
    """Add every game, then call `finish`. If any are `reviewed`, those are chosen, in order."""

    def __init__(self, header: Header, wanted: int | None, reviewed: Sequence[int] = ()) -> None:
        self.games = self.faults = 0
        self.swings: list[Swing] = []
        self.worst = WorstHands()
        self._header = header
        self._wanted = wanted
        self._reviewed: dict[int, Group] = dict.fromkeys(reviewed, ())
        self._opening: list[Group] = []
        self._first: list[Group] = []
        self._faulty: list[tuple[int, Group]] = []
        self._waiting: dict[tuple[int, int], _Table] = {}

    def add(self, line: GameLine) -> None:
        self.games += 1
        has_fault = any(table["faults"] for table in tables_of(line))
        self.faults += has_fault
        hands = GameHands.of(line, self._header.rules)
        if line["pair"] is None:
            swings = second_table_swings(line, self._header.rules) if "second_table" in line else []
            self._offer([_Table(line["game"], has_fault, (), hands)], [s or 0 for s in swings])
            return
        leads = Digest.of(line, self._header.rules).leads
        table = _Table(line["game"], has_fault, leads, hands)
        schedule = self._header.schedule
        match = line["game"] // schedule.games if schedule else line.get("match", 0)
        if schedule and schedule.other_lineup:
            # Of four games on the same deals, those with the same seats.
            match = schedule.fixture(line["game"]).swapped
        if other := self._waiting.pop((match, line["pair"]), None):
            self._offer(sorted([other, table]))
        else:
            self._waiting[match, line["pair"]] = table

    def finish(self) -> list[Group]:
        """The groups to show, the opening one first, then each kind's best in turn."""
        while self._waiting:
            self._offer([self._waiting.popitem()[1]])
        kinds = (
            self._first,
            [swing.games for swing in self.swings],
            [group for _, group in self._faulty],
            self.worst.groups(),
        )
        others = self._reviewed.values() or chain(*zip_longest(*kinds))
        in_turn = filter(None, chain(self._opening, others))
        chosen, games = [], 0
        for group in dict.fromkeys(in_turn):
            games += len(group)
            if games > MAX_GAMES:
                break
            chosen.append(group)
        return chosen

    def swings_within(self, shown: set[Group]) -> list[Swing]:
        """The record's largest swings, down to the first that the page lacks."""
        return self.swings[: _leading([swing.games for swing in self.swings], shown)]

    def describe(self, shown: set[Group]) -> str:
        """What the page holds of the record, in words."""
        games = sum(map(len, shown))
        if games == self.games:
            return f"This page holds the whole record: {count_of(games, 'game')}."
        parts = [] if self._wanted is None else [f"game {self._wanted}"]
        if self._reviewed:
            held = sum(group in shown for group in self._reviewed.values())
            reviewed = count_of(len(self._reviewed), "reviewed game")
            cut = f"the {held:,} of {reviewed} with the worst mistakes"
            parts.append(cut if held < len(self._reviewed) else f"the {reviewed}")
        else:
            parts += self._kinds_within(shown)
        return f"This page holds {games:,} of {self.games:,} games: {'; '.join(parts)}."

    def _kinds_within(self, shown: set[Group]) -> list[str]:
        parts = []
        if first := sum(map(len, self._first[: _leading(self._first, shown)])):
            parts.append(f"the first {count_of(first, 'game')}")
        if swings := len(self.swings_within(shown)):
            parts.append(f"the games with the {count_of(swings, 'largest swing')}")
        if not shown.isdisjoint(self.worst.groups()):
            parts.append("games with the bots' worst hands")
        if self.faults:
            faults = sum(group in shown for _, group in self._faulty)
            parts.append(f"{faults:,} of {count_of(self.faults, 'game')} with a fault")
        return parts

    def _offer(self, tables: list[_Table], swings: Sequence[float] = ()) -> None:
        group = tuple(table.game for table in tables)
        if self._wanted in group:
            self._opening = [group]
        _keep(self._first, group, MAX_GAMES)
        for table in tables:
            if table.has_fault:
                _keep(self._faulty, (table.game, group), MAX_GAMES)
        if len(tables) == 2:
            swings = hand_swings(tables[0].leads, tables[1].leads)
        self.worst.add([table.hands for table in tables], swings)
        reviewed = self._reviewed.keys() & group
        self._reviewed.update(dict.fromkeys(reviewed, group))
        if self._reviewed and not reviewed:
            return  # Its swings would crowd out those that the page can show.
        for hand, points in enumerate(swings):
            if points:
                _keep(self.swings, Swing(-abs(points), group, hand, points), MAX_SWINGS)


_Ranked = TypeVar("_Ranked", Group, Swing, tuple[int, Group])


def _keep(best: list[_Ranked], item: _Ranked, limit: int) -> None:
    if len(best) < limit or item < best[-1]:
        insort(best, item)
        del best[limit:]


def _leading(groups: list[Group], shown: set[Group]) -> int:
    return next((index for index, group in enumerate(groups) if group not in shown), len(groups))
