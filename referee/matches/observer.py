"""Who hears of a run while it goes on."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from referee.matches.forfeits import Forfeit


class Observer:
    """Shows nothing. `reports.progress.ProgressDisplay` shows it all to a person."""

    def say(self, message: str) -> None: ...
    def advanced(self, games: int) -> None: ...
    def forfeited(self, forfeit: Forfeit) -> None: ...
    def waiting_for(self, bots: list[str]) -> None: ...
    def bot_printed(self, bot: str, data: bytes) -> None: ...

    def playing(
        self, title: str, done: int, total: int, standing: Callable[[], str]
    ) -> AbstractContextManager[object]:
        """Entered for as long as games are played. `standing` gives a few words on them."""
        return nullcontext()
