"""Plays a shard in this process: starts its bots and keeps enough tables open to feed them."""

from __future__ import annotations

import asyncio
import gc
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping
from contextlib import AsyncExitStack
from functools import partial
from time import monotonic

from referee.game.schedule import Fixture
from referee.matches.shard import Shard, ShardListener
from referee.matches.table import Table
from referee.records.lines import GameLine
from referee.sandbox.launcher import SandboxLauncher
from referee.seats import messages
from referee.seats.agent import Agent
from referee.seats.clock import BotClock
from referee.seats.launch import Launcher, labelled
from referee.seats.link import Link
from spades_sdk.deals import Dealer
from spades_sdk.spelling import SEATS

MAX_ADAPTIVE_TABLES = 1024
_SPRT_LEAD_GAMES = 64
_ADAPT_SECONDS = 0.05
_LONG_WAIT_SECONDS = 3.0

Remotes = Mapping[str, Callable[[], Awaitable[Link]]]
"""How to reach the bots that run elsewhere, by name. Their specs have no command."""


async def play_shard(
    shard: Shard,
    listener: ShardListener,
    new_launcher: Callable[[float], Launcher] = Launcher,
    remotes: Remotes | None = None,
) -> None:
    """Play every game of the shard. However it ends, no bot process is left."""
    # Open games are many long-lived objects that make no cycles. Walking them often is waste.
    gc.set_threshold(50_000, 10, 10)
    if shard.sandbox:
        new_launcher = partial(SandboxLauncher, limits=shard.sandbox)
    async with AsyncExitStack() as stack:
        launcher = await stack.enter_async_context(new_launcher(shard.startup_time))
        clock = BotClock()
        stack.callback(clock.close)
        runner = _Runner(shard, listener, launcher, clock, remotes or {})
        for agent in runner.agents.values():
            stack.callback(agent.close)
        await runner.play()


class _Runner:
    def __init__(
        self,
        shard: Shard,
        listener: ShardListener,
        launcher: Launcher,
        clock: BotClock,
        remotes: Remotes,
    ) -> None:
        header = shard.header
        assert header.schedule
        self._shard = shard
        self._listener = listener
        self._dealer = Dealer(header.seed, header.deals)
        self._duplicate = header.schedule.duplicate
        self._fixtures = shard.fixtures()
        self._open_games: dict[int, None] = {}
        """In the order in which they began."""
        self._newest_game = shard.games.start
        self._fewest_tables = 2 * shard.concurrency
        self._wanted_tables = shard.tables or self._fewest_tables
        self._all_played = asyncio.Event()
        self.agents: dict[str, Agent] = {}
        slots = asyncio.Semaphore(shard.concurrency)
        for game in shard.games[:2]:
            fixture = header.schedule.fixture(game)
            for seat, name in enumerate(fixture.seats):
                spec, role = shard.bots[name], self._role(fixture, seat)
                output = labelled(role, partial(listener.bot_printed, name))
                connect = remotes.get(name) or partial(launcher.connect, spec, output, role)
                may_sit_at_breakpoint = spec.is_manual and name not in remotes
                control = None if may_sit_at_breakpoint else header.clock
                welcome = messages.welcome(header.rules, control, spec.options)
                agent = Agent(name, connect, welcome, control, clock, slots)
                self.agents.setdefault(role, agent)

    def _role(self, fixture: Fixture, seat: int) -> str:
        """Names the process for a seat. No process may see two hands of one deal."""
        if self._shard.header.shared_process or self._shard.bots[fixture.seats[seat]].is_manual:
            return fixture.seats[seat]
        if self._duplicate:
            return f"{SEATS[seat]}{1 + fixture.swapped}"
        first_seat = (seat - fixture.swapped) % 4
        return f"{SEATS[first_seat]}1 {SEATS[(first_seat + 1) % 4]}2"

    async def play(self) -> None:
        agents = self.agents.values()
        await run_together([agent.start() for agent in agents], asyncio.FIRST_EXCEPTION)
        self._fill_tables()
        work = [self._all_played.wait(), self._supervise(), *(agent.run() for agent in agents)]
        await run_together(work, asyncio.FIRST_COMPLETED)
        await asyncio.gather(*(agent.finish() for agent in agents))

    def _fill_tables(self) -> None:
        while self._has_room() and (fixture := next(self._fixtures, None)):
            self._open_games[fixture.game] = None
            self._newest_game = fixture.game
            agents = [self.agents[self._role(fixture, seat)] for seat in range(4)]
            Table(fixture, self._shard.header.rules, self._dealer, agents, self._end_table)
        if not self._open_games:
            self._all_played.set()

    def _has_room(self) -> bool:
        if self._shard.header.sprt and len(self._open_games) >= self._fewest_tables:
            # The test waits for the oldest game, and what was played past its verdict is waste.
            oldest = next(iter(self._open_games))
            if self._newest_game - oldest >= _SPRT_LEAD_GAMES + oldest // 2:
                return False
        return len(self._open_games) < self._wanted_tables

    def _end_table(self, line: GameLine) -> None:
        del self._open_games[line["game"]]
        self._listener.game_ended(line)
        self._fill_tables()

    async def _supervise(self) -> None:
        """Fit the number of tables to the bots' speed, and report long waits."""
        answered, since, rate = 0, monotonic(), 0.0
        awaited: list[str] = []
        while True:
            await asyncio.sleep(_ADAPT_SECONDS)
            total, now = sum(agent.answered for agent in self.agents.values()), monotonic()
            rate = (rate + (total - answered) / (now - since)) / 2
            answered, since = total, now
            if self._shard.tables is None:
                wanted = min(_tables_for(rate), MAX_ADAPTIVE_TABLES)
                self._wanted_tables = max(wanted, self._fewest_tables)
                self._fill_tables()
            slow = [
                agent.name if role == agent.name else f"{agent.name} [{role}]"
                for role, agent in self.agents.items()
                if agent.waiting_since and now - agent.waiting_since > _LONG_WAIT_SECONDS
            ]
            if slow != awaited:
                awaited = slow
                self._listener.waiting_for(slow)


def _tables_for(decisions_per_second: float) -> int:
    """Enough for large batches, yet few enough that a game takes 5 to 20 seconds.

    It grows more slowly than the rate, as fewer tables would in turn lower the rate.
    """
    return int(0.11 * decisions_per_second**0.8)


async def run_together(work: Iterable[Coroutine[object, None, object]], until: str) -> None:
    """Like a task group, but it raises the first error as it is and can stop at the first end."""
    tasks = [asyncio.create_task(job) for job in work]
    try:
        await asyncio.wait(tasks, return_when=until)
    finally:
        for task in tasks:
            task.cancel()
        results = await asyncio.gather(*tasks, return_exceptions=True)
    for result in results:
        if isinstance(result, Exception):
            raise result
