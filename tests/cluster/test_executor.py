"""The executor as a long-running server uses it."""

import asyncio
import hashlib
import random
from pathlib import Path

import pytest

from referee.bots.naming import resolve_bots
from referee.matches.cluster import open_cluster
from referee.matches.cluster.bundles import CHUNK_BYTES
from referee.matches.shard import Shard
from referee.records.reader import RecordReader
from tests.matches.live import QUICK
from tests.support import run_inside, write_bot

pytestmark = pytest.mark.slow

# It crashes if another bot is thinking on its worker, or if its large file came damaged.
TOP = """
import fcntl, hashlib
assert hashlib.sha256(Path(sys.argv[1]).read_bytes()).hexdigest() == sys.argv[2]
"""
BODY = """
def bid(self, view):
    with open(Path(sys.argv[3], os.environ["WORKER"]), "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        time.sleep(0.02)
    print("played on", os.environ["WORKER"])
    return 3
"""


class Listener:
    def __init__(self):
        self.games, self.log = [], b""

    def game_ended(self, line):
        assert not line["faults"]
        self.games.append(line["game"])

    def bot_printed(self, bot, data):
        self.log += data

    def waiting_for(self, bots):
        pass


def test_new_bots_and_new_workers_are_used_and_no_thread_is_shared(empty_cluster, tmp_path):
    cluster = empty_cluster
    cluster.add_workers("a")
    run_inside("match", "mine=random", "random", *QUICK, "--games", 16, "--out", "m.jsonl")
    with RecordReader(Path("m.jsonl")) as reader:
        header = reader.header
    weights = random.Random(0).randbytes(CHUNK_BYTES + 1)
    Path("weights").write_bytes(weights)
    command = f"{write_bot('bot.py', BODY, TOP)} weights {hashlib.sha256(weights).hexdigest()}"
    bots = {bot.name: bot for bot in resolve_bots([f"mine={command} {tmp_path}", "random"])}
    shard = Shard(header=header, bots=bots, games=range(16), startup_time=60, concurrency=4)
    listeners = Listener(), Listener()

    async def serve():
        async with (
            open_cluster(cluster.address) as one,
            open_cluster(cluster.address) as other,
        ):
            await asyncio.to_thread(cluster.add_workers, "b")
            while any(len(each._connection.takers) < 2 for each in (one, other)):
                await asyncio.sleep(0.05)
            await asyncio.gather(one.play(shard, listeners[0]), other.play(shard, listeners[1]))

    asyncio.run(serve())
    for listener in listeners:
        assert sorted(listener.games) == list(range(16))
        assert b"played on a" in listener.log
        assert b"played on b" in listener.log
