"""Runs a diff: seats the bots, keeps enough pairs open to feed them, and counts them in order."""

from __future__ import annotations

import asyncio
from collections import Counter, deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from referee.analysis.diff.compare import Comparison
from referee.analysis.diff.differences import STAGE_WORDS, DiffTally, Findings, Stage
from referee.bots.doubts import say_doubts
from referee.bots.naming import BotLike, resolve_bots
from referee.bots.ready import ready_bots
from referee.bots.spec import BotSpec
from referee.errors import InputError, RefereeError
from referee.matches.forfeits import Forfeit, Streaks
from referee.matches.plan import new_header
from referee.matches.recording import Observer, Recording
from referee.matches.scheduled_game import ScheduledGame
from referee.matches.settings import Settings
from referee.processes.loop import run_blocking
from referee.processes.machine import usable_cores
from referee.records.lines import GameLine
from referee.seats.agent import Agent
from referee.seats.faults import FaultKind
from referee.seats.launch import Launcher, quote_log
from referee.seats.room import Room
from referee.text import count_of
from spades_sdk.spelling import SEATS

DEFAULT_GAMES = 40
MAX_TIMEOUTS = 5
_BROKEN_AFTER_FAULTS = 50
_MOST_OPEN_PAIRS = 32
# One pair is open for each so many decisions a second: large batches, yet pairs keep finishing.
_RATE_PER_PAIR = 100
_TICK_SECONDS = 0.05


class Bots(NamedTuple):
    old: BotSpec
    new: BotSpec
    against: BotSpec


class _Seating(NamedTuple):
    """The processes for one game of every pair. Each sees the cards of one seat only."""

    players: list[Agent]
    challengers: dict[int, Agent]


class Diff:
    """Making one checks the input and opens the record. Then `play` it, once.

    The record is of a duplicate match between the old bot, first, and its opponent.
    """

    def __init__(
        self, bots: Sequence[BotLike], top: int, settings: Settings, observer: Observer
    ) -> None:
        self.bots = old, _, against = Bots(*resolve_bots(bots, settings.options))
        if any(bot.is_manual for bot in self.bots):
            raise InputError("diff starts its bots itself; to debug one decision, use referee ask")
        say_doubts(self.bots, observer.say)
        self._rebuild = settings.rebuild
        games = settings.games or (None if settings.deals else DEFAULT_GAMES)
        settings = replace(settings, games=games, time_bank=0)
        lineup = (old.name, against.name) * 2
        self.header = new_header(settings, [old, against], (lineup,), observer.say)
        assert self.header.schedule
        self.tally = DiffTally(top)
        self.seconds = 0.0
        self._schedule, self._observer = self.header.schedule, observer
        self._concurrency = settings.concurrency or usable_cores()
        self._streaks = Streaks()
        self._timeouts: Counter[str] = Counter()
        self._faulty: set[str] = set()
        self._faults_by_new = 0
        self._failure: RefereeError | None = None
        self.recording = Recording.begin(settings, self.header, f"diff-{old.name}", False)

    def play(self) -> None:
        """However it ends, the record and the tally hold the same games, and no bot is left."""
        with self.recording:
            try:
                run_blocking(self._play())
            finally:
                self.seconds = self.recording.seconds

    def bot_printed(self, bot: str, data: bytes) -> None:
        self.recording.logs.write(bot, data)

    def waiting_for(self, bots: list[str]) -> None:
        self._observer.waiting_for(bots)

    async def _play(self) -> None:
        header, observer = self.header, self._observer
        launcher = Launcher(header.startup_time)
        room = self._room = Room(launcher, header.rules, header.clock, self, self._concurrency)
        async with ready_bots(self.bots, observer.say, rebuild=self._rebuild) as bots, room:
            self.recording.start(bots)
            self._seatings = [self._seat_bots(bots, game) for game in (0, 1)]
            games = self._schedule.games
            with observer.playing("diff", 0, games, lambda: count_of(room.answered, "decision")):
                await room.run(self._compare_pairs())
                await room.dismiss()

    def _seat_bots(self, bots: Mapping[str, BotSpec], game: int) -> _Seating:
        seating = _Seating([], {})
        for seat, name in enumerate(self._schedule.fixture(game).seats):
            role = f"{SEATS[seat]}{game + 1}"
            seating.players.append(self._room.seat(bots[name], role))
            if name == self.bots.old.name:
                seating.challengers[seat] = self._room.seat(bots[self.bots.new.name], role)
        return seating

    async def _compare_pairs(self) -> None:
        pairs, opened = self._schedule.games // 2, 0
        open_pairs: deque[asyncio.Task[list[tuple[GameLine, Findings]]]] = deque()
        try:
            while opened < pairs or open_pairs:
                wanted = self._concurrency + int(self._room.rate / _RATE_PER_PAIR)
                while opened < pairs and len(open_pairs) < min(wanted, _MOST_OPEN_PAIRS):
                    open_pairs.append(asyncio.create_task(self._compare_pair(opened)))
                    opened += 1
                await asyncio.sleep(_TICK_SECONDS)
                if self._failure:
                    raise self._failure
                # In order: short games finish first, and would bias an interrupted run.
                while open_pairs and open_pairs[0].done():
                    pair = open_pairs.popleft().result()
                    for line, _ in pair:
                        self.recording.append(line)
                    self.tally.add_pair([findings for _, findings in pair])
                self._observer.advanced(self.tally.games)
        finally:
            for task in open_pairs:
                task.cancel()
            await asyncio.gather(*open_pairs, return_exceptions=True)

    async def _compare_pair(self, pair: int) -> list[tuple[GameLine, Findings]]:
        return await asyncio.gather(*map(self._compare_game, (2 * pair, 2 * pair + 1)))

    async def _compare_game(self, number: int) -> tuple[GameLine, Findings]:
        fixture = self._schedule.fixture(number)
        seating = self._seatings[fixture.swapped]
        game = ScheduledGame(self.header, fixture, seating.players)
        await game.play()
        line = game.line()
        return line, await Comparison(line, self.header, *seating, self._judge).run()

    def _judge(self, stage: Stage, fault: Forfeit) -> None:
        if self._failure:
            return
        if verdict := self._reason_to_stop(stage, fault):
            log = "" if fault.trace else quote_log(self.recording.logs.tail(fault.bot))
            self._failure = RefereeError(f"{verdict}. The last was: {fault}{log}")
        elif fault.bot not in self._faulty:
            # Each bot's first fault, with its trace. The summary counts the rest.
            self._faulty.add(fault.bot)
            self._observer.say(f"A fault {STAGE_WORDS[stage]}: {fault}")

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
            answered = sum(a.answered for a in self._room.agents.values() if a.name == fault.bot)
            if self._faults_by_new >= max(_BROKEN_AFTER_FAULTS, answered / 2):
                return f"{fault.bot} is broken: it failed at {self._faults_by_new:,} positions"
        return None
