"""Who may think next, when more bots have decisions waiting than may think at once."""

from __future__ import annotations

import asyncio
from collections.abc import Callable


class Slots:
    """The longest queue goes first. Its answers lengthen the others, so batches stay large."""

    def __init__(self, count: int) -> None:
        self._count = self._free = count
        self._waiting: dict[asyncio.Future[None], tuple[Callable[[], int], int]] = {}
        self._given = 0

    async def take(self, queue_length: Callable[[], int]) -> None:
        turn = asyncio.get_running_loop().create_future()
        self._waiting[turn] = queue_length, self._given
        if self._free > 0:
            self._hand_out_soon()
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                self.give_back()
            raise
        finally:
            self._waiting.pop(turn, None)

    def resize(self, count: int) -> None:
        """Those who are thinking go on, even if there are now fewer slots."""
        if count != self._count:
            self._free += count - self._count
            self._count = count
            self._hand_out_soon()

    def give_back(self) -> None:
        self._free += 1
        self._hand_out_soon()

    def _hand_out_soon(self) -> None:
        # Those whose queues have just been filled join in first.
        asyncio.get_running_loop().call_soon(self._hand_out)

    def _hand_out(self) -> None:
        while self._free > 0 and self._waiting:
            turn = max(self._waiting, key=self._urgency)
            del self._waiting[turn]
            if not turn.done():
                turn.set_result(None)
                self._free -= 1
                self._given += 1

    def _urgency(self, turn: asyncio.Future[None]) -> float:
        """Being passed over counts a little, so that a short queue is served in the end."""
        queue_length, given_before = self._waiting[turn]
        return queue_length() * (1 + (self._given - given_before) / 16)
