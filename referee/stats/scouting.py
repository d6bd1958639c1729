"""How each bot bids, plays and keeps time, summed over any number of games in flat memory."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import add
from typing import Any, NamedTuple

from referee.records.lines import GameLine, HandLine, TableLine, bids_and_tricks
from referee.seats.faults import FaultKind
from spades_sdk import Rules
from spades_sdk.scoring import settle_contract


class Counts(NamedTuple):
    """A bot's counts over finished hands. What a team does counts once for each bot in it."""

    hands: int = 0
    contracts: int = 0
    sets: int = 0
    bags: int = 0
    nils_faced: int = 0
    nils_broken: int = 0
    bids: int = 0
    tricks_over: int = 0
    tricks_under: int = 0
    nils_tried: int = 0
    nils_made: int = 0
    blind_nils_tried: int = 0
    blind_nils_made: int = 0
    cpu_us: int = 0
    cpu_decisions: int = 0
    """The bids and cards whose CPU time is known, also in a hand that was cut short."""


class SeatFigures(NamedTuple):
    """One seat in one game, small enough to hold while earlier games finish."""

    bot: str
    counts: Counts
    think_buckets: bytes
    longest_us: int
    faults: tuple[str, ...]


# Think times go in 256 buckets: one for each microsecond at first, then each 8% wider.
# Stored scouting holds bucket numbers, so these cannot change.
_EXACT_US, _GROWTH, _LAST_BUCKET = 32, 1.08, 255
_CACHED_US = 20_000


class _Buckets(dict[int, int]):
    def __missing__(self, micros: int) -> int:
        bucket = micros
        if micros >= _EXACT_US:
            bucket = min(_LAST_BUCKET, _EXACT_US + int(math.log(micros / _EXACT_US, _GROWTH)))
        if micros < _CACHED_US:
            self[micros] = bucket
        return bucket


_bucket_of = _Buckets().__getitem__


@dataclass
class Profile:
    """One bot's totals."""

    counts: Counts = field(default_factory=Counts)
    think_buckets: Counter[int] = field(default_factory=Counter)
    longest_us: int = 0
    faults: Counter[str] = field(default_factory=Counter)

    def absorb(self, other: Profile | SeatFigures) -> None:
        self.counts = Counts._make(map(add, self.counts, other.counts))
        self.think_buckets.update(other.think_buckets)
        self.longest_us = max(self.longest_us, other.longest_us)
        if other.faults:
            self.faults.update(other.faults)

    def think_seconds(self, quantile: float) -> float | None:
        """A quantile of the bot's think times: within 4%, up to a quarter of an hour."""
        remaining = quantile * self.think_buckets.total()
        for bucket, count in sorted(self.think_buckets.items()):
            remaining -= count
            if remaining <= 0:
                middle = _EXACT_US * _GROWTH ** (bucket - _EXACT_US + 0.5)
                return min(bucket if bucket < _EXACT_US else round(middle), self.longest_us) / 1e6
        return None

    def summary(self) -> dict[str, Any]:
        """The figures of the scouting table, as `--json` prints them."""
        c = self.counts
        return {
            "hands": c.hands,
            "set_rate": _ratio(c.sets, c.contracts),
            "bid_error": _ratio(c.tricks_over + c.tricks_under, c.bids),
            "bid_bias": _ratio(c.tricks_over - c.tricks_under, c.bids),
            "bags_per_hand": _ratio(c.bags, c.hands),
            "nil": {"tried": c.nils_tried, "made": c.nils_made},
            "blind_nil": {"tried": c.blind_nils_tried, "made": c.blind_nils_made},
            "opposing_nils": {"faced": c.nils_faced, "broken": c.nils_broken},
            "think_seconds": {
                "median": self.think_seconds(0.5),
                "p99": self.think_seconds(0.99),
                "longest": self.longest_us / 1e6 if self.think_buckets else None,
                "cpu": _ratio(c.cpu_us, c.cpu_decisions * 1_000_000),
            },
            "faults": {kind.value: self.faults[kind] for kind in FaultKind},
        }


