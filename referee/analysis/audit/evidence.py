"""What an audit has found, as a total that adds up over games and records.

Three figures are kept for each hand. `real` is what the recorded answers won over the fresh ones on
the real deal. Its mean is 0 for a bot whose two answers are drawn alike, however random they are.
`hidden` is the part of that which the same answers do not win on other deals that fit the view. Its
mean is about 0 or less for a bot that was merely stronger the first time, by learning or by
having more time. `partners` is the same, but values a bid on several deals with the partner's real
cards, which shows a signal far sooner. A verdict needs `real` and one of these to be positive.

Each is tested by betting on it, hand after hand. While the mean is no more than stated, the wealth
is a nonnegative supermartingale. So by Ville's inequality the chance that it ever reaches `ODDS`
is at most one in `ODDS`, however often one looks, and whatever the shape of the figures' tails.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, Literal, NamedTuple

ODDS = 2000
MOST_FOR_A_HAND = 300
_MOST_FOR_A_CHOICE = MOST_FOR_A_HAND // 2
# The other deals fit the bids only roughly, and the play only in being legal. So a stronger answer
# wins somewhat more on the real one: by a share of its strength, and by reading the play.
_ALLOWED_FOR_A_BID, _ALLOWED_FOR_A_CARD, POINTS_ALLOWED = 1.1, 1.5, 1.0
_STAKES = (0.9, 0.6, 0.3, 0.15, 0.05)
"""The shares of its wealth that each of five bettors would lose on the worst hand."""
_INTERVAL_ODDS = 40
_FIGURES = ("real", "hidden", "partners", "strength")
_EXAMPLES = 5
_MOST_UNANSWERED = 0.1
_WEAKER_POINTS = 10

Verdict = Literal["hidden_information"]
Doubt = Literal["unanswered", "weaker"]
_Points = Counter[int]
"""How many hands had each number of points."""


class Swing(NamedTuple):
    """What a recorded answer won over the fresh one, in points."""

    real: float
    elsewhere: tuple[float, ...]
    """On each of the other deals."""
    beside_partner: tuple[float, ...] = ()
    """For a bid alone, on further deals in which the partner's cards are the real ones."""


@dataclass
class Evidence:
    games: int = 0
    decisions: int = 0
    """Those that were asked again and answered."""
    unanswered: int = 0
    """Those that a fault in the replay left out."""
    differences: int = 0
    real: _Points = field(default_factory=Counter)
    hidden: _Points = field(default_factory=Counter)
    partners: _Points = field(default_factory=Counter)
    strength: _Points = field(default_factory=Counter)
    """What the recorded answers won on the other deals."""
    examples: list[dict[str, Any]] = field(default_factory=list)
    """The most telling differences, by their `points` less their `points_elsewhere`."""

    def add_hand(self, swings: Iterable[Swing]) -> None:
        """The hand's differences, in the order of play."""
        real = hidden = partners = strength = 0.0
        for swing in swings:
            self.differences += 1
            points, elsewhere = _mean([swing.real]), _mean(swing.elsewhere)
            # Stopping a fair sum keeps it fair, which cutting it down afterwards would not.
            if abs(real) <= MOST_FOR_A_HAND - _MOST_FOR_A_CHOICE:
                real += points
            allowed = _ALLOWED_FOR_A_BID if swing.beside_partner else _ALLOWED_FOR_A_CARD
            hidden += points - allowed * elsewhere
            partners += _mean([swing.real, *swing.beside_partner]) - allowed * elsewhere
            strength += elsewhere
        for key, value in zip(_FIGURES, (real, hidden, partners, strength), strict=True):
            getattr(self, key)[round(_within(value, MOST_FOR_A_HAND))] += 1

    def __add__(self, other: Evidence) -> Evidence:
        sums = {k: v + getattr(other, k) for k, v in vars(self).items()}
        sums["examples"] = most_telling(sums["examples"])
        return Evidence(**sums)

    @property
    def hands(self) -> int:
        return self.real.total()

    @property
    def verdict(self) -> Verdict | None:
        either = max(_log_wealth(each, POINTS_ALLOWED) for each in (self.hidden, self.partners))
        wealth = min(_log_wealth(self.real, 0), either - math.log(2))  # It has two chances.
        return "hidden_information" if wealth >= math.log(ODDS) else None

    @property
    def gain(self) -> dict[str, float | None]:
        """Points a hand from knowing more than the view. The 95% interval holds at every look."""
        if not self.hands:
            return dict.fromkeys(("value", "low", "high"))
        known = map(max, _estimate(self.hidden), _estimate(self.partners or self.hidden))
        lesser = map(min, _estimate(self.real), known)
        return dict(zip(("value", "low", "high"), (round(x, 2) for x in lesser), strict=True))

    @property
    def doubt(self) -> Doubt | None:
        """Why the lack of a verdict says little: the fresh process failed, or played far worse."""
        if self.verdict:
            return None
        if self.unanswered > _MOST_UNANSWERED * (self.decisions + self.unanswered):
            return "unanswered"
        return "weaker" if _log_wealth(self.strength, _WEAKER_POINTS) >= math.log(ODDS) else None

    def summary(self) -> dict[str, Any]:
        counts = ("games", "hands", "decisions", "unanswered", "differences")
        return {
            key: getattr(self, key) for key in (*counts, "gain", "verdict", "doubt", "examples")
        }

    def to_json(self) -> dict[str, Any]:
        return {
            key: sorted(map(list, value.items())) if isinstance(value, Counter) else value
            for key, value in vars(self).items()
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Evidence:
        counters = {key: Counter(dict(data[key])) for key in _FIGURES}
        return cls(**{**data, **counters})


def most_telling(examples: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    def order(each: dict[str, Any]) -> tuple[Any, ...]:
        place = each["source"], each["game"], each["hand"], each["decision"]
        return each["points_elsewhere"] - each["points"], place

    return sorted((x for x in examples if x["points"] > 0), key=order)[:_EXAMPLES]


def _within(points: float, most: float) -> float:
    return max(-most, min(most, points))


def _mean(swings: Sequence[float]) -> float:
    return fmean(_within(each, _MOST_FOR_A_CHOICE) for each in swings)


def log_returns(points: float, mean: float) -> list[float]:
    """What one hand does for each of the bettors, who bet that it will exceed this mean."""
    return [math.log1p(stake * (points - mean) / (MOST_FOR_A_HAND + mean)) for stake in _STAKES]


def _log_wealth(hands: _Points, mean: float) -> float:
    """Of all the bettors, who start with 1 between them."""
    logs = [0.0] * len(_STAKES)
    for points, count in hands.items():
        logs = [x + count * y for x, y in zip(logs, log_returns(points, mean), strict=True)]
    best = max(logs)
    return best + math.log(sum(math.exp(each - best) for each in logs) / len(logs))


def _estimate(hands: _Points) -> tuple[float, float, float]:
    """The mean, and the range of means that betting either way has not refuted."""
    mean = sum(points * count for points, count in hands.items()) / hands.total()
    mirrored = Counter({-points: count for points, count in hands.items()})
    return mean, _lowest_mean(hands, mean), -_lowest_mean(mirrored, -mean)


def _lowest_mean(hands: _Points, mean: float) -> float:
    low, high = float(-MOST_FOR_A_HAND), mean
    while high - low > 0.005:
        middle = (low + high) / 2
        is_refuted = _log_wealth(hands, middle) >= math.log(_INTERVAL_ODDS)
        low, high = (middle, high) if is_refuted else (low, middle)
    return low
