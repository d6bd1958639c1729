"""Steps a CPU-second of `VectorEnv` and of OpenSpiel, with observations and random actions."""

from __future__ import annotations

import time
from pathlib import Path
from random import Random

import numpy as np

from spades_sdk.learn import VectorEnv

_SECONDS = 2


def report(folder: Path) -> None:
    baseline = _open_spiel_rate()
    print(f"OpenSpiel: {baseline:,.0f} steps a CPU-second")
    for tables in (64, 1024, 4096):
        whole, alone = _vector_rates(tables)
        print(
            f"VectorEnv({tables}): {whole:,.0f} steps a CPU-second, {whole / baseline:.1f} times; "
            f"{alone:,.0f} without choosing the actions"
        )


def _open_spiel_rate() -> float:
    """A step is a bid or a card, with its observation as a list. Dealing is not timed."""
    import pyspiel

    spades, rng = pyspiel.load_game("spades"), Random(1)
    steps, spent = 0, 0.0
    while spent < _SECONDS:
        state = spades.new_initial_state()
        while state.is_chance_node():
            state.apply_action(rng.choice(state.legal_actions()))
        started = time.process_time()
        while not state.is_terminal():
            state.observation_tensor()
            state.apply_action(rng.choice(state.legal_actions()))
            steps += 1
        spent += time.process_time() - started
    return steps / spent


def _vector_rates(tables: int) -> tuple[float, float]:
    """With the time to choose the actions, and without it."""
    env, rng = VectorEnv(tables), np.random.default_rng(1)
    step = env.reset(1)
    steps, stepping, started = 0, 0.0, time.process_time()
    while (spent := time.process_time() - started) < _SECONDS:
        draws = rng.integers(2**16, size=step.masks.shape, dtype=np.uint16) | 1
        actions = (draws * step.masks).argmax(axis=1)
        chosen = time.process_time()
        step = env.step(actions)
        stepping += time.process_time() - chosen
        steps += tables
    return steps / spent, steps / stepping