class Scouting:
    """Profiles by bot name. The order of the games makes no difference."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.bots: dict[str, Profile] = {}

    def add(self, line: GameLine) -> None:
        self.add_seats(seat_figures(line, self.rules))

    def add_seats(self, seen: Sequence[SeatFigures]) -> None:
        for seat in seen:
            self.profile(seat.bot).absorb(seat)

    def profile(self, name: str) -> Profile:
        """A bot's profile, which is empty if it has not played."""
        if name not in self.bots:
            self.bots[name] = Profile()
        return self.bots[name]

    def to_json(self) -> dict[str, Any]:
        """The totals, for storing. `Profile.summary` has the figures for people."""
        return {
            name: {
                "counts": profile.counts._asdict(),
                "think_buckets": sorted(map(list, profile.think_buckets.items())),
                "longest_us": profile.longest_us,
                "faults": dict(profile.faults),
            }
            for name, profile in self.bots.items()
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any], rules: Rules) -> Scouting:
        scouting = cls(rules)
        for name, stored in data.items():
            scouting.bots[name] = Profile(
                Counts(**stored["counts"]),
                Counter(dict(stored["think_buckets"])),
                stored["longest_us"],
                Counter(stored["faults"]),
            )
        return scouting


def seat_figures(line: GameLine, rules: Rules) -> list[SeatFigures]:
    """What a game shows of each seat, at each of its tables. Only the real one is timed."""
    seen = _table_figures(line, line.get("think_us", {}), line.get("cpu_us", {}), rules)
    if second := line.get("second_table"):
        seen += _table_figures(second, {}, {}, rules)
    return seen


def _table_figures(
    table: TableLine, timings: Mapping[str, Sequence[int]], cpu_us: Mapping[str, int], rules: Rules
) -> list[SeatFigures]:
    hands = [hand for hand in table["hands"] if "score" in hand]
    names = table["seats"]
    own = {seat: _seat_counts(hands, seat) for seat in "NESW"}
    seen = []
    teams = _team_counts(hands, rules)
    for team_number, seats in enumerate(("NSEW", "EWSN")):
        seat, partner, left, right = tuple(seats)
        *_, nils, made, blind_nils, blind_made = map(add, own[left], own[right])
        faced = nils + blind_nils
        team = (*teams[team_number], faced, faced - made - blind_made)
        again = (0,) * len(team) if names[partner] == names[seat] else team
        for who, shared in ((seat, team), (partner, again)):
            times = timings.get(who, ())
            faults = tuple(str(fault["kind"]) for fault in table["faults"] if fault["seat"] == who)
            cpu = (cpu_us[who], len(times)) if times and who in cpu_us else (0, 0)
            counts, buckets = Counts._make(shared + own[who] + cpu), bytes(map(_bucket_of, times))
            seen.append(SeatFigures(names[who], counts, buckets, max(times, default=0), faults))
    return seen


def _seat_counts(hands: list[HandLine], seat: str) -> tuple[int, ...]:
    bids = over = under = nils = made = blind_nils = blind_made = 0
    for hand in hands:
        bid, tricks = hand["bids"][seat], hand["tricks"][seat]
        if isinstance(bid, int):
            bids += 1
            if tricks > bid:
                over += tricks - bid
            else:
                under += bid - tricks
        elif bid == "nil":
            nils += 1
            made += not tricks
        else:
            blind_nils += 1
            blind_made += not tricks
    return bids, over, under, nils, made, blind_nils, blind_made


def _team_counts(hands: list[HandLine], rules: Rules) -> list[list[int]]:
    """Each team's hands, contracts, sets and bags."""
    teams = [[len(hands), 0, 0, 0] for _ in range(2)]
    for hand in hands:
        bids, tricks, _ = bids_and_tricks(hand)
        for team, counts in enumerate(teams):
            contract, made, bags = settle_contract(rules, team, bids, tricks)
            counts[1] += contract > 0
            counts[2] += not made
            counts[3] += bags
    return teams


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None
