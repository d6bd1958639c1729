"""Whether the intervals and the SPRT of hand pairs keep their word, on real matches resampled.

Each change to mason plays a real match, which is resampled in two ways. Its whole games keep what
depends on the score, and their truth is their own mean. Its hands are dealt into new games, whose
truth is the win rate of far more whole games, so those test the model of winning chances too.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from benchmarks.changed_mason import RARE_CHANGES
from benchmarks.hand_pairs import Deals
from referee.records.header import SprtSettings
from referee.stats.estimate import best_estimate, update_sprt
from referee.stats.hand_pairs import HandPair, HandPairScorer, turned
from referee.stats.intervals import Z95, PointsPerHand, elo_of
from referee.stats.sprt import Sprt
from referee.stats.totals import MatchTotals, on_grid
from spades_sdk import Rules
from spades_sdk.deals import Dealer
from spades_sdk.scoring import Totals

PAIRS, DEALT_GAMES, TRUE_GAMES = 300, 10_000, 1_000_000
LENGTHS, RUNS, SPRT_RUNS = (20, 50, 150, 600), 1000, 100
_RULES = Rules()

Played = tuple[Sequence[HandPair], float]
"""A game with the changed bot as team 0, and its result."""


class Scored(NamedTuple):
    wins: float
    points: float
    hands: int
    differing: int
    result: float


class Found(NamedTuple):
    coverage: float
    points_coverage: float
    widest: float
    """The printed margin over the samples' own, given 30 differing hands and 7 untied games."""


def scored(games: Sequence[Played], rules: Rules = _RULES) -> list[Scored]:
    scorer = HandPairScorer(rules)
    return [
        Scored(*scorer.score(hands, 0), sum(h.real != h.second for h in hands), result)
        for hands, result in games
    ]


def _count(totals: MatchTotals, game: Scored) -> None:
    for score, share in on_grid(game.wins):
        totals.evidence[score] += share
    totals.differing_hands += game.differing
    totals.counts[round(2 * game.result)] += 1
    totals.points.add(game.points, game.hands)


def check_intervals(
    pool: Sequence[Scored], truth: float, length: int, runs: int, random: Generator
) -> Found:
    """Summarise runs of games drawn from the pool, whose true win rate is `truth`."""
    points = PointsPerHand()
    for game in pool:
        points.add(game.points, game.hands)
    covered = points_covered = 0
    widest = 0.0
    for picks in random.integers(len(pool), size=(runs, length)).tolist():
        totals = MatchTotals(_RULES, duplicate=False, hand_pairs=True)
        for pick in picks:
            _count(totals, pool[pick])
        estimate = best_estimate(totals)
        _, low, high = estimate.win_rate()
        _, fewest, most = totals.points.interval(totals.differing_hands)
        assert low is not None and high is not None and fewest is not None and most is not None
        covered += low <= truth <= high
        points_covered += fewest <= points.points / points.hands <= most
        wins = np.array([pool[pick].wins for pick in picks])
        if totals.differing_hands >= 30 and np.count_nonzero(wins) >= 7 and not estimate.overruled:
            own = Z95 * float(wins.std(ddof=1)) / math.sqrt(length)
            widest = max(widest, (high - low) / 2 / own)
    return Found(covered / runs, points_covered / runs, widest)


def sprt_errors(
    pool: Sequence[Scored], truth: float, gap: float, runs: int, random: Generator
) -> Iterator[float]:
    """The share of wrong verdicts with the truth at H0, and then at H1, `gap` Elo apart."""
    elo = elo_of(truth) or 0.0
    for right, elo0 in (("H0", elo), ("H1", elo - gap)):
        wrong = 0
        for _ in range(runs):
            sprt = Sprt(SprtSettings(elo0, elo0 + gap, 0.05, 0.05))
            totals = MatchTotals(_RULES, duplicate=False, hand_pairs=True)
            while sprt.verdict is None:
                _count(totals, pool[int(random.integers(len(pool)))])
                update_sprt(sprt, totals)
            wrong += sprt.verdict != right
        yield wrong / runs


