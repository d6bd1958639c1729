"""Runs in a machine of the benchmark's: a few trials, and losses planted in what they left."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from random import Random

from benchmarks.kills.trial import LossError
from benchmarks.kills.worker import SCENARIOS, Worker
from referee.errors import RefereeError

# These begin with a kill or a full disk, and go on with more.
FIRST_TRIALS = {"hand-pairs": 1, "rated": 1, "backup": 7}


def rewrite(record, change):
    record.write_text("".join(change(record.read_text().splitlines(keepends=True))))


def change_game(trial):
    """The record is sound, but an unbroken run plays something else."""
    for game in trial.unbroken.games.values():
        game["hands"].reverse()


def execute(trial, statement):
    with closing(sqlite3.connect(trial.root / "ladder.db")) as database, database:
        database.execute(statement)


def leave_process(trial):
    trial.seconds_to_end = 0.1
    subprocess.run(["setsid", "--fork", "sleep", "600"], check=True)


PLANTS = {
    "hand-pairs": {
        "dropped game": lambda trial: rewrite(trial.record, lambda lines: lines[:-1]),
        "doubled game": lambda trial: rewrite(trial.record, lambda lines: lines + lines[-1:]),
        "temporary file": lambda trial: (trial.machine.disk / "tmp/x").touch(),
        "draft": lambda trial: (trial.home / ".m.jsonl.new").touch(),
        "process": leave_process,
        "other game": change_game,
    },
    "rated": {
        "lost upload": lambda trial: execute(trial, "DELETE FROM versions WHERE id = 4"),
        "lost source": lambda trial: shutil.rmtree(trial.root / "versions/4"),
        "doubled match": lambda trial: execute(
            trial, "UPDATE pairings SET scored_2 = scored_2 + 2"
        ),
        "lost match": lambda trial: execute(trial, "UPDATE matches SET state = 'queued'"),
    },
    "backup": {"lost record": lambda trial: shutil.rmtree(trial.restored / "matches")},
}


def noticed(trial, plant):
    disk, saved = trial.machine.disk, trial.machine.folder / "saved"
    shutil.copytree(disk, saved)
    try:
        plant(trial)
        trial.check()
    except (LossError, RefereeError) as error:
        return str(error)
    finally:
        trial.machine.clear()
        shutil.copytree(saved, disk, dirs_exist_ok=True)
        shutil.rmtree(saved)
    return ""


def broken(worker, name):
    """The first trial in which something was hit: the work may end before its moment comes."""
    for number in range(FIRST_TRIALS[name], 20):
        trial = worker.new(SCENARIOS[name])
        try:
            trial.play(Random(f"ci {name} {number}"))
        except Exception:
            print(*trial.story, sep="\n")
            raise
        if trial.hit:
            return trial
    raise AssertionError(f"nothing was hit in {name}")


def start_on_full_disk(worker):
    """What the server says, with room for nothing, and for no more than SQLite needs to open."""
    trial, errors = worker.new(SCENARIOS["rated"]), []
    for pages in (0, 8):
        trial.start_afresh()
        trial.prepare()
        trial.go_on = lambda _: True
        with worker.machine.full(pages):
            errors.append(trial.run(trial.words())[0].stderr)
    return errors


if __name__ == "__main__":
    worker, found = Worker("1"), {}
    for name, plants in PLANTS.items():
        trial = broken(worker, name)
        found |= {what: noticed(trial, plant) for what, plant in plants.items()}
        print(name, trial.hit, file=sys.stderr)
    print(json.dumps(found | {"start": start_on_full_disk(worker)}))
