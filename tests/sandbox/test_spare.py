"""Bots that think only on a CPU that nobody has claimed."""

import asyncio
import os
import secrets
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

import psutil
import pytest

from referee.bots.naming import resolve_bots
from referee.sandbox import limits, spare
from referee.sandbox.building import build_copy
from referee.sandbox.limits import Limits, claim_cpu, claimed_cpus
from referee.sandbox.probing import probe
from referee.seats.clock import TimeControl
from referee.seats.faults import FaultError
from referee.seats.listener import Listener
from referee.seats.room import Room
from referee.seats.table import Table
from spades_sdk import Game, Rules
from tests.support import write_bot

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("sandbox")]

# It thinks until the test leaves it a word.
PONDERER = """
def bid(self, view):
    while not (word := Path(__file__).with_name("word")).exists():
        time.sleep(0.01)
    if word.read_text() == f"exit {STARTED}":
        os._exit(1)
    return 3
"""


@pytest.fixture(autouse=True)
def own_claims(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if any(each.essential and not each.works for each in probe(Limits())):
        pytest.skip("no sandbox works here")
    monkeypatch.setattr(limits, "_CLAIM", f"spades-test/{secrets.token_hex(8)}")


@asynccontextmanager
async def seated():
    """A room, a table with one process in every seat, and that process's agent."""
    write_bot("bot.py", PONDERER, top='STARTED = Path(__file__).with_name("word").exists()')
    (source,) = resolve_bots(["bot.py"], ())
    spec = await build_copy(source, Path("built"), Limits(), print)
    launcher = spare.SpareLauncher(120, Limits())
    async with (
        asyncio.timeout(120),
        Room(launcher, Rules(), TimeControl(60, 0), Listener()) as room,
    ):
        agent = room.seat(spec, "N1")
        await agent.start()
        yield room, Table(Game(Rules(), seed="1"), dict.fromkeys(range(4), agent)), agent


async def until(condition):
    while not condition():
        await asyncio.sleep(0.02)


async def process_of(agent):
    return psutil.Process((await agent.start()).process.pid).children(recursive=True)[-1]


def is_stopped(process):
    return process.status() == psutil.STATUS_STOPPED


def test_a_thinking_bot_gives_way_to_claims_off_its_clock_and_goes_on_elsewhere():
    cpus = os.sched_getaffinity(0)

    async def check(room, table, agent):
        bot = await process_of(agent)
        step = asyncio.create_task(table.play_move())
        await until(lambda: agent.waiting_since and not is_stopped(bot))
        assert not claimed_cpus()
        assert bot.cpu_affinity() == [min(cpus)]
        with ExitStack() as others:
            with claim_cpu() as freed:
                for _ in range(len(cpus) - 1):
                    others.enter_context(claim_cpu())
                await until(lambda: is_stopped(bot))
                reading = room.clock.now()
                Path("built/word").touch()
                await asyncio.sleep(0.3)
                assert (room.clock.now(), is_stopped(bot), step.done()) == (reading, True, False)
            await step
            assert bot.cpu_affinity() == [freed]

    async def run():
        async with seated() as (room, table, agent):
            await room.run(check(room, table, agent))

    asyncio.run(run())


def test_a_waiting_bot_is_woken_now_and_then(monkeypatch):
    monkeypatch.setattr(spare, "_SLEEP_SECONDS", 0)

    async def run():
        async with seated() as (*_, agent):
            bot = await process_of(agent)
            for wanted in (True, False, True):
                await until(lambda: is_stopped(bot) == wanted)  # noqa: B023
            assert agent.starts == 1

    asyncio.run(run())


def test_a_bot_that_hangs_up_after_a_long_stop_is_started_again_but_only_once(monkeypatch):
    monkeypatch.setattr(spare, "_LONGEST_SLEEP_SECONDS", float("inf"))

    async def run():
        async with seated() as (room, table, agent):
            link = await agent.start()
            with monkeypatch.context() as patch:
                patch.setattr(spare, "_LONGEST_SLEEP_SECONDS", 0)
                async with link.turn():
                    Path("built/word").write_text("exit False")
            await room.run(table.play_move())
            assert agent.starts == 2
            Path("built/word").write_text("exit True")
            with pytest.raises(FaultError, match="exited with status 1"):
                await room.run(table.play_move())

    asyncio.run(run())
