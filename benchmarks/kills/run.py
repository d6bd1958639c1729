"""Shares trials out among workers, and adds up what they hit and what they found."""

from __future__ import annotations

import itertools
import json
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.kills.machine import VICTIMS, confined

SEED, KILLS, WORKERS = "1", 1000, 2
TURNS = {
    "match": 8,
    "hand-pairs": 8,
    "mixed": 4,
    "tune": 3,
    "review": 5,
    "upload": 8,
    "rated": 6,
    "final": 3,
    "ladder-review": 1,
    "backup": 5,
    "restore": 3,
}
"""How many trials of each scenario a round has. The costly ones have fewer."""


def report(
    folder: Path,
    seed: str = SEED,
    kills: int = KILLS,
    workers: int = WORKERS,
    only: Sequence[str] | None = None,
    trial: int | None = None,
) -> None:
    rounds = range(max(TURNS.values()))
    names = [name for turn in rounds for name in only or TURNS if turn < TURNS[name]]
    numbers = itertools.count() if trial is None else [trial]
    trials = zip(itertools.cycle(names), numbers)
    results: list[dict[str, Any]] = []

    def work(worker: int) -> float:
        wanted = itertools.takewhile(lambda _: sum(len(x["hit"]) for x in results) < kills, trials)
        seconds = 0.0
        for result in play(folder / str(worker), seed, wanted):
            results.append(result)
            seconds = result["cpu_seconds"]
            print(_describe(result, seed), flush=True)
        return seconds

    with ThreadPoolExecutor(workers) as threads:
        seconds = sum(threads.map(work, range(workers)))
    _print_table(results)
    failed = sum(bool(result["loss"]) for result in results)
    print(f"seed {seed}: {failed} of {len(results)} trials failed; {seconds / 60:.1f} CPU-minutes")
    if failed:
        sys.exit(1)


def play(folder: Path, seed: str, trials: Iterator[tuple[str, int]]) -> Iterator[dict[str, Any]]:
    """One worker's results, for trials that are each a scenario and a number."""
    command = confined(folder, sys.executable, "-m", "benchmarks.kills.worker", seed)
    pipe, root = subprocess.PIPE, Path(__file__).parents[2]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=root, text=True) as worker:
        assert worker.stdin and worker.stdout
        try:
            for name, number in trials:
                print(name, number, file=worker.stdin, flush=True)
                if not (line := worker.stdout.readline()):
                    sys.exit(f"the worker ended in {name} {number}")
                yield json.loads(line)
        finally:
            worker.kill()


def _describe(result: dict[str, Any], seed: str) -> str:
    name, number = result["scenario"], result["number"]
    line = f"{name} {number}: {', '.join(result['hit']) or 'the work ended first'}"
    if not result["loss"]:
        return line
    again = f"python -m benchmarks.kills --seed {seed} --only {name} --trial {number}"
    return f"{line}\nFAILED: {result['loss']}\n{result['story']}\nTo run it alone: {again}\n"


def _print_table(results: list[dict[str, Any]]) -> None:
    hits: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for result in results:
        for row in (result["scenario"], "all"):
            hits[row].update([*result["hit"], *["all"] * len(result["hit"])])
    columns = (*VICTIMS, "all")
    print(f"\n{'':14}", *(f"{column:>8}" for column in columns))
    for row in filter(hits.__contains__, (*TURNS, "all")):
        print(f"{row:14}", *(f"{hits[row][column]:8}" for column in columns))
