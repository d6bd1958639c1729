"""What a coach made of each decision. The report, the habits and the viewer all start from this."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from referee.seats.estimates import Estimate, Spelt

DECLINED = "no_blind_nil"
"""The choice to see one's cards, which a record does not spell."""


class Judgement(NamedTuple):
    """One decision at a game's real table. A forced one has no judgement.

    A blind nil offer has one only if the seat or the coach took it. If the seat declined, that
    judgement's `choice` is `DECLINED`, and its bid's follows under the same `decision`.
    """

    hand: int
    decision: int
    seat: int
    choice: Spelt
    best: Spelt
    values: Mapping[Spelt, Estimate]
    """Each choice's, for the seat's team."""
    loss: float
    """In points. It is measured on other guesses than those that chose `best`, so it is fair on
    average, and a single one may be below 0."""
    chance_lost: float
    is_mistake: bool
    """Whether the loss is large and sure enough to show by itself."""
    losses: Mapping[Spelt, float] = {}
    """What each choice would have lost."""


@dataclass(frozen=True)
class Judged:
    """A record's reviewed games, by number."""

    coach: str
    games: Mapping[int, Sequence[Judgement]]
