"""Decisions per second: the real match, a unary baseline, and no transport at all."""

from __future__ import annotations

import time
from pathlib import Path
from random import Random

import pyspiel

from benchmarks import unary
from benchmarks.running import referee

_GAMES = 2000
_SECONDS = 5.0
_DECISIONS_PER_HAND = 56


def report(folder: Path) -> None:
    baseline = unary.decisions_per_second(_SECONDS)
    run = referee(folder, "match", "random", "random", "--games", _GAMES, "--seed", 1, "--json")
    rates = {
        "One unary call per decision": baseline,
        "referee match random random": run.summary["decisions"] / run.seconds,
        "OpenSpiel in process": _open_spiel_decisions_per_second(),
    }
    print(f"{'':30}{'decisions/s':>12}{'hands/s':>10}{'ratio':>8}")
    for name, rate in rates.items():
        print(f"{name:30}{rate:12,.0f}{rate / _DECISIONS_PER_HAND:10,.0f}{rate / baseline:8.1f}")


def _open_spiel_decisions_per_second() -> float:
    """Random hands driven from Python. Dealing takes time but counts as no decision."""
    spades, rng, decisions = pyspiel.load_game("spades"), Random(1), 0
    started = time.perf_counter()
    while (elapsed := time.perf_counter() - started) < _SECONDS:
        state = spades.new_initial_state()
        for card in rng.sample(range(52), 52):
            state.apply_action(card)
        while not state.is_terminal():
            state.apply_action(rng.choice(state.legal_actions()))
            decisions += 1
    return decisions / elapsed
