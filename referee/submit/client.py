"""A ladder's JSON API, over the standard library's HTTP."""

from __future__ import annotations

import http.client
import ipaddress
import json
import re
import time
import urllib.error
import urllib.request
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

from referee import __version__
from referee.bots.spec import quoted
from referee.errors import InputError, RefereeError
from referee.text import printable, shorten

MAX_ANSWER_BYTES = 8 * 1024**2
POLL_SECONDS = 1.0
OUTAGE_SECONDS = 120.0
_ANSWER_SECONDS = 30.0
_UPLOAD_SECONDS = 600.0
_VERSION = {"id": int, "name": str, "version": int, "state": str}
_LIMITS: dict[str, type] = {"max_mb": int, "max_unpacked_mb": int, "max_files": int}

Answer = dict[str, Any]


class UnreachableError(RefereeError):
    """The ladder may only be restarting."""


@dataclass(frozen=True)
class UploadLimits:
    max_mb: int
    max_unpacked_mb: int
    max_files: int


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """The token is for the address that the author typed, and no other."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


class LadderClient:
    def __init__(self, url: str, token: str) -> None:
        self.url, self.token = _checked_url(url), _checked_token(token)
        is_local = _is_loopback(urlsplit(self.url).hostname or "")
        self.is_exposed = self.url.startswith("http:") and not is_local
        """Whether others on the network could read the token."""
        proxies = urllib.request.ProxyHandler({} if is_local else None)
        self._opener = urllib.request.build_opener(proxies, _NoRedirects)

    def upload_limits(self) -> UploadLimits:
        """Raises unless the ladder would take an upload with this token now."""
        me = self._call("me", {"may_upload": bool, "limits": dict})
        if not me["may_upload"]:
            raise RefereeError(f"the ladder takes no upload now: {me.get('why_not')}")
        limits = self._shaped(me["limits"], _LIMITS)
        return UploadLimits(**{key: limits[key] for key in _LIMITS})

    def upload(self, name: str, archive: Path) -> Answer:
        route = "versions?" + urlencode({"name": name, "filename": "bot.zip"}, errors="replace")
        return self._call(route, _VERSION, archive.read_bytes(), "application/zip")

    def register_remote(self, name: str) -> Answer:
        shape = {"name": str, "version": int, "token": str, "address": str}
        return self._call("remote-bots", shape, json.dumps({"name": name}).encode())

    def checked(self, version_id: int) -> Answer:
        """The version, once it is no longer pending."""
        answered_at = time.monotonic()
        while True:
            try:
                version = self._call(f"versions/{version_id}", _VERSION)
                if version["state"] != "pending":
                    return version
                answered_at = time.monotonic()
            except UnreachableError as error:
                if time.monotonic() - answered_at > OUTAGE_SECONDS:
                    raise RefereeError(
                        f"{error}. The upload was accepted; its check will show on the bot's page"
                    ) from None
            time.sleep(POLL_SECONDS)

    def _call(
        self,
        route: str,
        shape: dict[str, type],
        body: bytes | None = None,
        content_type: str = "application/json",
    ) -> Answer:
        headers = {"Authorization": f"Bearer {self.token}", "User-Agent": f"referee/{__version__}"}
        if body is not None:
            headers["Content-Type"] = content_type
        request = urllib.request.Request(f"{self.url}/api/v1/{route}", body, headers)
        try:
            try:
                seconds = _UPLOAD_SECONDS if body else _ANSWER_SECONDS
                with self._opener.open(request, timeout=seconds) as response:
                    return self._shaped(_parsed(response.read(MAX_ANSWER_BYTES)), shape)
            except urllib.error.HTTPError as error:
                with error:
                    raise self._refusal(error) from None
        except (OSError, http.client.HTTPException, UnicodeError) as error:
            cause = getattr(error, "reason", error)
            text = printable(shorten(str(getattr(cause, "strerror", None) or cause), 200))
            raise UnreachableError(
                f"cannot reach {self.url} ({text}); check --url, and that the ladder is running"
            ) from None

    def _refusal(self, error: urllib.error.HTTPError) -> RefereeError:
        status, answer = error.code, _parsed(error.read(MAX_ANSWER_BYTES))
        detail = answer.get("detail") if isinstance(answer, dict) else None
        if 300 <= status < 400:
            target = error.headers.get("Location", "").partition("/api/v1/")[0]
            return InputError(
                f"{self.url} redirects to {quoted(target)}, and the token was not sent there; "
                "if that is the ladder, give it as --url"
            )
        if status == 401:
            return InputError(
                "the ladder does not know this token; check it, or ask the host for a new one"
            )
        if status == 413 and not isinstance(detail, str):
            return InputError(
                "a proxy in front of the ladder finds the upload too large; tell the host"
            )
        if status >= 500:
            why = shorten(detail, 1000) if isinstance(detail, str) else "try again later"
            return UnreachableError(f"the ladder answered with status {status}: {why}")
        if status == 404 or not isinstance(detail, str):
            return self._no_ladder()
        return (RefereeError if status == 429 else InputError)(shorten(detail, 1000))

    def _shaped(self, answer: object, shape: dict[str, type]) -> Answer:
        if isinstance(answer, dict) and all(isinstance(answer.get(k), t) for k, t in shape.items()):
            return answer
        raise self._no_ladder()

    def _no_ladder(self) -> InputError:
        return InputError(
            f"{self.url} does not answer as a ladder does; give the address of its front page"
        )


def _parsed(body: bytes) -> object:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


def _checked_url(typed: str) -> str:
    text = typed.strip()
    try:
        parts = urlsplit(text if "://" in text else f"//{text}")
        host, _ = parts.hostname or "", parts.port
        netloc = parts.netloc if parts.netloc.isascii() else parts.netloc.encode("idna").decode()
    except ValueError:
        pass
    else:
        if "@" in netloc:
            raise InputError("--url must hold no user name or password; give the token as --token")
        scheme = parts.scheme or ("http" if _is_loopback(host) else "https")
        url = f"{scheme}://{netloc}{parts.path.rstrip('/')}"
        if host and re.fullmatch(r"https?://[!-~]{1,2000}", url):
            return url
    raise InputError(f"--url {quoted(typed)} must be an address like https://spades.example.org")


def _checked_token(typed: str) -> str:
    token = typed.strip().removeprefix("\N{BYTE ORDER MARK}")
    if not re.fullmatch(r"[!-~]{1,500}", token):
        raise InputError("the token must be the one word that the host gave you; copy it again")
    return token


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified
