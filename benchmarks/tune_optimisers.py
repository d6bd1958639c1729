"""The tuner's model beside Optuna's TPE and SPSA, on a simulated bot with equally many trials.

Then how often the model moves each option, of which the last has no effect.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np

from referee.analysis.tune.model import Array, Model, Round
from referee.bots.ranges import Range

SEEDS, ROUNDS, ROUND = 12, 10, 7
MOVE_SEEDS = range(1000, 1200)
NOISE = 35.0
"""The standard error of a trial, in Elo."""
_KEYS = "abcde"
_STEEPNESS = np.array([2000, 800, 400, 150, 0])


class _Bot:
    """A hill with straight flanks, two options that interact, and one without effect."""

    def __init__(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self._top = self.random.uniform(0.25, 0.75, 5)
        self.start = (self._top + self.random.choice([-0.3, 0.3], 5)).clip(0, 1)

    def loss(self, point: Array) -> float:
        off = point - self._top
        off[0] += 0.3 * off[3]
        return float(_STEEPNESS @ (np.sqrt(off**2 + 0.3**2) - 0.3) * 0.6)

    def trial(self, point: Array) -> float:
        return self.loss(self.start) - self.loss(point) + self.random.normal(0, NOISE)


def _own(bot: _Bot, count: int = ROUNDS) -> Array:
    ranges, rounds = dict.fromkeys(_KEYS, Range(0.0, 1.0)), list[Round]()
    start = dict(zip(_KEYS, bot.start, strict=True))
    for _ in range(count):
        options = Model(ranges, start, rounds).propose(ROUND, bot.random)
        gains = [bot.trial(np.array([*each.values()])) for each in options]
        rounds.append(Round(options, gains, (NOISE**2 * np.eye(len(gains))).tolist()))
    return np.array([*Model(ranges, start, rounds).conclude()[0].values()])


def _tpe(bot: _Bot) -> Array:
    """The mean of its ten best trials, which is less noisy than its best."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(seed=int(bot.random.integers(2**31)))
    study = optuna.create_study(direction="maximize", sampler=sampler)
    study.optimize(
        lambda trial: bot.trial(np.array([trial.suggest_float(key, 0, 1) for key in _KEYS])),
        n_trials=ROUNDS * ROUND,
    )
    best = sorted(study.trials, key=lambda trial: trial.values[0])[-10:]
    return np.asarray(np.mean([[*trial.params.values()] for trial in best], axis=0))


def _spsa(bot: _Bot) -> Array:
    point = bot.start
    for step in range(ROUNDS * ROUND // 2):
        move = bot.random.choice([-0.15, 0.15], 5)
        rise = bot.trial((point + move).clip(0, 1)) - bot.trial((point - move).clip(0, 1))
        point = (point + 0.01 / (step + 4) ** 0.6 * rise * move).clip(0, 1)
    return np.asarray(point)


def report(_: Path) -> None:
    print("| Optimiser | Median Elo short of the best | Within 20 |")
    for name, optimise in (("referee tune", _own), ("Optuna TPE", _tpe), ("SPSA", _spsa)):
        losses = np.array([bot.loss(optimise(bot)) for bot in map(_Bot, range(SEEDS))])
        print(f"| {name} | {np.median(losses):.0f} | {sum(losses < 20)} of {SEEDS} |", flush=True)
    print("\n| Trials | Tunings that moved each option, steepest first |")
    for count in (3, ROUNDS):
        moved = np.mean([_own(bot, count) != bot.start for bot in map(_Bot, MOVE_SEEDS)], axis=0)
        print(f"| {count * ROUND} | {', '.join(f'{each:.1%}' for each in moved)} |", flush=True)
