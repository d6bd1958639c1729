"""Opening tables, up to the host's limit, and closing them."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from time import monotonic

from sqlalchemy.exc import OperationalError

from referee.bots.spec import BotSpec
from referee.errors import ForbiddenError, TooOftenError
from referee.ladder.engine.machines import Machines
from referee.ladder.ladder import Ladder
from referee.ladder.store.tables import BotKind, Owner, Version
from referee.ladder.tables import seating
from referee.playing.live import LiveGame
from referee.playing.routes import Pass
from referee.processes.loop import run_together
from referee.sandbox.spare import SpareLauncher
from referee.seats.launch import BotStartError
from referee.seats.listener import Listener

IDLE_MINUTES = 10
NO_SANDBOX = "nobody can play a bot here, because the sandbox does not work on the ladder's server"
_LOOK_SECONDS = 2.0
_BUSY = "The ladder is busy. The bots will go on when it has a CPU free."
_STOPPED = "The ladder's server was stopped."

_log = logging.getLogger(__name__)


@dataclass
class Table:
    person: Owner
    version: Version
    link: Pass
    launcher: SpareLauncher
    task: asyncio.Task[None] = field(init=False)

    @property
    def is_in_play(self) -> bool:
        game = self.link.game
        return not game.is_closed and game.phase != "over"

    def close(self, why: str) -> None:
        if not self.link.game.is_closed:
            self.link.game.close(why)
            self.task.cancel()


class House:
    def __init__(self, ladder: Ladder, machines: Machines) -> None:
        self._ladder, self._machines = ladder, machines
        self._tables: dict[int, Table] = {}
        """Each person's latest. A closed one stays, so that its page can say why."""
        self._tasks: set[asyncio.Task[None]] = set()
        self._door = asyncio.Lock()
        self._is_stopped = False

    def table_of(self, person: Owner | None) -> Table | None:
        return self._tables.get(person.id) if person else None

    def find(self, secret: str) -> Pass | None:
        return next((t.link for t in self._tables.values() if t.link.secret == secret), None)

    def check_room(self, person: Owner | None) -> None:
        """Raises unless this person could sit down now. Any thread may ask."""
        most = self._ladder.settings.web.tables
        if not most or self._is_stopped:
            raise ForbiddenError("this ladder has no tables for people")
        if self._machines.limits is None:
            raise ForbiddenError(NO_SANDBOX)
        if (own := self.table_of(person)) and own.is_in_play:
            raise ForbiddenError(f"you are at a table with {own.version.label}; leave it first")
        if sum(table.is_in_play for table in list(self._tables.values())) >= most:
            raise TooOftenError("every table is taken; try again in a few minutes")

    async def open(self, person: Owner, version_id: int, *, beside: bool) -> Table:
        async with self._door:
            self.check_room(person)
            await self.leave(person)
            seats = await asyncio.to_thread(self._seat, version_id, beside)
            self.check_room(person)
            return self._start(person, seats)

    async def leave(self, person: Owner) -> None:
        """It returns when the bots are gone."""
        if table := self.table_of(person):
            table.close("You left it.")
            await asyncio.wait([table.task])

    async def run(self) -> None:
        """Cancel it to close every table."""
        try:
            await asyncio.Event().wait()
        finally:
            self._is_stopped = True
            for table in self._tables.values():
                table.close(_STOPPED)
            await asyncio.gather(*self._tasks, return_exceptions=True)

    def _seat(self, version_id: int, beside: bool) -> seating.Seating:
        seats = seating.seat(self._ladder, version_id, beside=beside)
        version = seats.chosen
        # As after a restore or an upgrade. A sample bot is only copied.
        if version.bot.kind is BotKind.HOSTED and self._machines.must_await_build(version):
            raise ForbiddenError("this version must be built again; try after its next match")
        return seats

    def _start(self, person: Owner, seats: seating.Seating) -> Table:
        limits, bots = self._machines.limits, dict[str, BotSpec]()
        assert limits
        launcher = SpareLauncher(self._ladder.settings.matches.startup_time, limits)
        game = LiveGame(
            seats.header,
            bots,
            [seating.SOUTH],
            launcher,
            Listener(),
            lambda _: None,
            notes_of=[seats.chosen.label] if seats.chosen.bot.owner_id == person.id else [],
            # Taking a move back asks the bots again, past their banks and without end.
            has_aids=False,
        )
        table = Table(person, seats.chosen, Pass(game, seating.SOUTH), launcher)
        self._tables[person.id] = table
        table.task = asyncio.create_task(self._host(table, seats, bots))
        self._tasks.add(table.task)
        table.task.add_done_callback(self._tasks.discard)
        return table

    async def _host(self, table: Table, seats: seating.Seating, bots: dict[str, BotSpec]) -> None:
        game = table.link.game
        work = [self._play(seats, game, bots), self._watch(table)]
        try:
            await run_together(work, asyncio.FIRST_EXCEPTION)
        except BotStartError as error:  # Its text quotes the bot's log.
            _log.warning("At a table, %s", error)
            game.close(f"{error.bot} would not start.")
        except Exception:
            _log.exception("A table failed.")
            game.close("The ladder failed, and its host's log says how.")

    async def _play(self, seats: seating.Seating, game: LiveGame, bots: dict[str, BotSpec]) -> None:
        with self._keeping_build(seats.chosen):
            for version in (seats.chosen, seats.extra):
                spec = await self._machines.prepare(version, lambda _: None, here=True)
                bots[version.label] = replace(spec, name=version.label)
            await game.play()

    @contextmanager
    def _keeping_build(self, version: Version) -> Iterator[None]:
        self._ladder.builds_at_tables.append(version.id)
        try:
            yield
        finally:
            self._ladder.builds_at_tables.remove(version.id)

    async def _watch(self, table: Table) -> None:
        game, why = table.link.game, ""
        seen, since = game.game, monotonic()
        while not why:
            await asyncio.sleep(_LOOK_SECONDS)
            awaits_bots = table.is_in_play and not (game.turn or game.reading)
            is_held_up = awaits_bots and table.launcher.waited > _LOOK_SECONDS
            game.announce(_BUSY if is_held_up else "")
            if game.game is not seen:  # Each move makes a new copy.
                seen, since = game.game, monotonic()
            if monotonic() - since > 60 * IDLE_MINUTES:
                who = "The bots made no move" if awaits_bots else "Nobody played"
                why = f"{who} for {IDLE_MINUTES} minutes."
            elif table.is_in_play:
                with suppress(OperationalError):  # The next look will do.
                    why = await asyncio.to_thread(
                        seating.why_ended, self._ladder, table.person, table.version.id
                    )
        table.close(why)
