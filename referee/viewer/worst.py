"""Each bot's worst and best hands by cause, over a whole record and in flat memory."""

from __future__ import annotations

from bisect import insort
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from operator import itemgetter
from typing import NamedTuple

from referee.records.lines import GameLine
from referee.stats.ledger import NILS, SOURCES, Points, hand_points, nil_points
from referee.stats.standings import MAX_BOTS
from referee.text import count_of
from referee.viewer.frames import Json
from referee.viewer.names import display_name
from spades_sdk import Rules
from spades_sdk.spelling import SEATS

MAX_LISTED = 50
CAUSES = {"all": "all causes", **SOURCES, "swing": "the swing over both tables"}
_by_seat = itemgetter(*SEATS)
_CONTRACTS = ("contracts_made", "contracts_set")


class ScoredHand(NamedTuple):
    """A finished hand. Points are by team, and the rest by seat."""

    points: tuple[Points, Points]
    bids: tuple[int | str, ...]
    tricks: tuple[int, ...]
    bots: tuple[str, ...]

    def nil_points(self, seat: int, cause: str) -> int:
        return nil_points(cause, self.tricks[seat]) if self.bids[seat] == cause else 0

    def who(self, seat: int) -> str:
        """The seat, and its bot if the team has two."""
        if self.bots[seat] == self.bots[seat ^ 2]:
            return SEATS[seat]
        return f"{display_name(self.bots[seat])} at {SEATS[seat]}"

    def itemised(self, team: int) -> str:
        """The team's points by source, with the seats that earned them."""
        seats, parts = (team, team + 2), []
        for (cause, words), value in zip(SOURCES.items(), self.points[team], strict=True):
            if cause in NILS:
                nils = ((self.who(seat), self.nil_points(seat, cause)) for seat in seats)
                parts += [f"{words} {points:+} by {seat}" for seat, points in nils if points]
            elif value and cause in _CONTRACTS:
                bidders = (seat for seat in seats if self.bids[seat] not in NILS)
                shares = (f"{self.who(s)} won {self.tricks[s]} of {self.bids[s]}" for s in bidders)
                parts.append(f"{words} {value:+} ({', '.join(shares)})")
            elif value:
                parts.append(f"{words} {value:+}")
        return ", ".join(parts) or "nothing"


class GameHands(NamedTuple):
    """What the lists need of a game."""

    game: int
    seats: tuple[str, ...]
    hands: list[ScoredHand]

    @classmethod
    def of(cls, line: GameLine, rules: Rules) -> GameHands:
        finished = (hand for hand in line["hands"] if "score" in hand)
        bots = _by_seat(line["seats"])
        hands = [
            ScoredHand(points, _by_seat(hand["bids"]), _by_seat(hand["tricks"]), bots)
            for hand, points in zip(finished, hand_points(line, rules), strict=True)
        ]
        return cls(line["game"], bots, hands)


class Listed(NamedTuple):
    """A hand in a list. These sort largest first, and then by the bot's own share."""

    order: tuple[float, float]
    game: int
    hand: int
    seats: tuple[int, ...]
    """The bot's: one, or both of a team."""
    gap: float
    scored: ScoredHand
    group: tuple[int, ...]

    def cells(self) -> list[str]:
        team, seats = self.seats[0] % 2, "".join(SEATS[seat] for seat in self.seats)
        return [f"{self.gap:+g}", seats, self.scored.itemised(team), self.scored.itemised(1 - team)]


@dataclass
class HandList:
    count: int = 0
    hands: list[Listed] = field(default_factory=list)


class WorstHands:
    """A hand's gap on a cause is the team's points from it, less the other team's.

    Where a bot's partner is another bot, its lists of nils hold only those that it bid.
    """

    def __init__(self) -> None:
        self.bots: set[str] = set()
        self._has_pairs = False
        self._partnered: set[str] = set()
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
                for bot in self._admit(game.seats[team::2]):
                    seats = tuple(seat for seat in (team, team + 2) if game.seats[seat] == bot)
                    if len(seats) == 1:
                        self._partnered.add(bot)
                    for number, hand in enumerate(game.hands):
                        swing = swung.get(number, 0) * (-1 if team else 1)
                        for cause, gap, share in _gaps(hand, seats, swing):
                            if gap:
                                order = -abs(gap), -share if gap > 0 else share
                                listed = Listed(order, game.game, number, seats, gap, hand, group)
                                self._offer(bot, cause, listed)

    def extent(self, bot: str, cause: str, is_gain: bool, shown: int = MAX_LISTED) -> str:
        """How many hands a list stands for, in words that follow the bot's name."""
        if cause == "swing" and not self._has_pairs:
            return "has no swings, because the record has no duplicate pair."
        count = self.lists[bot, cause, is_gain].count
        verb = "gained" if is_gain else "lost"
        text = f"{verb} on {CAUSES[cause]} in {count_of(count, 'hand')} of the record."
        if bot in self._partnered:
            whose = "only its own bids count" if cause in NILS else "the points are the team's"
            text += f" Where its partner is another bot, {whose}."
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

    def _offer(self, bot: str, cause: str, listed: Listed) -> None:
        found = self.lists[bot, cause, listed.gap > 0]
        found.count += 1
        if len(found.hands) < MAX_LISTED or listed < found.hands[-1]:
            insort(found.hands, listed)
            del found.hands[MAX_LISTED:]


def _gaps(
    hand: ScoredHand, seats: tuple[int, ...], swing: float
) -> Iterator[tuple[str, float, int]]:
    """Each cause, with the gap of the bot in these seats and its own points in that gap."""
    seat, has_other_partner = seats[0], len(seats) == 1
    ours, theirs = hand.points[seat % 2], hand.points[1 - seat % 2]
    yield "all", sum(ours) - sum(theirs), sum(ours)
    yield "swing", swing, 0
    for cause, won, conceded in zip(SOURCES, ours, theirs, strict=True):
        if has_other_partner and cause in NILS:
            own = hand.nil_points(seat, cause)
            yield cause, own, own
        # Beside a nil, the contract is the partner's alone.
        elif has_other_partner and cause in _CONTRACTS and hand.bids[seat] in NILS:
            yield cause, -conceded, 0
        else:
            yield cause, won - conceded, won
