"""Each bot's worst and best hands by cause, over a whole record and in flat memory."""

from __future__ import annotations

from bisect import insort
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from operator import sub
from typing import NamedTuple

from referee.records.lines import GameLine
from referee.stats.ledger import SOURCES, Points, hand_points
from referee.stats.standings import MAX_BOTS
from referee.text import count_of
from referee.viewer.frames import Json
from referee.viewer.names import display_name
from spades_sdk import Rules
from spades_sdk.spelling import SEATS, TEAMS

MAX_LISTED = 50
CAUSES = {"all": "all causes", **SOURCES, "swing": "the swing over both tables"}


class GameHands(NamedTuple):
    """What the lists need of a game."""

    game: int
    seats: tuple[str, ...]
    points: list[tuple[Points, Points]]

    @classmethod
    def of(cls, line: GameLine, rules: Rules) -> GameHands:
        seats = tuple(line["seats"][seat] for seat in SEATS)
        return cls(line["game"], seats, hand_points(line, rules))


class Listed(NamedTuple):
    """A hand in a list. These sort largest first, and then by the team's own share."""

    order: tuple[float, float]
    game: int
    hand: int
    team: int
    gap: float
    ours: Points
    theirs: Points
    group: tuple[int, ...]

    def cells(self) -> list[str]:
        return [f"{self.gap:+g}", TEAMS[self.team], _itemised(self.ours), _itemised(self.theirs)]


@dataclass
class HandList:
    count: int = 0
    hands: list[Listed] = field(default_factory=list)


class WorstHands:
    """A hand's gap on a cause is the team's points from it, less the other team's."""

    def __init__(self) -> None:
        self.bots: set[str] = set()
        self._has_pairs = False
        self.lists: defaultdict[tuple[str, str, bool], HandList] = defaultdict(HandList)
        """By bot, cause, and whether the hands are gains."""

    def add(self, games: Sequence[GameHands], swings: Sequence[float]) -> None:
        """Take a game, or a pair with what the first game's North and South gained by hand."""
        group = tuple(game.game for game in games)
        self._has_pairs |= len(games) == 2 or bool(swings)
        for game in games:
            # A swing is listed once, at the pair's first game.
            swung = dict(enumerate(swings)) if game is games[0] else {}
            for team in (0, 1):
                bots = self._admit(game.seats[team::2])
                for hand, points in enumerate(game.points):
                    ours, theirs = points[team], points[1 - team]
                    own = (sum(ours), *ours)
                    gaps: list[float] = list(map(sub, own, (sum(theirs), *theirs)))
                    gaps.append(swung.get(hand, 0) * (-1 if team else 1))
                    for cause, gap, share in zip(CAUSES, gaps, (*own, 0), strict=True):
                        if gap:
                            order = -abs(gap), -share if gap > 0 else share
                            listed = Listed(order, game.game, hand, team, gap, ours, theirs, group)
                            self._offer(bots, cause, listed)

    def extent(self, bot: str, cause: str, is_gain: bool, shown: int = MAX_LISTED) -> str:
        """How many hands a list stands for, in words that follow the bot's name."""
        if cause == "swing" and not self._has_pairs:
            return "has no swings, because the record has no duplicate pair."
        count = self.lists[bot, cause, is_gain].count
        verb = "gained" if is_gain else "lost"
        text = f"{verb} on {CAUSES[cause]} in {count_of(count, 'hand')} of the record."
        return text + (f" The list is cut to the largest {shown}." if count > shown else "")

    def groups(self) -> list[tuple[int, ...]]:
        """The games of the listed losses, each list's worst first."""
        losses = (self.lists[key].hands for key in sorted(self.lists) if not key[2])
        return [listed.group for listed in chain(*zip_longest(*losses)) if listed]

    def to_json(self) -> Json:
        bots = sorted(self.bots)
        return {
            "bots": [display_name(bot) for bot in bots],
            "causes": list(CAUSES.values()),
            "lists": [
                [[self._as_json(bot, cause, gain) for gain in (False, True)] for cause in CAUSES]
                for bot in bots
            ],
        }

    def _as_json(self, bot: str, cause: str, is_gain: bool) -> Json:
        found = self.lists[bot, cause, is_gain]
        rows = [[listed.game, listed.hand, listed.cells()] for listed in found.hands]
        return {"extent": self.extent(bot, cause, is_gain), "rows": rows}

    def _admit(self, team: Sequence[str]) -> set[str]:
        """A record without a schedule can name any number of bots."""
        if len(self.bots) < MAX_BOTS:
            self.bots.update(team)
        return self.bots.intersection(team)

    def _offer(self, bots: Iterable[str], cause: str, listed: Listed) -> None:
        for bot in bots:
            found = self.lists[bot, cause, listed.gap > 0]
            found.count += 1
            if len(found.hands) < MAX_LISTED or listed < found.hands[-1]:
                insort(found.hands, listed)
                del found.hands[MAX_LISTED:]


def _itemised(points: Points) -> str:
    parts = zip(SOURCES.values(), points, strict=True)
    return ", ".join(f"{words} {value:+}" for words, value in parts if value) or "nothing"
