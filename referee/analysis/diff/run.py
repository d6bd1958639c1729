"""Runs a diff: starts the bots, keeps enough pairs open to feed them, and counts them in order."""

from __future__ import annotations

import asyncio
import gc
from collections import Counter, deque
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial
from time import monotonic
from typing import NamedTuple, Protocol

from referee.analysis.diff.compare import Comparison
from referee.analysis.diff.differences import DiffTally, Findings, Stage
from referee.bots.spec import BotSpec
from referee.errors import RefereeError
from referee.matches.coordinator import log_folder
from referee.matches.forfeits import Forfeit, Streaks
from referee.matches.runner import run_together
from referee.matches.signals import run_until_signalled
from referee.matches.table import Table
from referee.processes.logs import LogFolder
from referee.records.header import Header
from referee.records.lines import GameLine
from referee.records.writer import RecordWriter
from referee.seats import messages
from referee.seats.agent import Agent
from referee.seats.clock import BotClock
from referee.seats.faults import FaultKind
from referee.seats.launch import Launcher, labelled, quote_log
from spades_sdk.deals import Dealer
from spades_sdk.spelling import SEATS

MAX_TIMEOUTS = 5
_BROKEN_AFTER_FAULTS = 50
_MOST_OPEN_PAIRS = 32
# One pair is open for each so many decisions a second: large batches, yet pairs keep finishing.
_RATE_PER_PAIR = 100
_TICK_SECONDS = 0.05
_LONG_WAIT_SECONDS = 3.0


class Bots(NamedTuple):
    old: BotSpec
    new: BotSpec
    against: BotSpec


class DiffObserver(Protocol):
    """Shows a diff to a person while it runs."""

    def advanced(self, games: int) -> None: ...
    def waiting_for(self, bots: list[str]) -> None: ...
    def faulted(self, stage: Stage, fault: Forfeit) -> None: ...


@dataclass(frozen=True)
class _Seating:
    """The processes for one game of every pair. Each sees the cards of one seat only."""

    players: list[Agent]
    challengers: dict[int, Agent]


