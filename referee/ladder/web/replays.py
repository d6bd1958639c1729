"""Replay pages. They are made one at a time, in another process, to keep the site quick."""

from __future__ import annotations

import asyncio
import logging
import subprocess
import sys
from pathlib import Path

from fastapi import HTTPException
from starlette.concurrency import run_in_threadpool

MAX_WAITING = 8
_MAX_SECONDS = 60
_MAX_CACHED_BYTES = 32 * 2**20

_log = logging.getLogger(__name__)


class Replays:
    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._waiting = 0
        self._pages: dict[tuple[str, ...], bytes] = {}

    async def page(self, record: Path, private_of: list[str]) -> bytes:
        key = (str(record), *private_of)
        if key in self._pages:
            return self._pages[key]
        if self._waiting >= MAX_WAITING:
            detail = "many replays are being prepared; try again in a moment"
            raise HTTPException(503, detail, {"Retry-After": "5"})
        self._waiting += 1
        try:
            async with self._turn:
                page = self._pages.get(key) or await run_in_threadpool(_render, key)
                self._pages[key] = page
        finally:
            self._waiting -= 1
        while sum(map(len, self._pages.values())) > _MAX_CACHED_BYTES:
            del self._pages[next(iter(self._pages))]
        return page


def _render(arguments: tuple[str, ...]) -> bytes:
    command = [sys.executable, "-P", "-m", "referee.ladder.replay_process", *arguments]
    try:
        return subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_MAX_SECONDS, check=True
        ).stdout
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        last_words = (error.stderr or b"").decode(errors="replace").splitlines()[-1:]
        _log.warning("no replay of %s: %s", arguments[0], "".join(last_words) or "out of time")
        detail = "this replay could not be prepared; download the record and use referee replay"
        raise HTTPException(503, detail) from None
