"""Runs a diff: seats the bots, compares each game, and counts the pairs in order."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypedDict

from referee.analysis.diff.compare import Comparison
from referee.analysis.diff.differences import STAGE_WORDS, DiffTally, Findings, Stage
from referee.bots.naming import BotLike, resolve_bots
from referee.bots.spec import SpecKind
from referee.errors import InputError, RefereeError
from referee.game.schedule import lineup_against
from referee.matches.context import RunContext
from referee.matches.forfeits import Forfeit, Streaks
from referee.matches.roles import roles_at
from referee.matches.runner import play_shard
from referee.matches.scheduled_game import ScheduledGame
from referee.matches.settings import Settings
from referee.matches.shard import GameWork, Shard
from referee.processes.loop import run_together
from referee.records.lines import GameLine
from referee.seats import sizing
from referee.seats.agent import Agent
from referee.seats.faults import FaultKind
from referee.seats.launch import quote_log
from referee.seats.listener import Listener
from referee.seats.room import Room
from referee.text import count_of

DEFAULT_GAMES = 40
DEFAULT_MOVE_TIME = 10.0
MAX_TOP = 10_000
MAX_TIMEOUTS = 5
_BROKEN_AFTER_FAULTS = 50
_TICK_SECONDS = 0.05


class _Compared(TypedDict):
    game: int
    line: GameLine
    findings: Findings


class _Seating(NamedTuple):
    """The processes for one game of the seating's cycle. Each sees one hand of a deal only."""

    players: list[Agent]
    challengers: dict[int, Agent]


class Diff(RunContext):
    """Making one checks the input and opens the record. Then `play` it, once.

    The record is of a duplicate match between the old bot, first, and its opponent.
    """

    def __init__(
        self, bots: Sequence[BotLike], top: int, settings: Settings, display: Listener
    ) -> None:
        if isinstance(top, bool) or not isinstance(top, int) or not 0 <= top <= MAX_TOP:
            raise InputError(f"--top must be a whole number from 0 to {MAX_TOP:,}")
        self.typed = (*bots, *([] if settings.partner is None else [settings.partner]))
        """The old bot, the new one, the opponent and any partner, as they were given."""
        specs = old, _, against, *beside = resolve_bots(self.typed, settings.options)
        if any(bot.kind is SpecKind.MANUAL for bot in specs):
            raise InputError("diff starts its bots itself; to debug one decision, use referee ask")
        games = settings.games or (None if settings.deals else DEFAULT_GAMES)
        move_time = settings.move_time or DEFAULT_MOVE_TIME
        settings = replace(settings, games=games, move_time=move_time, time_bank=0)
        lineup = lineup_against(old.name, against.name, beside[0].name if beside else None)
        super().__init__(specs, settings, display, (lineup,))
        assert self.header.schedule
        self.tally, self.seconds = DiffTally(top), 0.0
        self._schedule = self.header.schedule
        self._agents: Collection[Agent] = ()
        self._early: dict[int, _Compared] = {}
        self._streaks = Streaks()
        self._timeouts: Counter[str] = Counter()
        self._faulty: set[str] = set()
        self._faults_by_new = 0
        self._failure: RefereeError | None = None
        self.open_record(f"diff-{old.name}")

    def play(self) -> None:
        """However it ends, the record and the tally hold the same games, and no bot is left."""
        try:
            self.run(self._play)
        finally:
            self.seconds = self.recording.seconds

    async def _play(self) -> None:
        games = range(self._schedule.games)
        shard = self.shard(games, self.concurrency, work=self._work, tables=sizing.DIFF_TABLES)
        with self.display.playing("diff", 0, len(games), self._standing):
            playing = play_shard(shard, self.listener(self._count))
            await run_together([playing, self._watch()], asyncio.FIRST_COMPLETED)

    def _standing(self) -> str:
        return count_of(sum(agent.answered for agent in self._agents), "decision")

    async def _watch(self) -> None:
        while not self._failure:
            await asyncio.sleep(_TICK_SECONDS)
            self.display.advanced(self.tally.games)
        raise self._failure

    def _work(self, _shard: Shard, room: Room) -> GameWork:
        self._agents = room.agents.values()
        cycle = range(self._schedule.games_per_cycle)
        return partial(self._compare, [self._seat_bots(room, game) for game in cycle])

    def _seat_bots(self, room: Room, game: int) -> _Seating:
        (old, new, *_), seating = self.ready.values(), _Seating([], {})
        (table,) = roles_at(self._schedule.fixture(game), self.header)
        for seat, (name, role) in enumerate(table):
            seating.players.append(room.seat(self.ready[name], role))
            if name == old.name:
                seating.challengers[seat] = room.seat(new, role)
        return seating

    async def _compare(self, seatings: Sequence[_Seating], number: int) -> _Compared:
        seating = seatings[number % len(seatings)]
        game = ScheduledGame(self.header, self._schedule.fixture(number), seating.players)
        await game.play()
        line = game.line()
        findings = await Comparison(line, self.header, *seating, self._judge).run()
        return {"game": number, "line": line, "findings": findings}

    def _count(self, compared: _Compared) -> None:
        """In order: short games finish first, and would bias an interrupted run."""
        if self._failure:
            raise self._failure
        self._early[compared["game"]] = compared
        while (first := self.tally.games) in self._early and first + 1 in self._early:
            pair = self._early.pop(first), self._early.pop(first + 1)
            for game in pair:
                self.recording.append(game["line"])
            self.tally.add_pair([game["findings"] for game in pair])

    def _judge(self, stage: Stage, fault: Forfeit) -> None:
        if self._failure:
            return
        if verdict := self._reason_to_stop(stage, fault):
            log = "" if fault.trace else quote_log(self.recording.logs.tail(fault.bot))
            self._failure = RefereeError(f"{verdict}. The last was: {fault}{log}")
        elif fault.bot not in self._faulty:
            # Each bot's first fault, with its trace. The summary counts the rest.
            self._faulty.add(fault.bot)
            self.display.say(f"A fault {STAGE_WORDS[stage]}: {fault}")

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
            answered = sum(a.answered for a in self._agents if a.name == fault.bot)
            if self._faults_by_new >= max(_BROKEN_AFTER_FAULTS, answered / 2):
                return f"{fault.bot} is broken: it failed at {self._faults_by_new:,} positions"
        return None
