"""Where the points go: a team's points and its opponents', by source, over finished hands."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from itertools import chain
from typing import Any, NamedTuple

from referee.records.lines import GameLine, TableLine, bids_and_tricks, totals_after
from referee.stats.intervals import Z95, PointsPerHand
from spades_sdk import Rules
from spades_sdk.scoring import BLIND_NIL_POINTS, NIL_POINTS, points_by_source

SOURCES = {
    "contracts_made": "contracts made",
    "contracts_set": "contracts set",
    "bags": "bags",
    "nil": "nil",
    "blind_nil": "blind nil",
}
"""Keys and their words, in the order of `points_by_source`."""

NILS = {"nil": NIL_POINTS, "blind_nil": BLIND_NIL_POINTS}
"""The sources that one bot earns alone. Each is named as its bid is."""

Points = Sequence[int]
"""By source."""

_Nils = tuple[tuple[int, str, str, int], ...]
"""The team, the bot, the bid and the points of each nil in a team of two bots."""

_NO_POINTS = (0,) * len(SOURCES)
# The largest of five gaps has five chances to look real, so each is held to 99%.
_WIDENING = 2.576 / Z95


def hand_points(
    line: GameLine, rules: Rules, *, second_table: bool = False
) -> list[tuple[Points, Points]]:
    """For each finished hand, North and South's points, then East and West's."""
    hands: list[tuple[Points, Points]] = []
    table = line["second_table"] if second_table else line
    ns_bags = ew_bags = 0
    for hand, real in zip(table["hands"], line["hands"], strict=True):
        if "score" in hand:
            played = bids_and_tricks(hand)
            ns, _ = points_by_source(rules, 0, *played, ns_bags)
            ew, _ = points_by_source(rules, 1, *played, ew_bags)
            hands.append((ns, ew))
        if "score" in real:  # Both tables go on from the real one's bags.
            ns_bags, ew_bags = totals_after(real).bags
    return hands


def nil_points(bid: int | str, tricks: int) -> int:
    return NILS.get(str(bid), 0) * (-1 if tricks else 1)


def _nils_at(table: TableLine) -> _Nils:
    bots = table["seats"]
    return tuple(
        (team, bots[seat], str(bid), nil_points(bid, hand["tricks"][seat]))
        for team, seats in enumerate(("NS", "EW"))
        if bots[seats[0]] != bots[seats[1]]
        for hand in table["hands"]
        for seat in seats
        if "score" in hand and (bid := hand["bids"][seat]) in NILS
    )


class GamePoints(NamedTuple):
    """A game's sums, from one team's side."""

    hands: int = 0
    ours: Points = _NO_POINTS
    theirs: Points = _NO_POINTS
    nils: _Nils = ()

    @classmethod
    def of(cls, line: GameLine, rules: Rules, *, second_table: bool = False) -> GamePoints:
        """From North and South's side."""
        hands = hand_points(line, rules, second_table=second_table)
        if not hands:
            return cls()
        ours, theirs = map(_summed, zip(*hands, strict=True))
        nils = _nils_at(line["second_table"] if second_table else line)
        return cls(len(hands), ours, theirs, nils)

    def seen_by(self, team: int) -> GamePoints:
        if not team:
            return self
        nils = tuple((1 - side, bot, bid, points) for side, bot, bid, points in self.nils)
        return GamePoints(self.hands, self.theirs, self.ours, nils)


