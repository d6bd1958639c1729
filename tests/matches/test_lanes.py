"""Matches that are spread over several referee processes."""

import asyncio
import signal
from collections import Counter
from pathlib import Path

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.game.schedule import Schedule
from referee.matches.shard import Planner
from referee.records.reader import GameNumbers
from referee.seats.slots import Slots
from tests.matches import live
from tests.support import games_of, match_inside, run_inside, wait_until, write_bot

TWO_LANES = (*live.ONE_HAND, "--no-clock", "--games", 24, "--concurrency", 9, "--seed", "lanes")


@given(
    matches=st.integers(1, 3),
    games=st.integers(1, 300),
    played=st.sets(st.integers(0, 899)),
    lanes=st.integers(1, 9),
    seconds=st.floats(0.1, 1000),
)
def test_shards_cover_each_missing_game_once(matches, games, played, lanes, seconds):
    schedule, numbers = Schedule((("a", "b") * 2,) * matches, games), GameNumbers()
    for game in played:
        numbers.add(game)
    planner, planned = Planner(schedule, numbers), []
    while run := planner.next_games(lanes):
        assert run[0] // games == run[-1] // games
        assert run[0] % games % 2 == 0
        planned += sorted(set(run) - set(numbers.within(run)))
        planner.finished(run, seconds)
    assert planned == [game for game in range(matches * games) if game not in played]


@pytest.mark.slow
@pytest.mark.inside("mason")
def test_two_lanes_keep_their_bots_and_play_the_same_games_as_one():
    bot = write_bot("x.py", top="print('started by', os.getppid())")
    args = (bot, "mason", *TWO_LANES, "--games", 400)
    spread = match_inside(*args)
    single = match_inside(*args, "--concurrency", 1, "--shared-process")
    assert spread["games"] == 400
    assert games_of(spread["record"]) == games_of(single["record"])
    starts = Path(spread["logs"]["x"]).read_text().splitlines()
    # Two referee processes, with four seats for this bot in each.
    assert list(Counter(line.split()[-1] for line in starts).values()) == [4, 4]


def test_the_longest_queue_thinks_first():
    async def serve():
        slots, served = Slots(1), []

        async def think(length):
            await slots.take(lambda: length)
            served.append(length)
            slots.give_back()

        await asyncio.gather(*map(think, (2, 90, 30)))
        return served

    assert asyncio.run(serve()) == [90, 30, 2]


def test_fewer_slots_hold_back_newcomers_until_there_is_room():
    async def serve():
        slots = Slots(2)
        await slots.take(lambda: 1)
        await slots.take(lambda: 1)
        slots.resize(1)
        third = asyncio.create_task(slots.take(lambda: 1))
        slots.give_back()
        is_held_back = not (await asyncio.wait([third], timeout=0.05))[0]
        slots.resize(2)
        await third
        return is_held_back

    assert asyncio.run(serve())


@pytest.mark.slow
def test_an_error_in_another_process_reaches_the_user():
    bot = write_bot("x.py", top="sys.exit('no model file')")
    assert "| no model file" in run_inside("match", bot, bot, *TWO_LANES, status=1).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.slow
def test_no_process_outlives_the_coordinator(number):
    bot = write_bot("x.py", "def bid(self, view): time.sleep(600)", top=live.SIGN_IN)
    with live.running(bot, "mason", *TWO_LANES) as process:
        wait_until(lambda: len(live.signed_in()) == 8)
        family = psutil.Process(process.pid).children(recursive=True)
        live.stop(process, number)
        wait_until(lambda: not any(live.is_alive(member.pid) for member in family))
