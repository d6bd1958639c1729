"""Turning errors into one sentence: JSON under /api and for a move at a table, a page elsewhere."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from referee.errors import (
    ForbiddenError,
    InputError,
    NotFoundError,
    RefereeError,
    TooLargeError,
    TooOftenError,
)
from referee.ladder.web.logins import find_visitor, plain
from referee.ladder.web.rendering import render
from referee.serving.guards import POLICY

_STATUS = {NotFoundError: 404, ForbiddenError: 403, TooLargeError: 413, TooOftenError: 429}
_HOST_ERRORS = (RefereeError, OSError, OperationalError)

_log = logging.getLogger(__name__)


def install(app: FastAPI) -> None:
    for kind in (HTTPException, RequestValidationError, ClientDisconnect, *_HOST_ERRORS):
        app.add_exception_handler(kind, _refuse)


def _refuse(request: Request, error: Exception) -> Response:
    path = request.scope["path"]
    is_api = path.startswith("/api/") or (request.method == "POST" and path.startswith("/table/"))
    # To a visitor, /matches/abc or a form's address is no page.
    is_no_page = isinstance(error, RequestValidationError) or (
        isinstance(error, HTTPException) and error.status_code == 405 and request.method == "GET"
    )
    status, detail = explain(HTTPException(404) if is_no_page and not is_api else error)
    detail = plain(detail)
    headers: Mapping[str, str] | None = getattr(error, "headers", None)
    if is_api:
        if isinstance(error, InputError):
            detail += "".join(f" ({note})" for note in getattr(error, "__notes__", ()))
        return JSONResponse({"detail": detail}, status, headers)
    visitor = None if status == 503 else find_visitor(request.app.state.site, request)
    title = HTTPStatus(status).phrase.capitalize()
    page = render(request, visitor, "refusal", status=status, title=title, detail=detail)
    page.headers.update(headers or {})
    # It may stand in for a replay, within the match's page.
    page.headers["Content-Security-Policy"] = f"{POLICY}; frame-ancestors 'self'"
    return page


def explain(error: Exception) -> tuple[int, str]:
    match error:
        case HTTPException(status_code=404):
            return 404, "there is nothing at this address"
        case HTTPException():
            return error.status_code, error.detail
        case RequestValidationError():
            first = error.errors()[0]
            where = [part for part in first["loc"] if isinstance(part, str)][-1]
            return 422, f"{where}: {first['msg']}"
        case InputError():
            return _STATUS.get(type(error), 400), str(error)
        case ClientDisconnect():
            return 400, "the request was cut short"
    # Its text may name the host's paths.
    _log.error("a request failed: %s", error)
    return 503, "the ladder cannot use its disk just now; try again, or tell its host"
