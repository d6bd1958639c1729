"""A command that is no match, on the run context: its own work, shared out among lanes."""

import os
from functools import partial

import pytest

from referee.bots.naming import resolve_bots
from referee.matches.context import RunContext
from referee.matches.executors import share_out
from referee.matches.settings import Settings
from referee.seats.listener import Listener
from referee.seats.table import Table
from tests.support import ROOT


def first_bids(shard, room):
    agent = room.seat(shard.bots["mason"], "coach")

    async def ask(number):
        game = shard.header.new_game(number)
        bid = await Table(game, {game.turn: agent}).play_move()
        return {"game": number, "bid": bid, "process": os.getpid()}

    return ask


def run_in_lanes(concurrency):
    settings = Settings(seed="1", no_clock=True, concurrency=concurrency)
    context = RunContext(resolve_bots(["mason"]), settings, Listener(), (("mason",) * 4,))
    results = []

    async def work():
        async with context.open_executor() as executor:

            async def job(games, concurrency):
                shard = context.shard(games, concurrency, work=first_bids)
                await executor.play(shard, context.listener(results.append), None)

            await share_out(executor, [partial(job, range(n, n + 10)) for n in (0, 10)])

    context.run(work)
    return {x["game"]: x["bid"] for x in results}, {x["process"] for x in results}


@pytest.mark.slow
def test_a_shards_own_work_gives_the_same_results_in_one_lane_and_in_two(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    (one, here), (two, children) = run_in_lanes(1), run_in_lanes(9)
    assert sorted(one) == list(range(20))
    assert one == two
    assert here == {os.getpid()}
    assert len(children - here) == 2
