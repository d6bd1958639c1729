"""The keys of `--json`, typed. docs/statistics.md and docs/tournaments.md explain each."""

from __future__ import annotations

import html
import io
from dataclasses import asdict, dataclass
from typing import Any, Literal, Self

from pydantic import TypeAdapter
from rich.console import Console

from referee.reports.match import show_match
from referee.reports.tournament import show_tournament

Json = dict[str, Any]


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval. `None` stands for a number that does not exist."""

    value: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Team:
    name: str
    wins: int
    faults: dict[str, int]


@dataclass(frozen=True)
class SprtResult:
    llr: float
    verdict: Literal["H0", "H1"] | None
    lower: float
    upper: float
    elo0: float
    elo1: float
    alpha: float
    beta: float


@dataclass(frozen=True)
class HandPairs:
    """The real games' own result, and why it replaced the estimate if it did."""

    real_score: Estimate
    real_elo: Estimate
    overruled: Literal["large_gap", "contradicted"] | None
    second_table_faults: int


@dataclass(frozen=True)
class Against:
    """The third bot, and each team's games and win rate against it."""

    name: str
    games: list[int]
    scores: list[float | None]


@dataclass(frozen=True)
class RatedBot:
    rank: int
    name: str
    rating: Estimate
    connected: bool
    lead: Estimate | None
    games: int
    wins: int
    draws: int
    losses: int
    score: float | None
    faults: dict[str, int]
    opponents: dict[str, Json]
    scouting: Json
    ledger: list[Json]
    largest_gap: Json | None


@dataclass(frozen=True)
class Withdrawal:
    name: str
    reason: str


@dataclass(frozen=True, repr=False)
class _Result:
    """Shows as the command's own summary, in a terminal or a notebook."""

    record: str | None
    logs: dict[str, str]
    seed: str
    games: int
    draws: int
    hands: int
    decisions: int
    seconds: float
    warnings: list[str]

    @classmethod
    def from_dict(cls, summary: Json) -> Self:
        return TypeAdapter(cls).validate_python(summary)

    def to_dict(self) -> Json:
        """What `--json` prints."""
        return asdict(self)

    def __repr__(self) -> str:
        text = io.StringIO()
        console = Console(
            file=text, width=90, markup=False, emoji=False, color_system=None, force_jupyter=False
        )
        (show_match if isinstance(self, MatchResult) else show_tournament)(console, self.to_dict())
        return text.getvalue().rstrip()

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


@dataclass(frozen=True, repr=False)
class MatchResult(_Result):
    """Every estimate is from the first team's side."""

    records: list[str]
    games_left_out: int
    teams: list[Team]
    pair_counts: list[int] | None
    hand_pairs: HandPairs | None
    against: Against | None
    score: Estimate
    elo: Estimate
    points_per_hand: Estimate
    hands_in_points: int
    chance_better: float | None
    luck_removed: dict[str, float | None]
    verdict: Literal["better", "worse"] | None
    games_needed: int | None
    sprt: SprtResult | None
    scouting: list[Json]
    ledger: list[Json]
    largest_gap: Json | None
    conclusion: str


@dataclass(frozen=True, repr=False)
class TournamentResult(_Result):
    """`bots` are in the order of their ranks."""

    tournament: Literal["round_robin", "gauntlet"]
    scheduled_games: int
    bots: list[RatedBot]
    withdrawn: list[Withdrawal]
