"""Aids for a bot's author: a seat left open for a debugger, and a trace of the messages."""

from __future__ import annotations

import os
import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack
from functools import partial

from google.protobuf.message import DecodeError, Message
from google.protobuf.text_format import MessageToString

from referee.bots.spec import BotSpec
from referee.errors import InputError
from referee.seats.launch import BotStartError, Launcher
from referee.seats.link import Link
from referee.seats.server import BotServer, HelloError
from referee.text import quoted, say
from spades_sdk.v1 import spades_pb2 as pb

_ANY_PORT = "127.0.0.1:0"


class DebugLauncher(Launcher):
    """Also waits for manual bots, and shows every message if `trace` is set."""

    def __init__(self, startup_time: float, trace: bool = False) -> None:
        super().__init__(startup_time)
        self._trace = trace
        self._open_seats: dict[str, tuple[BotServer, str]] = {}
        self._seat_servers = AsyncExitStack()

    async def __aexit__(self, *error: object) -> None:
        await self._seat_servers.aclose()
        await super().__aexit__(*error)

    async def connect(
        self, spec: BotSpec, on_output: Callable[[bytes], None], role: str = ""
    ) -> Link:
        if spec.is_manual:
            link = await self._wait_for(spec.name)
        else:
            link = await super().connect(spec, on_output)
        if self._trace:
            who = spec.name if role == spec.name else f"{spec.name} [{role}]"
            link.on_sent = partial(self._show, f"{who} <-", pb.PlayResponse)
            link.on_received = partial(self._show, f"{who} ->", pb.PlayRequest)
            hello = pb.PlayRequest(hello=link.hello)
            hello.hello.ClearField("token")
            link.on_received(hello.SerializeToString())
        return link

    async def _wait_for(self, name: str) -> Link:
        if name not in self._open_seats:
            server = BotServer(
                self._startup_time, _ANY_PORT if self._open_seats else _address_to_listen_on()
            )
            self._open_seats[name] = server, os.environ.get("SPADES_TOKEN") or secrets.token_hex(16)
            await self._seat_servers.enter_async_context(server)
        server, token = self._open_seats[name]
        _, arrival = server.expect(token)
        say(
            f"Start {name} yourself, with this in its environment:\n"
            f"  SPADES_ADDRESS={server.address} SPADES_TOKEN={token}"
        )
        try:
            return await arrival
        except HelloError as error:
            raise BotStartError(name, str(error)) from None

    def _show(self, prefix: str, kind: type[Message], data: bytes) -> None:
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
