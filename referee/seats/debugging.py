"""Aids for a bot's author: a seat left open for a debugger, and a trace of the messages."""

from __future__ import annotations

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import AsyncExitStack
from functools import partial

from google.protobuf.message import DecodeError, Message
from google.protobuf.text_format import MessageToString

from referee.errors import InputError
from referee.seats.link import Link
from referee.seats.server import BotServer
from referee.text import quoted, say
from spades_sdk.v1 import spades_pb2 as pb

_ANY_PORT = "127.0.0.1:0"


class ManualSeats:
    """Where the bots that their author starts dial in. Each keeps its address and its token."""

    def __init__(self, startup_time: float) -> None:
        self._startup_time = startup_time
        self._seats: dict[str, tuple[BotServer, str]] = {}
        self._servers = AsyncExitStack()

    async def close(self) -> None:
        await self._servers.aclose()

    async def wait_for(self, name: str) -> Link:
        if name not in self._seats:
            address = _ANY_PORT if self._seats else _address_to_listen_on()
            server = BotServer(self._startup_time, address)
            self._seats[name] = server, os.environ.get("SPADES_TOKEN") or secrets.token_hex(16)
            await self._servers.enter_async_context(server)
        server, token = self._seats[name]
        _, arrival = server.expect(token)
        say(
            f"Start {name} yourself, with this in its environment:\n"
            f"  SPADES_ADDRESS={server.address} SPADES_TOKEN={token}"
        )
        return await arrival


def trace(link: Link, who: str) -> None:
    """Show every message of a link, from its hello on."""
    link.on_sent = partial(_show, f"{who} <-", pb.PlayResponse)
    link.on_received = partial(_show, f"{who} ->", pb.PlayRequest)
    hello = pb.PlayRequest(hello=link.hello)
    hello.hello.ClearField("token")
    link.on_received(hello.SerializeToString())


def _show(prefix: str, kind: type[Message], data: bytes) -> None:
    say("\n".join(f"{prefix} {line}" for line in _describe(kind, data)))


def _address_to_listen_on() -> str:
    """The referee's own SPADES_ADDRESS, so that one set-up in a debugger serves every run."""
    address = os.environ.get("SPADES_ADDRESS") or _ANY_PORT
    port = re.fullmatch(r"(?:127\.0\.0\.1|localhost):(\d{1,5})", address)
    if port and int(port[1]) < 65536:
        return f"127.0.0.1:{port[1]}"
    if address.startswith("unix:"):
        return address
    raise InputError(
        f"SPADES_ADDRESS is {quoted(address)}, but a manual seat listens only on "
        "127.0.0.1:PORT or unix:PATH; change or unset it"
    )


def _describe(kind: type[Message], data: bytes) -> Iterator[str]:
    """A message in protobuf's text form, with a line for each decision or answer in it."""
    try:
        fields = kind.FromString(data).ListFields()
    except DecodeError:
        fields = []
    if not fields:
        yield f"{len(data):,} bytes that hold no known message"
    for field, body in fields:
        if field.name not in ("batch", "reply"):
            yield f"{field.name} {_text(body)}"
            continue
        yield field.name
        for part, items in body.ListFields():
            name = part.name if isinstance(items, int) else part.name.removesuffix("s")
            for item in [items] if isinstance(items, int) else items:
                yield f"  {name} {_text(item)}"


def _text(value: Message | int) -> str:
    if isinstance(value, int):
        return str(value)
    text = MessageToString(value, as_one_line=True, use_short_repeated_primitives=True)
    return "{ " + re.sub(r"\b(CARD|DECISION_KIND)_", "", text) + " }"
