"""Where things go in the pages' SVG. Positions are percentages, so a chart fits any width."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from referee.ladder.store.queries import ANCHOR_RATING

_MIN_SPAN = 100
_MAX_REACH = 250
"""How far past the ratings an axis follows their intervals. A new bot's would flatten the rest."""


class Rated(Protocol):
    @property
    def rating(self) -> float | None: ...
    @property
    def low(self) -> float | None: ...
    @property
    def high(self) -> float | None: ...


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    def at(self, value: float) -> float:
        return round(100 * min(1, max(0, (value - self.low) / (self.high - self.low))), 2)

    def holds(self, value: float) -> bool:
        return self.low <= value <= self.high

    @property
    def ticks(self) -> range:
        """A few round numbers, clear of both ends."""
        span = self.high - self.low
        unit = 10 ** math.floor(math.log10(span / 5))
        step = next(unit * factor for factor in (1, 2, 5, 10) if span / (unit * factor) <= 5)
        first = math.ceil((self.low + span / 25) / step) * step
        return range(first, math.floor(self.high - span / 25) + 1, step)


def rating_axis(rows: Sequence[Rated]) -> Axis:
    """The axis for a chart of ratings. It always shows the anchor."""
    ratings = [ANCHOR_RATING, *(row.rating for row in rows if row.rating is not None)]
    ends = [end for row in rows for end in (row.low, row.high) if end is not None] + ratings
    low = max(min(ends), min(ratings) - _MAX_REACH)
    high = min(max(ends), max(ratings) + _MAX_REACH)
    margin = max((high - low) / 20, (_MIN_SPAN - (high - low)) / 2)
    return Axis(low - margin, high + margin)
