"""Replays and downloads. They are made one at a time, in another process, to keep pages quick."""

from __future__ import annotations

import asyncio
import logging
import subprocess
import sys
from pathlib import Path
from typing import Literal

from fastapi import HTTPException
from fastapi.responses import HTMLResponse
from starlette.concurrency import run_in_threadpool

from referee.viewer.page import content_security_policy

MAX_WAITING = 8
"""Different copies. Any number of visitors may wait for one."""
_MAX_SECONDS = 60
_MAX_CACHED_BYTES = 32 * 2**20

_log = logging.getLogger(__name__)


class RecordCopies:
    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._making: dict[tuple[str, ...], asyncio.Task[bytes]] = {}
        self._made: dict[tuple[str, ...], bytes] = {}

    async def replay(
        self, record: Path, names: list[str], private_of: list[str], back: str, judged: str = ""
    ) -> HTMLResponse:
        page = await self.get("page", record, names, private_of, back, judged)
        policy = f"{content_security_policy()}; frame-ancestors 'self'"
        return HTMLResponse(page, headers={"Content-Security-Policy": policy})

    async def get(
        self,
        form: Literal["page", "download"],
        record: Path,
        names: list[str],
        private_of: list[str],
        back: str = "",
        judged: str = "",
    ) -> bytes:
        """A page links to the address `back`, and shows the review in the file `judged`."""
        key = (form, str(record), back, judged, *names, *private_of)
        if key in self._made:
            return self._made[key]
        if key not in self._making:
            if len(self._making) >= MAX_WAITING:
                detail = "many records are being prepared; try again in a moment"
                raise HTTPException(503, detail, {"Retry-After": "5"})
            self._making[key] = asyncio.create_task(self._make_in_turn(key))
        # A visitor who gives up must not end it for the others.
        return await asyncio.shield(self._making[key])

    async def _make_in_turn(self, key: tuple[str, ...]) -> bytes:
        try:
            async with self._turn:
                copy = self._made[key] = await run_in_threadpool(_make, key)
        finally:
            del self._making[key]
        while sum(map(len, self._made.values())) > _MAX_CACHED_BYTES:
            del self._made[next(iter(self._made))]
        return copy


def _make(arguments: tuple[str, ...]) -> bytes:
    command = [sys.executable, "-P", "-m", "referee.ladder.web.record_copy", *arguments]
    try:
        return subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_MAX_SECONDS, check=True
        ).stdout
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        last_words = (error.stderr or b"").decode(errors="replace").splitlines()[-1:]
        _log.warning("Cannot read %s: %s", arguments[1], "".join(last_words) or "out of time")
        detail = "this record could not be read; try again, or tell the host"
        raise HTTPException(503, detail) from None