@dataclass
class Ledger:
    """One team's sums against its opponents."""

    hands: int = 0
    ours: Points = _NO_POINTS
    theirs: Points = _NO_POINTS
    gaps: list[PointsPerHand] = field(default_factory=lambda: [PointsPerHand() for _ in SOURCES])
    nils: Counter[tuple[int, str, str]] = field(default_factory=Counter)
    """Points by team, bot and bid, in teams of two bots. Only a match's own summary has them."""

    def add(self, sample: Iterable[GamePoints]) -> None:
        """Count games that share their deals, as one piece of evidence."""
        counts, our_games, their_games, nils = zip(*sample, strict=True)
        for team, bot, bid, points in chain(*nils):
            self.nils[team, bot, bid] += points
        hands, ours, theirs = sum(counts), _summed(our_games), _summed(their_games)
        self.hands += hands
        self.ours, self.theirs = _summed((self.ours, ours)), _summed((self.theirs, theirs))
        for gap, won, conceded in zip(self.gaps, ours, theirs, strict=True):
            gap.add(won - conceded, hands)

    def add_match(self, bot: str, lines: Iterable[GameLine], rules: Rules) -> None:
        """Count a duplicate match that `bot` played."""
        pairs: dict[int | None, list[GamePoints]] = {}
        for line in lines:
            team = bot not in (line["seats"]["N"], line["seats"]["S"])
            points = GamePoints.of(line, rules).seen_by(team)
            pairs.setdefault(line["pair"], []).append(points)
        for pair in pairs.values():
            self.add(pair)

    def nils_of(self, team: int, bot: str) -> dict[str, Any]:
        """A bot's own share of its team's points per hand from each kind of nil."""
        shares = {bid: self.nils[team, bot, bid] / self.hands for bid in NILS if self.hands}
        return {"name": bot, **dict.fromkeys(NILS), **shares}

    def reversed(self) -> Ledger:
        """From the opponents' side. It shares `gaps`, of which only the widths are read."""
        return Ledger(self.hands, self.theirs, self.ours, self.gaps)

    def to_json(self) -> dict[str, Any]:
        gaps = [list(astuple(gap)) for gap in self.gaps]
        return {"hands": self.hands, "ours": self.ours, "theirs": self.theirs, "gaps": gaps}

    @classmethod
    def stored_in(cls, scouting: Mapping[str, Any] | None, bot: str) -> Ledger:
        """A bot's ledger in a ladder's stored scouting. The first release kept none."""
        if stored := (scouting or {}).get(bot, {}).get("ledger"):
            return cls(**{**stored, "gaps": [PointsPerHand(*gap) for gap in stored["gaps"]]})
        return cls()


def summarise_ledger(names: Sequence[str], *ledgers: Ledger) -> dict[str, Any]:
    """The keys `ledger` and `largest_gap`, for one team's ledgers against any opponents."""
    hands = sum(ledger.hands for ledger in ledgers)
    if not hands:
        teams = [{"name": name, **dict.fromkeys(SOURCES)} for name in names]
        return {"ledger": teams, "largest_gap": None}
    ours, theirs = (
        {source: points / hands for source, points in zip(SOURCES, _summed(side), strict=True)}
        for side in ([each.ours for each in ledgers], [each.theirs for each in ledgers])
    )
    gaps = {source: ours[source] - theirs[source] for source in SOURCES}
    clear = [
        source
        for index, source in enumerate(SOURCES)
        if abs(gaps[source]) * hands > sum(_luck_margin(each.gaps[index]) for each in ledgers)
    ]
    largest = max(gaps, key=lambda source: abs(gaps[source]))
    return {
        "ledger": [{"name": names[0], **ours}, {"name": names[1], **theirs}],
        "largest_gap": {
            "source": largest if gaps[largest] else None,
            "value": gaps[largest],
            "is_clear": largest in clear,
            "sentence": _sentence(names, gaps, largest, clear),
        },
    }


def _luck_margin(gap: PointsPerHand) -> float:
    """The points that luck can explain. A tournament's pairings share deals, so theirs add up."""
    value, _, high = gap.interval()
    if value is None:
        return 0
    return float("inf") if high is None else (high - value) * _WIDENING * gap.hands


def _sentence(names: Sequence[str], gaps: dict[str, float], largest: str, clear: list[str]) -> str:
    def told(source: str) -> str:
        verb, link = ("gains", "on") if gaps[source] > 0 else ("loses", "to")
        size = f"{abs(gaps[source]):,.1f}" if abs(gaps[source]) >= 0.05 else "under 0.1"
        return f"{SOURCES[source]}: {names[0]} {verb} {size} points a hand {link} {names[1]}"

    if not gaps[largest]:
        return "The teams are level on every source of points."
    if largest in clear:
        return f"The largest gap is in {told(largest)}."
    text = f"The largest gap, {abs(gaps[largest]):,.1f} in {SOURCES[largest]}, is within luck."
    if clear:
        text += f" The largest clear one is in {told(max(clear, key=lambda s: abs(gaps[s])))}."
    return text


def _summed(rows: Iterable[Points]) -> Points:
    return tuple(map(sum, zip(*rows, strict=True)))
