"""A shard with a sandbox has one on a cluster's worker too."""

import asyncio
from pathlib import Path

import pytest

from referee.bots.naming import resolve_bots
from referee.matches.cluster import open_cluster
from referee.sandbox.limits import Limits, SandboxError
from tests.cluster.dask_cluster import Cluster
from tests.sandbox.drive import Listener, shard_of
from tests.support import write_bot


@pytest.mark.slow
def test_a_worker_builds_and_plays_sandboxed_or_refuses(tmp_path):
    Path("mine").mkdir()
    Path("mine/build.sh").write_text('echo "built on ${WORKER:-nothing known}" > made')
    Path("mine/bot.toml").write_text('name="mine"\nbuild="sh build.sh"\nrun="python bot.py"')
    top = """
        import numpy
        print(Path("made").read_text().strip(), os.getcwd(), numpy.ones(3) @ numpy.ones(3))
    """
    write_bot("mine/bot.py", top=top)
    bots, listener = resolve_bots(["mine", "random"]), Listener()

    async def play(address):
        async with open_cluster(address) as executor:
            await executor.play(shard_of(bots, Limits()), listener)
            with pytest.raises(SandboxError, match=r"on the worker .* untrusted bots cannot play"):
                await executor.play(shard_of(bots, Limits(extra_paths=("/missing",))), listener)

    with Cluster(tmp_path) as cluster:
        cluster.add_workers("a")
        asyncio.run(play(cluster.address))
    assert [game["faults"] for game in listener.games] == [[]]
    assert listener.log.count("built on nothing known /bot 3.0") == 2