def _real_match(change: str, dealer: Dealer) -> tuple[list[Played], NDArray[np.int64]]:
    """The games, and each hand's gains by table, points or bags, and team."""
    games: list[Played] = []
    gains = []
    for sequence in range(PAIRS):
        deals = Deals(dealer, sequence)
        for side in (0, 1):
            hands, result = deals.game(change, side)
            before = Totals()
            for number, (real, _, _) in enumerate(hands):
                tables = [deals.play(change, s, number, before)[1] for s in (side, 1 - side)]
                gains.append([turned(each) if side else each for each in tables])
                assert isinstance(real, Totals)
                before = real
            if side:
                hands = [HandPair(turned(a), turned(b), g and turned(g)) for a, b, g in hands]
            games.append((hands, result))
    # Either table might have been the real one.
    seen = np.array(gains)
    return games, np.concatenate([seen, seen[:, ::-1, :, ::-1]])


def _deal_games(
    gains: NDArray[np.int64], count: int, random: Generator, *, keep: bool
) -> tuple[list[list[HandPair]], NDArray[np.float64]]:
    """New games of those hands, if they are to be kept, and their results."""
    games: list[list[HandPair]] = [[] for _ in range(count * keep)]
    going, results, totals = np.arange(count), np.zeros(count), np.zeros((count, 1, 2, 2), int)
    for _ in range(_RULES.max_hands):
        hands = gains[random.integers(len(gains), size=len(going)), : 1 + keep]
        totals = totals[:, :1] + hands
        penalties, totals[:, :, 1] = np.divmod(totals[:, :, 1], _RULES.bag_limit)
        totals[:, :, 0] -= penalties * _RULES.bag_penalty
        if keep:
            rows = np.concatenate([totals, hands[:, :1]], axis=1).tolist()
            for game, row in zip(going.tolist(), rows, strict=True):
                real, second, gained = (Totals(tuple(a), tuple(b)) for a, b in row)
                games[game].append(HandPair(real, second, gained))
        ours, theirs = totals[:, 0, 0].T
        results[going] = (1 + np.sign(ours - theirs)) / 2
        goes_on = np.maximum(ours, theirs) < _RULES.target
        if _RULES.floor is not None:
            goes_on &= np.minimum(ours, theirs) > _RULES.floor
        goes_on |= ours == theirs
        going, totals = going[goes_on], totals[goes_on]
    return games, results


def report(_: Path, seed: int = 2) -> None:
    lengths = ", ".join(map(str, LENGTHS))
    print(
        f"| Change | Resampled | Hands that differ | True Elo | Estimate | Coverage at {lengths} "
        "games | Of points, least | Widest margin | SPRT's errors |"
    )
    for change in RARE_CHANGES:
        random = np.random.default_rng(seed)
        games, gains = _real_match(change, Dealer(f"intervals-{seed}"))
        real = scored(games)
        hands, results = _deal_games(gains, DEALT_GAMES, random, keep=True)
        dealt = scored(list(zip(hands, results.tolist(), strict=True)))
        for name, pool, truth in (
            ("games", real, 0.5 + np.mean([game.wins for game in real])),
            ("hands", dealt, _deal_games(gains, TRUE_GAMES, random, keep=False)[1].mean()),
        ):
            wins, _points, played, differing, _result = np.mean(pool, axis=0)
            found = [check_intervals(pool, float(truth), n, RUNS, random) for n in LENGTHS]
            errors = sprt_errors(pool, float(truth), 20, SPRT_RUNS, random)
            cells = (
                change,
                name,
                f"{differing / played:.1%}",
                f"{elo_of(float(truth)):+.1f}",
                f"{elo_of(0.5 + wins):+.1f}",
                ", ".join(f"{each.coverage:.1%}" for each in found),
                f"{min(each.points_coverage for each in found):.1%}",
                f"{max(each.widest for each in found):.2f}",
                ", ".join(f"{share:.1%}" for share in errors),
            )
            print(f"| {' | '.join(cells)} |", flush=True)
