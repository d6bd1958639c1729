"""What every command that starts bots has in common.

Make a `RunContext`, perhaps `open_record`, and then `run` one coroutine. That asks the bots itself
in a `room`, or hands a `shard` to each lane of an executor.
"""

from __future__ import annotations

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from dataclasses import dataclass
from typing import Any, TypeVar

from referee.bots.ready import loaded_by, ready_bots
from referee.bots.spec import BotSpec
from referee.bots.warnings import warnings_about
from referee.errors import BuildError, InputError
from referee.game.schedule import Lineup
from referee.matches import plan
from referee.matches.cluster import open_cluster
from referee.matches.executors import Executor, LocalExecutor
from referee.matches.recording import Recording
from referee.matches.settings import Settings
from referee.matches.shard import Shard
from referee.processes.loop import run_blocking
from referee.processes.machine import usable_cores
from referee.records.header import Header
from referee.seats import sizing
from referee.seats.launch import Launcher
from referee.seats.listener import Listener
from referee.seats.room import Room
from spades_sdk.launch import COMPILING

T = TypeVar("T")


class RunContext:
    """Without a `header` to go on with, it makes one for a match of each of the `lineups`."""

    ready: dict[str, BotSpec]
    """During `run`, the bots by name, built and copied."""

    def __init__(
        self,
        bots: Iterable[BotSpec],
        settings: Settings,
        display: Listener,
        lineups: tuple[Lineup, ...] = (),
        header: Header | None = None,
    ) -> None:
        self.bots = list({bot.name: bot for bot in bots}.values())
        self.settings, self.display = settings, display
        self.concurrency = settings.concurrency or usable_cores()
        self._stays_here = settings.trace or not all(bot.is_program for bot in self.bots)
        if settings.cluster is not None and self._stays_here:
            raise InputError(
                "--trace, manual seats and classes work on this machine only; leave out --cluster"
            )
        self.warnings: list[str] = []
        self._has_compiled = False
        seated = [bot for bot in self.bots if any(bot.name in lineup for lineup in lineups)]
        self.header = header or plan.new_header(settings, seated, lineups, display.say, self.warn)
        self.startup_time = settings.startup_time or self.header.startup_time
        self.recording = Recording(None, self.header)
        for warning in warnings_about(self.bots):
            self.warn(warning)

    def warn(self, message: str) -> None:
        """Say what bears on the result. A summary keeps it, for a caller that sees no output."""
        if message not in self.warnings:
            self.warnings.append(message)
            self.display.say(f"warning: {message}")

    def notice_compiling(self, output: bytes) -> None:
        """Explain the wait, the first time that a bot's output shows it."""
        if not self._has_compiled and COMPILING.encode() in output:
            self._has_compiled = True
            self.display.say("Compiling the search library, which happens only once")

    def open_record(self, title: str, *, can_resume: bool = False) -> None:
        self.recording = Recording.begin(self.settings, self.header, title, can_resume)

    def run(
        self,
        work: Callable[[], Awaitable[T]],
        withdraw: Callable[[str, BuildError], None] | None = None,
    ) -> T:
        """Block until the work is done. However it ends, no bot is left and no game is lost."""
        with self.recording:
            return run_blocking(self.with_bots(work, withdraw))

    async def with_bots(
        self,
        work: Callable[[], Awaitable[T]],
        withdraw: Callable[[str, BuildError], None] | None = None,
    ) -> T:
        """`run`, for a caller that is on the event loop already and opens no record."""
        build, rebuild = self.settings.cluster is None, self.settings.rebuild
        async with ready_bots(
            self.bots, self.display.say, build=build, rebuild=rebuild, withdraw=withdraw
        ) as self.ready:
            self.recording.start(self.ready)
            result = await work()
            if not self.recording.games:  # A record makes this check before each game.
                loaded_by(self.ready.values())
            return result

    def listener(self, on_game: Callable[[Any], None] = lambda _: None) -> Listener:
        """For a room or a shard. It logs what the bots print, and keeps the display informed."""
        return _RunListener(self, on_game)

    @asynccontextmanager
    async def room(self) -> AsyncIterator[Room]:
        rules, clock = self.header.rules, self.header.clock
        async with Room(Launcher(self.startup_time), rules, clock, self.listener()) as room:
            yield room
            await room.dismiss()

    def open_executor(self) -> AbstractAsyncContextManager[Executor]:
        if self.settings.cluster is not None:
            return open_cluster(self.settings.cluster, self.ready.values())
        header, lanes = self.header, [self.concurrency]
        if header.schedule and not (self._stays_here or header.shared_process):
            lanes = sizing.local_lanes(header.schedule.total_games, self.concurrency)
        portion = sizing.portion(len(lanes), bool(header.tournament))
        return nullcontext(LocalExecutor(lanes, portion))

    def shard(self, games: range, concurrency: int, **other_fields: Any) -> Shard:
        """With the run's header and all its bots, unless others are given."""
        fields = {"header": self.header, "bots": self.ready, **other_fields}
        startup_time, trace = self.startup_time, self.settings.trace
        return Shard(
            games=games, concurrency=concurrency, startup_time=startup_time, trace=trace, **fields
        )


@dataclass
class _RunListener(Listener):
    context: RunContext
    on_game: Callable[[Any], None]

    def game_ended(self, line: Any) -> None:
        self.on_game(line)

    def bot_printed(self, bot: str, data: bytes) -> None:
        self.context.notice_compiling(data)
        self.context.recording.logs.write(bot, data)
        self.context.display.bot_printed(bot, data)

    def waiting_for(self, bots: list[str]) -> None:
        self.context.display.waiting_for(bots)
