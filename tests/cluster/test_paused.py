"""Workers that Dask has paused, as it does near their memory limit."""

import asyncio
from pathlib import Path

import pytest

from referee.bots.naming import resolve_bots
from referee.matches.cluster import ClusterError, connection, open_cluster
from referee.matches.shard import Shard
from referee.records.reader import RecordReader
from tests.cluster.test_executor import Listener
from tests.matches.live import HANG_GUARD, QUICK
from tests.support import run_inside

pytestmark = pytest.mark.slow


def test_games_leave_a_paused_worker_and_a_paused_cluster_is_named(empty_cluster, monkeypatch):
    empty_cluster.add_workers("a", "b")
    run_inside("match", "mine=random", "random", *QUICK, "--games", 2, "--out", "m.jsonl")
    with RecordReader(Path("m.jsonl")) as reader:
        header = reader.header
    bots = {bot.name: bot for bot in resolve_bots(["mine=random", "random"])}
    shard = Shard(header=header, bots=bots, games=range(2), startup_time=60, concurrency=1)
    listener = Listener()

    async def play():
        async with asyncio.timeout(HANG_GUARD), open_cluster(empty_cluster.address) as cluster:
            link = cluster._connection
            first, second = sorted(link.threads)
            ship = cluster._ship

            async def pause_once_chosen(bundle, worker):
                if worker == first:
                    await pause(link, first)
                await ship(bundle, worker)

            monkeypatch.setattr(cluster, "_ship", pause_once_chosen)
            await cluster.play(shard, listener)
            assert (link.paused, sorted(listener.games)) == ({first}, [0, 1])
            await pause(link, second)
            monkeypatch.setattr(connection, "_REPLACEMENT_SECONDS", 0)
            with pytest.raises(ClusterError, match=f"is paused, such as {first}.*--memory-limit"):
                await cluster.play(shard, listener)

    asyncio.run(play())


async def pause(link, worker):
    def fill_memory(dask_worker):
        """Dask's own check then pauses the worker."""
        used = int(0.9 * dask_worker.memory_manager.memory_limit)
        dask_worker.monitor.get_process_memory = lambda: used

    await link.call(worker, fill_memory)
    while worker not in link.paused:
        await asyncio.sleep(0.05)
