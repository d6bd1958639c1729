"""A ladder's JSON API, as `referee submit` calls it."""

from __future__ import annotations

import ipaddress
import json
import re
import ssl
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx
import truststore

from referee import __version__
from referee.errors import InputError, RefereeError
from referee.submit.wheels import PythonTarget
from referee.text import printable, quoted, shorten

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
    python: PythonTarget
    """What its bots' wheels must fit."""


class LadderClient:
    def __init__(self, url: str, token: str, *, allow_http: bool = False) -> None:
        self.url, self.token = _checked_url(url), _checked_token(token)
        parts = urlsplit(self.url)
        is_local = _is_loopback(parts.hostname or "")
        if parts.scheme == "http" and not (is_local or allow_http):
            raise InputError(
                f"{self.url} is plain http, so others on the network could read your token, and it "
                "was not sent; use https://, or pass --allow-http if you trust that network"
            )
        # httpx would also follow ALL_PROXY, and fail on a SOCKS address there.
        proxy = None if is_local or proxy_bypass(parts.netloc) else getproxies().get(parts.scheme)
        self._proxy = f"http://{proxy}" if proxy and "://" not in proxy else proxy

    def upload_limits(self) -> UploadLimits:
        """Raises unless the ladder would take an upload with this token now."""
        me = self._call("me", {"may_upload": bool, "limits": dict})
        if not me["may_upload"]:
            raise RefereeError(f"the ladder takes no upload now: {me.get('why_not')}")
        limits = self._with_keys(me["limits"], _LIMITS)
        python = self._python(me.get("python"))
        return UploadLimits(**{key: limits[key] for key in _LIMITS}, python=python)

    def _python(self, answer: object) -> PythonTarget:
        python = self._with_keys(answer, {"version": str, "platforms": list})
        version, tags = python["version"], tuple(map(str, python["platforms"]))
        # These become arguments of commands.
        are_tags = 0 < len(tags) <= 200 and all(re.fullmatch(r"\w{1,60}", tag) for tag in tags)
        if not (are_tags and re.fullmatch(r"3\.\d\d", version)):
            raise self._no_ladder()
        return PythonTarget(version, tags)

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
        headers = {
            "Authorization": f"Bearer {self.token}",
            "User-Agent": f"referee/{__version__}",
            "Accept-Encoding": "identity",  # A compressed answer could grow past the limit.
        }
        if body is not None:
            headers["Content-Type"] = content_type
        try:
            with httpx.stream(
                "GET" if body is None else "POST",
                f"{self.url}/api/v1/{route}",
                content=body,
                headers=headers,
                timeout=_UPLOAD_SECONDS if body else _ANSWER_SECONDS,
                follow_redirects=False,  # The token is for the address that the author typed.
                proxy=self._proxy,
                trust_env=False,
                verify=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            ) as response:
                answer = _read_json(response)
        # The last two come from a proxy's address that httpx cannot use.
        except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, ImportError) as error:
            text = printable(shorten(re.sub(r"^\[Errno -?\d+\] ", "", str(error)), 200))
            raise UnreachableError(
                f"cannot reach {self.url} ({text}); check --url, and that the ladder is running"
            ) from None
        if not response.is_success:
            raise self._refusal(response, answer)
        return self._with_keys(answer, shape)

    def _refusal(self, response: httpx.Response, answer: object) -> RefereeError:
        status = response.status_code
        detail = answer.get("detail") if isinstance(answer, dict) else None
        if 300 <= status < 400:
            target = response.headers.get("Location", "").partition("/api/v1/")[0]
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

    def _with_keys(self, answer: object, shape: dict[str, type]) -> Answer:
        if isinstance(answer, dict) and all(isinstance(answer.get(k), t) for k, t in shape.items()):
            return answer
        raise self._no_ladder()

    def _no_ladder(self) -> InputError:
        return InputError(
            f"{self.url} does not answer as a ladder does; give the address of its front page, "
            "or ask its host to update the referee"
        )


def _read_json(response: httpx.Response) -> object:
    """An answer's JSON, or None if it is anything else or too large."""
    body = bytearray()
    for chunk in response.iter_raw():
        body += chunk
        if len(body) > MAX_ANSWER_BYTES:
            return None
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
