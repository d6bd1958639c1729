"""Plays a shard in this process: seats its bots and keeps enough tables open to feed them."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Callable, Iterator

from referee import sandbox
from referee.game.schedule import Fixture
from referee.matches.roles import roles_at
from referee.matches.scheduled_game import ScheduledGame
from referee.matches.shard import MoreGames, Shard, ShardListener
from referee.seats.agent import Agent
from referee.seats.launch import Launcher
from referee.seats.room import Remotes, Room

# A table for each so many decisions a second: large batches, yet a game takes under a minute.
_RATE_PER_TABLE = 16
_FEWEST_GAMES_AHEAD = 64
# No test of a gap of one Elo ends before about so many games.
_GAMES_FOR_ONE_ELO = 2000
_ADAPT_SECONDS = 0.05


async def play_shard(
    shard: Shard,
    listener: ShardListener,
    new_launcher: Callable[[float], Launcher] = Launcher,
    remotes: Remotes | None = None,
    more: MoreGames | None = None,
) -> None:
    """Play every game of the shard. However it ends, no bot process is left."""
    header, patience = shard.header, shard.startup_time
    launcher = (
        sandbox.SandboxLauncher(patience, shard.sandbox)
        if shard.sandbox
        else new_launcher(patience)
    )
    room = Room(launcher, header.rules, header.clock, listener, shard.concurrency, remotes)
    async with room:
        await room.run(_Runner(shard, listener, room).play(more))
        await room.dismiss()


class _Runner:
    def __init__(self, shard: Shard, listener: ShardListener, room: Room) -> None:
        assert shard.header.schedule
        self._schedule = shard.header.schedule
        self._shard, self._listener, self._room = shard, listener, room
        self._games: Iterator[int] = (
            game for game in shard.games if game not in shard.already_played
        )
        self._open: dict[int, tuple[ScheduledGame, asyncio.Task[None]]] = {}
        """By game, in the order in which they began."""
        self._ended: list[int] = []
        self._has_ended = asyncio.Event()
        self._newest_game = shard.games.start
        self._fewest_tables = 2 * shard.concurrency
        # Not only the shard's own games, as more of its match may follow.
        start, size = shard.games.start, self._schedule.games
        first_games = range(start, (start // size + 1) * size)[:4]
        self._agents = [self._seat_bots(self._schedule.fixture(game)) for game in first_games]

    def _seat_bots(self, fixture: Fixture) -> list[list[Agent]]:
        """The agents at each of a game's tables. The seating repeats after four games."""
        return [
            [self._room.seat(self._shard.bots[name], role) for name, role in table]
            for table in roles_at(fixture, self._shard.header)
        ]

    async def play(self, more: MoreGames | None) -> None:
        self._more = more
        try:
            while await self._fill_tables():
                # Wake now and then, since the number of tables follows the bots' speed.
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(_ADAPT_SECONDS):
                        await self._has_ended.wait()
                self._has_ended.clear()
                while self._ended:
                    self._report(self._ended.pop(0))
        finally:
            for _, task in self._open.values():
                task.cancel()

    def _report(self, number: int) -> None:
        game, task = self._open.pop(number)
        task.result()
        with self._room.clock:
            self._listener.game_ended(game.line())

    async def _fill_tables(self) -> bool:
        """Whether any game is open."""
        while self._has_room():
            if (game := next(self._games, None)) is not None:
                with self._room.clock:
                    self._begin(self._schedule.fixture(game))
            elif self._more and (games := await self._more()) is not None:
                self._games = iter(games)
            else:
                self._more = None
                break
        return bool(self._open)

    def _begin(self, fixture: Fixture) -> None:
        agents = self._agents[(fixture.game - self._shard.games.start) % 4]
        start = self._shard.starts[fixture.game] if self._shard.starts else None
        game = ScheduledGame(self._shard.header, fixture, *agents, start=start)
        task = asyncio.create_task(game.play())
        task.add_done_callback(lambda _: self._note_end(fixture.game))
        self._open[fixture.game] = game, task
        self._newest_game = fixture.game

    def _note_end(self, number: int) -> None:
        self._ended.append(number)
        self._has_ended.set()

    def _has_room(self) -> bool:
        shard, sprt = self._shard, self._shard.header.sprt
        if sprt and len(self._open) >= self._fewest_tables:
            # The test waits for the oldest game, and what was played past its verdict is waste.
            oldest = next(iter(self._open))
            ahead = max(_FEWEST_GAMES_AHEAD, _GAMES_FOR_ONE_ELO / (sprt.elo1 - sprt.elo0))
            if self._newest_game - oldest >= ahead + oldest // 2:
                return False
        fitting = min(self._room.rate / _RATE_PER_TABLE, shard.most_tables)
        return len(self._open) < (shard.tables or max(fitting, self._fewest_tables))
