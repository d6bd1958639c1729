"""The keys of `--json`, typed. docs/reference/statistics.md has the methods behind them.

A match and a tournament both have:

    record, logs     The record's path, and each bot's log by name (none from `referee stats`).
    seed             The key of the deals; null if pooled records have different ones.
    games, draws     Those that were counted.
    hands            Finished hands.
    decisions        Those that a bot answered.
    seconds          The time spent playing; 0 if it was not recorded.
    warnings         Sentences on what bears on the result, such as repeated deals.

These describe a team or a bot:

    faults           Forfeited games, by kind of fault.
    scouting         `name`, `hands`, `set_rate`, `bid_error`, `bid_bias` (tricks taken less bid),
                     `bags_per_hand` (the team's, with a failed nil's if the rules count them),
                     `nil` and `blind_nil` (`tried`, `made`), `opposing_nils` (`faced`, `broken`),
                     `think_seconds` (`median`, `p99`, `longest`, and `cpu`, a mean) and `faults`.
    ledger           For the team and then its opponents: `name`, and the points per hand from
                     `contracts_made`, `contracts_set`, `bags`, `nil` and `blind_nil`. A match's
                     team of two bots also has `bots`: each one's `name`, `nil` and `blind_nil`.
    largest_gap      The ledger's `source` (null if all are level), its `value` for the team,
                     `is_clear` and `sentence`; null without a finished hand.
"""

from __future__ import annotations

import html
import io
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Literal, Self

from pydantic import TypeAdapter
from rich.console import Console

from referee.reports.diff import show_diff
from referee.reports.match import show_match
from referee.reports.tournament import show_tournament
from referee.reports.tune import show_tuning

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
    """`llr` is the log likelihood ratio, which gives a verdict at `lower` or `upper`."""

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
    differing_hands: int
    overruled: Literal["large_gap", "contradicted"] | None
    second_table_faults: int


@dataclass(frozen=True)
class Against:
    """The third bot, and each team's games and win rate against it.

    A team's `wins` are then those over this bot.
    """

    name: str
    games: list[int]
    scores: list[float | None]


@dataclass(frozen=True)
class Partner:
    """The given partner, and the games on deals where it forfeited, which count for nothing."""

    name: str
    games_left_out: int


@dataclass(frozen=True)
class RatedBot:
    """A bot's place in a tournament.

    rank        From 1. Equal ratings go by name.
    rating      Its Elo. The field's mean is 0.
    connected   False while no games tie it to the main group; it then ranks after them.
    lead        Its Elo over the next bot; null if no games connect it to one.
    score       From 0 to 1; null without games.
    opponents   `games`, `wins`, `draws`, `losses` and `score` again, by opponent's name.
    """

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
class Partnership:
    """A team of a mixed tournament. A bot beside itself is named twice.

    gain     Its Elo less the mean of its members' ratings; null if the games cannot tell.
    verdict  Null unless luck, among so many teams, and other teams' gains cannot explain the gain.
    """

    bots: list[str]
    gain: Estimate | None
    verdict: Literal["better", "worse"] | None
    games: int
    wins: int
    draws: int
    losses: int
    score: float | None


@dataclass(frozen=True)
class Withdrawal:
    name: str
    reason: str


@dataclass(frozen=True, repr=False)
class Result:
    """Shows as the command's own summary, in a terminal or a notebook."""

    _show: ClassVar[Callable[[Console, Json], None]]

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
        type(self)._show(console, self.to_dict())
        return text.getvalue().rstrip()

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


@dataclass(frozen=True, repr=False)
class _Result(Result):
    record: str | None
    logs: dict[str, str]
    seed: str
    games: int
    draws: int
    hands: int
    decisions: int
    seconds: float
    warnings: list[str]


