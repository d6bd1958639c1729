"""Plays the trials that are named on its input, and answers each with a line of JSON."""

from __future__ import annotations

import json
import sys
from random import Random
from typing import TypeVar

from benchmarks.kills import commands, ladders
from benchmarks.kills.machine import Machine
from benchmarks.kills.moments import FORKS
from benchmarks.kills.trial import LossError, Trial
from referee.errors import RefereeError

T = TypeVar("T", bound=Trial)

SCENARIOS: dict[str, type[Trial]] = {
    "match": commands.Match,
    "hand-pairs": commands.HandPairs,
    "mixed": commands.Mixed,
    "tune": commands.Tune,
    "review": commands.Review,
    "upload": ladders.Upload,
    "rated": ladders.Rated,
    "final": ladders.Final,
    "ladder-review": ladders.Review,
    "backup": ladders.Backup,
    "restore": ladders.Restore,
}


class Worker:
    def __init__(self, seed: str) -> None:
        first = FORKS.Process(target=int)
        first.start()  # So that the process which forks the commands counts as the worker's own.
        first.join()
        self.machine, self._seed = Machine(), seed
        self._unbroken: dict[type[Trial], Trial] = {}

    def new(self, scenario: type[T]) -> T:
        return scenario(self.machine, self._seed, self.unbroken)

    def unbroken(self, scenario: type[Trial]) -> Trial:
        if scenario not in self._unbroken:
            trial = self.new(scenario)
            try:
                trial.play()
            except LossError as error:
                raise LossError("\n".join([f"unbroken: {error}", *trial.story])) from None
            self._unbroken[scenario] = trial
        return self._unbroken[scenario]

    def play(self, name: str, number: int) -> dict[str, object]:
        trial, loss = self.new(SCENARIOS[name]), ""
        try:
            trial.play(Random(f"{self._seed} {name} {number}"))
        except (LossError, RefereeError) as error:  # The product's readers refuse what is damaged.
            loss = str(error)
        return {
            "scenario": name,
            "number": number,
            "hit": trial.hit,
            "loss": loss,
            "story": "\n".join(trial.story),
            "cpu_seconds": self.machine.cpu_seconds(with_worker=True),
        }


if __name__ == "__main__":
    worker = Worker(sys.argv[1])
    for name, number in map(str.split, sys.stdin):
        print(json.dumps(worker.play(name, int(number))), flush=True)
