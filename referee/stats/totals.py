"""Sums over the samples of two teams: duplicate pairs, or games where there are no pairs."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from referee.records.lines import GameLine, moves_made, totals_after
from referee.stats.hand_pairs import HandPair, HandPairScorer
from referee.stats.intervals import PointsPerHand, mean_and_variance
from referee.stats.ledger import GamePoints, Ledger
from referee.stats.scouting import Scouting, SeatFigures, seat_figures
from spades_sdk import Rules
from spades_sdk.scoring import lead_in_worth

_FEWEST_PAIRS_FOR_LUCK = 10
# Evidence is counted on a grid, so that memory stays flat. It has 2**3 steps between one power of
# two and the next, down to 2**-12, so that rounding adds next to nothing to small swings' variance.
_GRID_BITS, _SMALLEST_POWER = 3, -12


class Digest(NamedTuple):
    """What the statistics need of a game. Teams are 0 (North and South) and 1."""

    winner: int | None
    leads: tuple[float, ...]
    """North and South's lead in worth after each finished hand."""
    decisions: int
    faults: tuple[tuple[int, str, str], ...]
    """Each with its team, its kind and its bot."""
    seats: list[SeatFigures]
    sources: GamePoints = GamePoints()
    hand_pairs: tuple[HandPair, ...] = ()
    second_sources: GamePoints = GamePoints()
    second_faults: int = 0
    """How many hands a fault cut short at the second table."""
    outsider: int | None = None
    """The team of the third bot, in a match that has one."""
    is_void: bool = False
    """Whether a given partner forfeited on these deals. That says nothing of either team."""

    @classmethod
    def of(cls, line: GameLine, rules: Rules) -> Digest:
        hands = line["hands"]
        return cls(
            None if line["winner"] is None else int(line["winner"] == "EW"),
            tuple(lead_in_worth(rules, totals_after(h)) for h in hands if "score" in h),
            line["decisions"] if "decisions" in line else sum(map(moves_made, hands)),
            tuple(
                (int(fault["seat"] in "EW"), fault["kind"], line["seats"][fault["seat"]])
                for fault in line["faults"]
            ),
            seat_figures(line, rules),
            GamePoints.of(line, rules),
        )


Sample = Sequence[tuple[Digest, bool]]
"""Its games, each with whether the first team sat East and West.

A third bot stands in for whichever of the two teams is absent, so its wins count for that team.
"""