@dataclass(frozen=True, repr=False)
class MatchResult(_Result):
    """Every estimate is from the first team's side.

    records          The paths of all pooled records; `record` is the first.
    games_left_out   Games that are in the records but were not counted.
    pair_counts      Pairs that scored 0, 1/4, 1/2, 3/4 and 1; null with `--no-duplicate`,
                     `--hand-pairs` or `--against`.
    hand_pairs       Null without that flag, as are `against`, `partner` and `sprt`.
    score            The win rate, from 0 to 1. With `against`, the one that `elo` stands for.
    hands_in_points  How many of `hands` are in `points_per_hand`.
    chance_better    That the true win rate is over a half, from 0 to 1.
    luck_removed     For `wins` and `points`, from 0 to 1; it needs 10 pairs.
    verdict          By the interval of `score`. With an SPRT, use `sprt.verdict` instead.
    games_needed     Roughly how many more would give a verdict at this rate: 0 if there is one,
                     null if the teams are level.
    conclusion       The closing sentence, for people. Its wording may change.
    """

    _show = show_match

    records: list[str]
    games_left_out: int
    teams: list[Team]
    pair_counts: list[int] | None
    hand_pairs: HandPairs | None
    against: Against | None
    partner: Partner | None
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
    """`bots` are in the order of their ranks.

    Neither they nor `scheduled_games` include the bots that were `withdrawn`.
    `partnerships`, the greatest gain first, is empty unless the tournament is mixed.
    """

    _show = show_tournament

    tournament: Literal["round_robin", "gauntlet", "mixed"]
    partner: Partner | None
    scheduled_games: int
    bots: list[RatedBot]
    partnerships: list[Partnership]
    withdrawn: list[Withdrawal]


@dataclass(frozen=True)
class Swings:
    """A sum over a diff's differences, in points for the new bot."""

    differences: int
    better: int
    worse: int
    points: float
    points_per_hand: Estimate
    verdict: Literal["better", "worse"] | None


@dataclass(frozen=True, repr=False)
class DiffResult(Result):
    """Where two bots differ. `logs` is a folder.

    replayed_hands   Hands that did not repeat, as `changed_answers` counts the new bot's answers.
    differences      All of them. A fault in a branch left the `unscored` ones without a swing.
    kinds            The scored ones summed by kind of choice, as `situations` does by situation.
    old_plays_on     For each kind but `nil`: `points_per_hand` and `mixed`.
    top              Rows of `game`, `hand`, `decision`, `seat`, `kind`, `situation`, `swing`,
                     `position`, `old` and `new`. The last two hold `choice`, `note`, `points`,
                     `tricks` and an ask `command`, which is null without a record, or for a class.
    faults           Rows of `bot`, `kind`, `count` and `stage`: a recorded `game`, the new bot at
                     a `position`, or a `branch` that the old one finishes.
    first_faults     Up to three for each stage, with `detail`, `trace` and, outside branches,
                     `command`.
    takeover         `unscored`, `faults` and `first_faults` of the hands that the new bot finishes.
    """

    _show = show_diff

    record: str | None
    logs: str | None
    old: str
    new: str
    against: str
    partner: str | None
    seed: str
    games: int
    hands: int
    positions: int
    seconds: float
    replayed_hands: int
    changed_answers: int
    differences: int
    unscored: int
    kinds: dict[str, Swings]
    situations: dict[str, Swings]
    total: Swings
    old_plays_on: dict[str, Json]
    top: list[Json]
    faults: list[Json]
    first_faults: list[Json]
    takeover: Json
    warnings: list[str]
    conclusion: str


@dataclass(frozen=True, repr=False)
class TuneResult(Result):
    """Use the `options` that were found only if they `gained` on those at the `start`.

    mattered   Options with a value in their range that is clearly worse than the best, clearest
               first.
    elo        The gain in the test's `games`; all 0 if the start was best.
    too_few    What there were too few of for a result.
    failures   Trials that faulted or did not start, each with `options` and `reason`.
    record     The tuning's file, which holds no games.
    written    Whether `bot.toml` was changed.
    """

    _show = show_tuning

    bot: str
    start: dict[str, int | float]
    options: dict[str, int | float]
    mattered: list[str]
    elo: Estimate
    gained: bool
    games: int
    too_few: Literal["trials", "games"] | None
    against: list[str]
    partner: str | None
    trials: int
    failures: list[Json]
    seconds: float
    seed: str
    record: str | None
    warnings: list[str]
    written: bool
