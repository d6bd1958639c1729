"""Plays a shard in this process: seats its bots and keeps enough tables open to feed them."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Iterator
from functools import partial

from referee.matches.roles import roles_at
from referee.matches.scheduled_game import ScheduledGame
from referee.matches.shard import GameWork, MoreGames, Shard
from referee.records.lines import GameLine
from referee.sandbox.limits import Limits
from referee.seats import sizing
from referee.seats.launch import Launcher
from referee.seats.listener import Listener
from referee.seats.room import Remotes, Room

_ADAPT_SECONDS = 0.05


def new_launcher(startup_time: float, sandbox: Limits | None, trace: bool = False) -> Launcher:
    if sandbox is None:
        return Launcher(startup_time, trace)
    from referee.sandbox.launcher import SandboxLauncher  # It needs Linux.

    return SandboxLauncher(startup_time, sandbox)


async def play_shard(
    shard: Shard, listener: Listener, more: MoreGames | None = None, remotes: Remotes | None = None
) -> None:
    """Play every game of the shard. However it ends, no bot process is left."""
    header, launcher = shard.header, new_launcher(shard.startup_time, shard.sandbox, shard.trace)
    room = Room(launcher, header.rules, header.clock, listener, shard.concurrency, remotes)
    async with room:
        await room.run(_Runner(shard, listener, room, more).play())
        await room.dismiss()


def _scheduled_games(shard: Shard, room: Room) -> GameWork:
    header, schedule, first = shard.header, shard.header.schedule, shard.games.start
    assert schedule
    cycle = schedule.games_per_cycle
    # More of the match than the shard's own may follow.
    seatings = [
        [
            [room.seat(shard.bots[name], role) for name, role in table]
            for table in roles_at(schedule.fixture(game), header)
        ]
        for game in range(first, (first // schedule.games + 1) * schedule.games)[:cycle]
    ]

    async def play(number: int) -> GameLine:
        agents, start = seatings[(number - first) % cycle], (shard.starts or {}).get(number)
        with room.clock:
            game = ScheduledGame(header, schedule.fixture(number), *agents, start=start)
        await game.play()
        with room.clock:
            return game.line()

    return play


class _Runner:
    def __init__(
        self, shard: Shard, listener: Listener, room: Room, more: MoreGames | None
    ) -> None:
        self._shard, self._listener, self._room, self._more = shard, listener, room, more
        self._work = (shard.work or _scheduled_games)(shard, room)
        self._games: Iterator[int] = (
            game for game in shard.games if game not in shard.already_played
        )
        self._open: dict[int, asyncio.Task[object]] = {}
        """By game, in the order in which they began."""
        self._ended: list[int] = []
        self._has_ended = asyncio.Event()
        self._newest_game = shard.games.start

    async def play(self) -> None:
        try:
            while await self._fill_tables():
                # Wake now and then, since the number of tables follows the bots' speed.
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(_ADAPT_SECONDS):
                        await self._has_ended.wait()
                self._has_ended.clear()
                while self._ended:
                    with self._room.clock:
                        self._listener.game_ended(self._open.pop(self._ended.pop(0)).result())
        finally:
            for task in self._open.values():
                task.cancel()
            await asyncio.gather(*self._open.values(), return_exceptions=True)

    async def _fill_tables(self) -> bool:
        """Whether any game is open."""
        while self._has_room():
            if (game := next(self._games, None)) is not None:
                self._open[game] = asyncio.create_task(self._work(game))
                self._open[game].add_done_callback(partial(self._note_end, game))
                self._newest_game = game
            elif self._more and (games := await self._more()) is not None:
                self._games = iter(games)
            else:
                self._more = None
                break
        return bool(self._open)

    def _note_end(self, game: int, _task: object) -> None:
        self._ended.append(game)
        self._has_ended.set()

    def _has_room(self) -> bool:
        shard, sprt = self._shard, self._shard.header.sprt
        if sprt and len(self._open) >= sizing.fewest_tables(shard.concurrency):
            oldest = next(iter(self._open))
            if self._newest_game - oldest >= sizing.games_ahead(oldest, sprt.elo1 - sprt.elo0):
                return False
        return len(self._open) < shard.tables.wanted(self._room.rate, shard.concurrency)