class MatchTotals:
    """A match's wins, points, faults and scouting. Teams are 0 (the first) and 1."""

    def __init__(
        self,
        rules: Rules,
        duplicate: bool,
        *,
        hand_pairs: bool = False,
        against: str | None = None,
        partner: str | None = None,
        given_deals: bool = False,
    ) -> None:
        self.given_deals = given_deals
        self.duplicate, self.against, self.partner = duplicate, against, partner
        self.sample_size = 1 if hand_pairs else 4 if against else 2 if duplicate else 1
        self.scorer = HandPairScorer(rules, same_opponent=bool(against)) if hand_pairs else None
        self.evidence: defaultdict[float, float] = defaultdict(float)
        """Games by the first team's score in hand pairs."""
        self.differing_hands = self.second_faults = 0
        self.results_against = [[0, 0, 0], [0, 0, 0]]
        """Each team's games against the third bot: lost, drawn and won."""
        self.games = self.draws = self.hands = self.decisions = 0
        self.wins = [0, 0]
        self.faults: list[Counter[str]] = [Counter(), Counter()]
        self.forfeiters: list[Counter[str]] = [Counter(), Counter()]
        """The same faults, by bot."""
        self.void_games = 0
        self.counts = [0] * (2 * self.sample_size + 1)
        """Samples by the first team's score."""
        self.points = PointsPerHand()
        self.hands_in_points = 0
        """Those that `points` covers: in a pair, the hands that both tables finished."""
        self.final_lead = 0.0
        """The first team's lead in worth at the end of each game, summed."""
        self.scouting = Scouting(rules)
        self.ledger = Ledger()
        self._points_by_game = PointsPerHand()

    @property
    def par(self) -> float | None:
        """The two teams' win rate against the third bot, kept clear of 0 and 1."""
        if not self.against:
            return None
        return (sum(self.wins) + self.draws / 2 + 0.5) / (self.games + 1)

    def add(self, sample: Sample) -> None:
        for game, _ in sample:
            self.scouting.add_seats(game.seats)
        if any(game.is_void for game, _ in sample):
            self.void_games += len(sample)
            return
        shared_hands = min(len(game.leads) for game, _ in sample)
        half_wins, points = 0, 0.0
        for game, swapped in sample:
            self.games += 1
            self.hands += len(game.leads)
            self.decisions += game.decisions
            if game.outsider is not None:
                result = 1 if game.winner is None else 2 * (game.winner != game.outsider)
                self.results_against[(1 - game.outsider) ^ swapped][result] += 1
            if game.winner is None:
                self.draws += 1
                half_wins += 1
            else:
                self.wins[game.winner ^ swapped] += game.winner != game.outsider
                half_wins += 2 * (game.winner == swapped)
            for team, kind, bot in game.faults:
                if team != game.outsider:
                    self.faults[team ^ swapped][kind] += 1
                    self.forfeiters[team ^ swapped][bot] += 1
            if game.leads:
                self.final_lead += game.leads[-1] * (-1 if swapped else 1)
            if shared_hands:
                # The hands' changes add up to the lead after the last of them.
                lead = game.leads[shared_hands - 1] * (-1 if swapped else 1)
                self._points_by_game.add(lead, shared_hands)
                points += lead
        self.ledger.add(points for seated in sample for points in _own_points(*seated))
        self.counts[half_wins] += 1
        points /= len(sample)
        if self.scorer:
            points, shared_hands = self._add_hand_pairs(self.scorer, *sample[0])
        self.hands_in_points += shared_hands * len(sample)
        # Against a third bot, the mean over both teams' games is half of the gap between them.
        self.points.add(points * (2 if self.against else 1), shared_hands)

    def _add_hand_pairs(
        self, scorer: HandPairScorer, game: Digest, swapped: bool
    ) -> tuple[float, int]:
        """Count the game's evidence, and give the first team's points and the hands they cover."""
        side = int(swapped) if game.outsider is None else 1 - game.outsider
        sign = 1 if side == swapped else -1
        wins, points, hands = scorer.score(game.hand_pairs, side)
        for score, share in on_grid(sign * wins):
            self.evidence[score] += share
        self.differing_hands += sum(pair.real != pair.second for pair in game.hand_pairs)
        self.second_faults += game.second_faults
        return sign * points, hands

    def luck_removed(self) -> tuple[float | None, float | None]:
        """The share of the variance in wins, and in points, that unpaired games would add."""
        if self.sample_size != 2 or sum(self.counts) < _FEWEST_PAIRS_FOR_LUCK:
            return None, None
        _, by_pair = mean_and_variance(self.counts)
        _, by_game = mean_and_variance([self.wins[1], self.draws, self.wins[0]])
        return (
            _share_removed(2 * by_pair, by_game),
            _share_removed(4 * self.points.scatter, self._points_by_game.scatter),
        )


def on_grid(wins: float) -> tuple[tuple[float, float], ...]:
    """The two scores nearest to a game's evidence, and the shares of it that keep its mean."""
    size = 2.0 ** (max(_SMALLEST_POWER, math.frexp(wins)[1] - 1) - _GRID_BITS)
    step, share = divmod(wins / size, 1)
    return (0.5 + step * size, 1 - share), (0.5 + (step + 1) * size, share)


def _own_points(game: Digest, side: int) -> Iterator[GamePoints]:
    """The first team's points at each table where it sat. A third bot keeps its seats at both."""
    if game.outsider != side:
        yield game.sources.seen_by(side)
    if game.outsider in (None, side):
        yield game.second_sources.seen_by(1 - side)


def _share_removed(paired: float, unpaired: float) -> float | None:
    return max(0.0, 1 - paired / unpaired) if unpaired > 1e-9 else None
