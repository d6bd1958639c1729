"""A build that passed its check, and fails when a match needs it."""

import asyncio
import zipfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from referee.ladder.engine.machines import Machines
from referee.ladder.engine.playing import MatchRunner
from referee.ladder.engine.results import store
from referee.ladder.engine.scheduler import Scheduler
from referee.ladder.entries import intake
from referee.ladder.ranking.fixtures import queue_match
from referee.ladder.store.tables import Match, MatchKind, Owner, Version, VersionState
from referee.seats.sizing import Lanes
from tests.cluster.dask_cluster import Cluster
from tests.ladder.engine_rows import MASON, change, read
from tests.ladder.support import quick_ladder


@pytest.mark.parametrize("on_cluster", [False, True])
@pytest.mark.slow
def test_its_bot_is_benched_with_the_reason_and_the_final_goes_on(on_cluster, tmp_path_factory):
    ladder = quick_ladder("ladder")
    with zipfile.ZipFile("mine.zip", "w") as upload:
        upload.writestr("bot.toml", 'name = "mine"\nrun = "python bot.py"\nbuild = "sh make"')
        upload.writestr("make", "echo no compiler; exit 3")
        upload.writestr("bot.py", "")
    with ladder.db.write() as session:
        session.add(owner := Owner(name="amber", name_key="amber", token_hash="x"))
    version = intake.accept_upload(ladder, owner, Path("mine.zip"), "mine.zip", None).id
    change(ladder, Version, version, state=VersionState.ACTIVE)
    with ladder.db.write() as session:
        pair = session.get_one(Version, version), session.get_one(Version, MASON)
        queue_match(session, *pair, MatchKind.FINAL, 2)
    match = Scheduler(ladder, plays_uploads=True).start_next(Lanes.of_cluster(1))

    async def play(address):
        machines = Machines(ladder, None, address, cores=1)
        try:
            if address:
                await machines.open()
            return await MatchRunner(ladder, machines, gate=None).play(match, lambda _: None)
        finally:
            await machines.close()

    with ExitStack() as stack:
        address = None
        if on_cluster:
            cluster = stack.enter_context(Cluster(tmp_path_factory.mktemp("cluster")))
            cluster.add_workers("a")
            address = cluster.address
        store(ladder, match, asyncio.run(play(address)))
    benched = read(ladder, Version, version)
    assert (benched.state, read(ladder, Match, match.id).state) == ("benched", "void")
    assert "could not be built" in benched.reason and "no compiler" in benched.reason
    assert ("on the worker" in benched.reason) == on_cluster
