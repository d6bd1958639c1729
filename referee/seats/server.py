"""The gRPC server that bots dial. Only a token that it has handed out gets past the hello."""

from __future__ import annotations

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING

import grpc
from google.protobuf.message import DecodeError

from referee.errors import RefereeError
from referee.processes.loop import wait_for_any
from referee.seats.link import MAX_MESSAGE_BYTES, Link
from spades_sdk import wire
from spades_sdk.v1 import spades_pb2 as pb

if TYPE_CHECKING:
    from referee.seats.link import Context

_OPTIONS = [
    # Without this, two referees could share a port and each other's bots.
    ("grpc.so_reuseport", 0),
    # Above the protocol's limit, so that a message which breaks it can be named as the cause.
    ("grpc.max_receive_message_length", 16 * MAX_MESSAGE_BYTES),
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.max_ping_strikes", 0),
]
_NEVER = 2**31 - 1
# A bot that is stopped, by a debugger or a sandbox, answers no ping and must not be dropped for it.
_NO_PINGS = {
    "grpc.http2.bdp_probe": 0,
    "grpc.keepalive_time_ms": _NEVER,
    "grpc.http2.ping_timeout_ms": _NEVER,
    "grpc.http2.settings_timeout": _NEVER,
}


class HelloError(Exception):
    """A bot with the right token cannot play. The message is a clause about the bot."""


class BotServer:
    """Listens on a free loopback port, or on `address` if that is a unix socket."""

    def __init__(
        self,
        hello_time: float,
        address: str = "127.0.0.1:0",
        options: Mapping[str, int] | None = None,
    ) -> None:
        self._hello_time = hello_time
        self._expected: dict[str, asyncio.Future[Link]] = {}
        self._server = new_server(self._play, {**_NO_PINGS, **(options or {})})
        try:
            port = self._server.add_insecure_port(address)
        except RuntimeError:
            raise RefereeError(f"cannot listen for bots on {address}") from None
        self.address = address if address.startswith("unix:") else f"127.0.0.1:{port}"

    async def __aenter__(self) -> BotServer:
        await self._server.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._server.stop(None)

    def expect(self, token: str | None = None) -> tuple[str, asyncio.Future[Link]]:
        """A token for one stream, and the stream once it arrives. Cancel it to withdraw it."""
        token = token or secrets.token_hex(16)
        arrival = self._expected[token] = asyncio.get_running_loop().create_future()
        arrival.add_done_callback(lambda _: self._expected.pop(token, None))
        return token, arrival

    async def _play(self, _requests: object, context: Context) -> None:
        hello = await read_hello(context, self._hello_time)
        arrival = self._expected.get(hello.token)
        if arrival is None or arrival.done():
            unknown = "the hello's token is unknown or was used before; send SPADES_TOKEN"
            await context.abort(grpc.StatusCode.UNAUTHENTICATED, unknown)
        if problem := version_problem(hello):
            arrival.set_exception(HelloError(problem))
            await context.abort(grpc.StatusCode.FAILED_PRECONDITION, f"the bot {problem}")
        link = Link(hello)
        arrival.set_result(link)
        await link.serve(context)


def new_server(
    play: Callable[[object, Context], Awaitable[None]], options: Mapping[str, int] | None = None
) -> grpc.aio.Server:
    """A server that hands each stream to `play`, with its messages left as bytes."""
    server = grpc.aio.server(options=list({**dict(_OPTIONS), **(options or {})}.items()))
    service, method = wire.PLAY_METHOD.strip("/").split("/")
    handlers: dict[str, grpc.RpcMethodHandler[bytes, bytes]] = {
        method: grpc.stream_stream_rpc_method_handler(play)
    }
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(service, handlers)])
    return server


async def read_hello(context: Context, seconds: float) -> pb.Hello:
    """The stream's first message. Without one in time, the stream is ended."""
    reading = asyncio.ensure_future(context.read())
    try:
        data = reading.result() if await wait_for_any([reading], seconds) else b""
        message = pb.PlayRequest.FromString(data if isinstance(data, bytes) else b"")
    except DecodeError:
        message = pb.PlayRequest()
    finally:
        reading.cancel()
    if not message.HasField("hello"):
        problem = "the first message must be a PlayRequest with a hello"
        await context.abort(grpc.StatusCode.INVALID_ARGUMENT, problem)
    return message.hello


def version_problem(hello: pb.Hello) -> str | None:
    if hello.protocol_version == wire.PROTOCOL_VERSION:
        return None
    return (
        f"speaks protocol version {hello.protocol_version}; "
        f"this referee needs protocol_version = {wire.PROTOCOL_VERSION}"
    )
