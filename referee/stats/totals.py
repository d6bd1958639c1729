"""Sums over the samples of two teams: duplicate pairs, or games where there are no pairs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from referee.records.lines import GameLine
from referee.stats.intervals import PointsPerHand, mean_and_variance
from referee.stats.ledger import GamePoints, Ledger
from referee.stats.scouting import Scouting, SeatFigures, seat_figures
from spades_sdk import Rules

_FEWEST_PAIRS_FOR_LUCK = 10


class Digest(NamedTuple):
    """What the statistics need of a game. Teams are 0 (North and South) and 1."""

    winner: int | None
    leads: tuple[float, ...]
    """North and South's lead in worth after each finished hand."""
    decisions: int
    faults: tuple[tuple[int, str], ...]
    seats: list[SeatFigures]
    sources: GamePoints = GamePoints()

    @classmethod
    def of(cls, line: GameLine, rules: Rules) -> Digest:
        bag = rules.bag_penalty / rules.bag_limit
        hands = line["hands"]
        return cls(
            None if line["winner"] is None else int(line["winner"] == "EW"),
            tuple(
                h["score"]["NS"] - h["score"]["EW"] - bag * (h["bags"]["NS"] - h["bags"]["EW"])
                for h in hands
                if "score" in h
            ),
            line["decisions"]
            if "decisions" in line
            else sum(len(hand["bids"]) + len(hand["plays"].split()) for hand in hands),
            tuple((int(fault["seat"] in "EW"), fault["kind"]) for fault in line["faults"]),
            seat_figures(line, rules),
            GamePoints.of(line, rules),
        )


Sample = Sequence[tuple[Digest, bool]]
"""Its games, each with whether the first team sat East and West."""


class MatchTotals:
    """A match's wins, points, faults and scouting. Teams are 0 (the first) and 1."""

    def __init__(self, rules: Rules, duplicate: bool) -> None:
        self.duplicate = duplicate
        self.games = self.draws = self.hands = self.decisions = 0
        self.wins = [0, 0]
        self.faults: list[Counter[str]] = [Counter(), Counter()]
        self.counts = [0] * (5 if duplicate else 3)
        """Samples by the first team's score."""
        self.points = PointsPerHand()
        self.hands_in_points = 0
        """Those that `points` covers: in a pair, the hands that both tables finished."""
        self.final_lead = 0.0
        """The first team's lead in worth at the end of each game, summed."""
        self.scouting = Scouting(rules)
        self.ledger = Ledger()
        self._points_by_game = PointsPerHand()

    def add(self, sample: Sample) -> None:
        shared_hands = min(len(game.leads) for game, _ in sample)
        half_wins, points = 0, 0.0
        for game, swapped in sample:
            self.games += 1
            self.hands += len(game.leads)
            self.decisions += game.decisions
            if game.winner is None:
                self.draws += 1
                half_wins += 1
            else:
                self.wins[game.winner ^ swapped] += 1
                half_wins += 2 * (game.winner == swapped)
            for team, kind in game.faults:
                self.faults[team ^ swapped][kind] += 1
            self.scouting.add_seats(game.seats)
            self.hands_in_points += shared_hands
            if game.leads:
                self.final_lead += game.leads[-1] * (-1 if swapped else 1)
            if shared_hands:
                # The hands' changes add up to the lead after the last of them.
                lead = game.leads[shared_hands - 1] * (-1 if swapped else 1)
                self._points_by_game.add(lead, shared_hands)
                points += lead
        self.ledger.add(game.sources.seen_by(swapped) for game, swapped in sample)
        self.counts[half_wins] += 1
        self.points.add(points / len(sample), shared_hands)

    def luck_removed(self) -> tuple[float | None, float | None]:
        """The share of the variance in wins, and in points, that unpaired games would add."""
        if not self.duplicate or sum(self.counts) < _FEWEST_PAIRS_FOR_LUCK:
            return None, None
        _, by_pair = mean_and_variance(self.counts)
        _, by_game = mean_and_variance([self.wins[1], self.draws, self.wins[0]])
        return (
            _share_removed(2 * by_pair, by_game),
            _share_removed(4 * self.points.scatter, self._points_by_game.scatter),
        )


def _share_removed(paired: float, unpaired: float) -> float | None:
    return max(0.0, 1 - paired / unpaired) if unpaired > 1e-9 else None
