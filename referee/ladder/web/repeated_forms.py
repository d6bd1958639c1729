"""A form that a double click or a reload sends again is carried out once, and answered the same.

Each showing of a page has a form token of its own, so equal content means the very same form.
"""

from __future__ import annotations

import asyncio
import hashlib
import time
from collections.abc import Awaitable, Callable
from weakref import WeakValueDictionary

from fastapi import Response

REMEMBERED_SECONDS = 600
_MAX_REMEMBERED = 1000


def form_key(*parts: str | bytes) -> bytes:
    return hashlib.sha256(ascii(parts).encode()).digest()


class Answers:
    """The answers to the latest forms that were carried out. A refused one may be tried again."""

    def __init__(self) -> None:
        self._given: dict[bytes, tuple[float, Response]] = {}
        self._turns = WeakValueDictionary[bytes, asyncio.Lock]()

    async def once(self, key: bytes, act: Callable[[], Awaitable[Response]]) -> Response:
        async with self._turns.setdefault(key, asyncio.Lock()):
            self._forget_old()
            if key in self._given:
                return self._given[key][1]
            response = await act()
            self.remember(key, response)
            return response

    def remember(self, key: bytes, response: Response) -> None:
        if response.status_code < 400:
            self._given.setdefault(key, (time.monotonic(), response))

    def _forget_old(self) -> None:
        oldest = time.monotonic() - REMEMBERED_SECONDS
        latest = list(self._given.items())[-_MAX_REMEMBERED:]
        self._given = {key: answer for key, answer in latest if answer[0] > oldest}
