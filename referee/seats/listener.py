"""What a run tells of itself, from a bot's process up to the person who watches."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

Event = tuple[Any, ...]
"""The name of a listener's method, and then its arguments."""


class Listener:
    """Ignores everything. An exception from a subclass stops whatever told it."""

    def game_ended(self, line: Any) -> None:
        """A `GameLine`, or what else the shard's work makes of a game."""

    def bot_printed(self, bot: str, data: bytes) -> None: ...
    def waiting_for(self, bots: list[str]) -> None: ...

    # The rest is for people, and a shard tells none of it.
    def say(self, message: str) -> None: ...
    def advanced(self, games: int) -> None: ...
    def forfeited(self, bot: str, description: str) -> None: ...

    def playing(
        self, title: str, done: int, total: int, standing: Callable[[], str], unit: str = "games"
    ) -> AbstractContextManager[object]:
        """Entered for as long as games are played. `standing` gives a few words on them."""
        return nullcontext()


class Relay(Listener):
    """Turns what a shard tells into events, which can travel to another process."""

    def __init__(self, send: Callable[[Event], None]) -> None:
        self._send = send

    def game_ended(self, line: Any) -> None:
        self._send(("game_ended", line))

    def bot_printed(self, bot: str, data: bytes) -> None:
        self._send(("bot_printed", bot, data))

    def waiting_for(self, bots: list[str]) -> None:
        self._send(("waiting_for", bots))
