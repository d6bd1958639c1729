"""What holds for every request: a limit on its body, and headers that confine the browser."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping

from fastapi import HTTPException
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from referee.ladder.entries.archives import MB

MAX_FORM_BYTES = 16_384
_SILENCE_SECONDS = 60

POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self'; frame-src 'self'; "
    "form-action 'self'; base-uri 'none'"
)
_HEADERS = {
    "Content-Security-Policy": f"{POLICY}; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    # With "no-referrer", browsers would hide a form's origin from us too.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}


class Guards:
    """`uploads` holds, by path, the limits in bytes that are larger than a form's."""

    def __init__(self, app: ASGIApp, uploads: Mapping[str, int]) -> None:
        self._app, self._uploads = app, uploads

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        limit = self._uploads.get(scope["path"], MAX_FORM_BYTES)
        declared = Headers(scope=scope).get("content-length", "")
        is_too_large = declared.isdecimal() and (len(declared) > 20 or int(declared) > limit)
        received, has_more = 0, True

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
            await send(message)

        if scope["method"] == "HEAD":  # For monitors. The server leaves the body out.
            scope = {**scope, "method": "GET"}
        await self._app(scope, limited_receive, confined_send)


def _too_large(limit: int) -> HTTPException:
    if limit == MAX_FORM_BYTES:
        return HTTPException(413, f"this request is larger than the limit of {limit:,} bytes")
    return HTTPException(
        413, f"the upload is larger than the limit of {limit // MB} MB; leave some files out"
    )
