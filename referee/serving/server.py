"""Uvicorn, as one task among others."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp

_GRACE_SECONDS = 2


class WebServer(uvicorn.Server):
    """`serve` it, and set `should_exit` to end it. It logs no address, as one may be a secret."""

    def __init__(self, app: ASGIApp, most_connections: int | None = None) -> None:
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            server_header=False,
            ws="none",
            limit_concurrency=most_connections,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        super().__init__(config)

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leave them alone: a game must hear first, before it blames a bot that got one too."""
        yield