class Diff:
    """The header's schedule is a duplicate match of the old bot, first, and its opponent."""

    def __init__(self, header: Header, bots: Bots, concurrency: int, tally: DiffTally) -> None:
        assert header.schedule
        self.header, self.bots, self.tally = header, bots, tally
        self.seconds = 0.0
        self._schedule = header.schedule
        self._concurrency = concurrency
        self._dealer = Dealer(header.seed, header.deals)
        self._agents: dict[str, Agent] = {}
        self._open: deque[asyncio.Task[list[tuple[GameLine, Findings]]]] = deque()
        self._streaks = Streaks()
        self._timeouts: Counter[str] = Counter()
        self._faults_by_new = 0
        self._failure: RefereeError | None = None

    @property
    def decisions(self) -> int:
        """Answers so far from all the bots, also in games that are still open."""
        return sum(agent.answered for agent in self._agents.values())

    def run(self, writer: RecordWriter, observer: DiffObserver) -> None:
        """However it ends, the record and the tally hold the same games, and no bot is left."""
        self._writer, self._observer = writer, observer
        self.logs = LogFolder(log_folder(writer.path), [bot.name for bot in self.bots])
        self._started = monotonic()
        # Open positions are many objects that make no cycles. Walking them often is waste.
        gc.set_threshold(50_000, 10, 10)
        try:
            run_until_signalled(self._play)
        finally:
            self.seconds = monotonic() - self._started
            self.logs.close()

    async def _play(self) -> None:
        async with AsyncExitStack() as stack:
            launcher = await stack.enter_async_context(Launcher(self.header.startup_time))
            clock = BotClock()
            stack.callback(clock.close)
            self._seatings = self._seat_bots(launcher, clock)
            agents = self._agents.values()
            for agent in agents:
                stack.callback(agent.close)
            await run_together([agent.start() for agent in agents], asyncio.FIRST_EXCEPTION)
            work = [self._supervise(), *(agent.run() for agent in agents)]
            await run_together(work, asyncio.FIRST_COMPLETED)
            await asyncio.gather(*(agent.finish() for agent in agents))

    def _seat_bots(self, launcher: Launcher, clock: BotClock) -> list[_Seating]:
        slots = asyncio.Semaphore(self._concurrency)
        rules, control = self.header.rules, self.header.clock
        specs = {bot.name: bot for bot in self.bots}

        def new_agent(spec: BotSpec, seat: int, game: int) -> Agent:
            role = f"{SEATS[seat]}{game + 1}"
            output = labelled(role, partial(self.logs.write, spec.name))
            connect = partial(launcher.connect, spec, output, role)
            welcome = messages.welcome(rules, control, spec.options)
            agent = Agent(spec.name, connect, welcome, control, clock, slots)
            self._agents[f"{spec.name} [{role}]"] = agent
            return agent

        seatings = []
        for game in (0, 1):
            names = self._schedule.fixture(game).seats
            old_seats = [seat for seat, name in enumerate(names) if name == self.bots.old.name]
            players = [new_agent(specs[name], seat, game) for seat, name in enumerate(names)]
            challengers = {seat: new_agent(self.bots.new, seat, game) for seat in old_seats}
            seatings.append(_Seating(players, challengers))
        return seatings

    async def _supervise(self) -> None:
        pairs, opened = self._schedule.games // 2, 0
        answered, since, rate = 0, monotonic(), 0.0
        awaited: list[str] = []
        try:
            while opened < pairs or self._open:
                wanted = min(self._concurrency + int(rate / _RATE_PER_PAIR), _MOST_OPEN_PAIRS)
                while opened < pairs and len(self._open) < wanted:
                    self._open.append(asyncio.create_task(self._compare_pair(opened)))
                    opened += 1
                await asyncio.sleep(_TICK_SECONDS)
                if self._failure:
                    raise self._failure
                # In order: short games finish first, and would bias an interrupted run.
                while self._open and self._open[0].done():
                    self._count(self._open.popleft().result())
                total, now = self.decisions, monotonic()
                rate = (rate + (total - answered) / (now - since)) / 2
                answered, since = total, now
                self._observer.advanced(self.tally.games)
                if (slow := self._slow_agents(now)) != awaited:
                    awaited = slow
                    self._observer.waiting_for(slow)
        finally:
            for task in self._open:
                task.cancel()
            await asyncio.gather(*self._open, return_exceptions=True)

    def _slow_agents(self, now: float) -> list[str]:
        return [
            label
            for label, agent in self._agents.items()
            if agent.waiting_since and now - agent.waiting_since > _LONG_WAIT_SECONDS
        ]

    def _count(self, pair: list[tuple[GameLine, Findings]]) -> None:
        for line, _ in pair:
            line["elapsed"] = round(monotonic() - self._started, 3)
            self._writer.append(line)
        self.tally.add_pair([findings for _, findings in pair])

    async def _compare_pair(self, pair: int) -> list[tuple[GameLine, Findings]]:
        return await asyncio.gather(*map(self._compare_game, (2 * pair, 2 * pair + 1)))

    async def _compare_game(self, game: int) -> tuple[GameLine, Findings]:
        fixture, rules = self._schedule.fixture(game), self.header.rules
        seating = self._seatings[fixture.swapped]
        ended: asyncio.Queue[GameLine] = asyncio.Queue()
        Table(fixture, rules, self._dealer, seating.players, ended.put_nowait)
        line = await ended.get()
        seeds = partial(self._dealer.bot_seeds, fixture.sequence)
        comparison = Comparison(
            line, rules, seeds, seating.players, seating.challengers, self._judge
        )
        return line, await comparison.run()

    def _judge(self, stage: Stage, fault: Forfeit) -> None:
        if self._failure:
            return
        if verdict := self._reason_to_stop(stage, fault):
            log = "" if fault.trace else quote_log(self.logs.tail(fault.bot))
            self._failure = RefereeError(f"{verdict}. The last was: {fault}{log}")
        else:
            self._observer.faulted(stage, fault)

    def _reason_to_stop(self, stage: Stage, fault: Forfeit) -> str | None:
        self._timeouts[fault.bot] += fault.kind == FaultKind.TIMEOUT
        if self._timeouts[fault.bot] >= MAX_TIMEOUTS:
            return (
                f"{fault.bot} ran out of time {MAX_TIMEOUTS} times; "
                "if it is only slow, raise --move-time"
            )
        if stage is Stage.GAME:
            return self._streaks.add(fault)
        if stage is Stage.POSITION:
            self._faults_by_new += 1
            answered = sum(a.answered for a in self._agents.values() if a.name == fault.bot)
            if self._faults_by_new >= max(_BROKEN_AFTER_FAULTS, answered / 2):
                return f"{fault.bot} is broken: it failed at {self._faults_by_new:,} positions"
        return None
