"""The command, on a clock that counts work, so that a busy machine changes no tuning."""

import os

from referee.analysis.tune import run, search, trials
from referee.cli import main
from tests.seating import seated_inside

now = 0.0
play = trials.TrialRunner._play


async def play_and_count(self, shard, ended):
    global now
    now += 20 + len(shard.games) * (1 if shard.starts else 10)
    await play(self, shard, ended)


trials.TrialRunner._play = play_and_count
run.monotonic = search.monotonic = lambda: now
with seated_inside(os.environ.get("INSIDE", "").split()):
    main()
