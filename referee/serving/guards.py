"""What holds for every request: its time of arrival, a limit on its body, and headers."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Mapping
from contextlib import suppress

from fastapi import HTTPException, Request
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_FORM_BYTES = 16_384
_SILENCE_SECONDS = 60
_DRAIN_SECONDS, _DRAIN_SILENCE_SECONDS = 120, 5

POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self'; frame-src 'self'; "
    "script-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'"
)
_HEADERS = {
    "Content-Security-Policy": f"{POLICY}; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    # With "no-referrer", browsers would hide a form's origin from us too.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}


def arrival_of(request: Request) -> float:
    """When the request's headers came, before it waited for any thread or lock."""
    arrived_at: float = request.scope["arrived_at"]
    return arrived_at


def is_from_here(request: Request, public_url: str = "") -> bool:
    """Whether no other site's page made a browser send it."""
    if fetched_from := request.headers.get("sec-fetch-site"):
        return fetched_from in ("same-origin", "none")
    origin = request.headers.get("origin")
    if origin is None:  # No browser of today; the token decides.
        return True
    own = request.headers.get("host"), public_url.partition("://")[2] or None
    return origin.partition("://")[2] in own


class Guards:
    """`uploads` holds, by path, the limits in bytes that are larger than a form's."""

    def __init__(self, app: ASGIApp, uploads: Mapping[str, int]) -> None:
        self._app, self._uploads = app, uploads
        self._max_drained = 2 * max(uploads.values(), default=MAX_FORM_BYTES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        limit = self._uploads.get(scope["path"], MAX_FORM_BYTES)
        scope["arrived_at"], given = time.time(), Headers(scope=scope)
        declared = given.get("content-length", "")
        is_too_large = declared.isdecimal() and (len(declared) > 20 or int(declared) > limit)
        received, has_more = 0, declared not in ("", "0") or "transfer-encoding" in given

        async def limited_receive() -> Message:
            nonlocal received, has_more
            if is_too_large:
                raise _too_large(limit)
            try:
                async with asyncio.timeout(_SILENCE_SECONDS if has_more else None):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, "the request stopped arriving; send it again") from None
            has_more = message.get("more_body", False)
            received += len(message.get("body", b""))
            if received > limit:
                raise _too_large(limit)
            return message

        async def confined_send(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                # Pages and answers may be private. Only the static files have an ETag.
                headers["Cache-Control"] = "max-age=3600" if "etag" in headers else "no-store"
                if has_more:
                    headers["Connection"] = "close"
            elif has_more and not message.get("more_body"):
                # Closing on unread data resets the connection, and the sender loses the answer.
                await send({**message, "more_body": True})
                await _drain(receive, self._max_drained - received)
                message = {"type": "http.response.body"}
            await send(message)

        if scope["method"] == "HEAD":  # For monitors. The server leaves the body out.
            scope = {**scope, "method": "GET"}
        await self._app(scope, limited_receive, confined_send)


async def _drain(receive: Receive, room: int) -> None:
    """Throw away the rest of a body, unless it is endless or slow."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_DRAIN_SECONDS):
            while room >= 0:
                message = await asyncio.wait_for(receive(), _DRAIN_SILENCE_SECONDS)
                if not message.get("more_body"):
                    return
                room -= len(message["body"])


def _too_large(limit: int) -> HTTPException:
    if limit == MAX_FORM_BYTES:
        return HTTPException(413, f"this request is larger than the limit of {limit:,} bytes")
    return HTTPException(
        413, f"the upload is larger than the limit of {limit // 2**20} MB; leave some files out"
    )
