"""The bot's end of the stream."""

from __future__ import annotations

import os
import re
import ssl
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from queue import SimpleQueue

import grpc

from spades_sdk import wire
from spades_sdk.bot import Bot
from spades_sdk.instances import Instances
from spades_sdk.session import Session, hello_for
from spades_sdk.v1 import spades_pb2 as pb

_CHANNEL_OPTIONS = [
    # Proxy variables would divert even a loopback address.
    ("grpc.enable_http_proxy", 0),
    ("grpc.enable_retries", 0),
    # Keeps a remote bot's idle stream open through NAT, and notices when it is dead.
    ("grpc.keepalive_time_ms", 60_000),
    ("grpc.http2.max_pings_without_data", 0),
]
_FINAL_STATUSES = (grpc.StatusCode.UNAUTHENTICATED, grpc.StatusCode.FAILED_PRECONDITION)
_CERTIFICATE_ADVICE = (
    "\nThe referee's certificate is not trusted for this address. Check the address, or set "
    "SPADES_CA_FILE to the PEM file of the authority that signed it"
)
_FIRST_PAUSE_SECONDS = 0.25
_LONGEST_PAUSE_SECONDS = 5.0


class RefereeGoneError(Exception):
    """The stream could not be opened, or ended without the referee's goodbye."""


class _Outbox:
    """Hands messages to gRPC's sending thread."""

    def __init__(self) -> None:
        self._queue: SimpleQueue[pb.PlayRequest | None] = SimpleQueue()
        self._sent = threading.Semaphore(0)

    def __iter__(self) -> Iterator[pb.PlayRequest]:
        while (message := self._queue.get()) is not None:
            yield message
            self._sent.release()

    def send(self, message: pb.PlayRequest) -> None:
        """Return once it has left, lest the next decision hold the GIL and make it late."""
        self._queue.put(message)
        self._sent.acquire()

    def close(self) -> None:
        self._queue.put(None)
        self._sent.release()


def play(
    bot_class: type[Bot], address: str, token: str, caller: type[Instances] = Instances
) -> None:
    """Dial the referee and answer it, again and again if its welcome says to reconnect."""
    reconnect, pause = None, _FIRST_PAUSE_SECONDS

    def on_welcome(welcome: pb.Welcome) -> Session:
        nonlocal reconnect, pause
        reconnect, pause = welcome.reconnect, _FIRST_PAUSE_SECONDS
        return Session(bot_class, welcome, caller)

    while True:
        try:
            _play_stream(bot_class, address, token, on_welcome)
        except grpc.RpcError as error:
            what = "Could not join" if reconnect is None else "Lost"
            problem = f"{what} the referee at {address}: {error.details()}"
            if re.search("certificate|hostname verification|peer name", problem, re.IGNORECASE):
                problem += _CERTIFICATE_ADVICE
            if not reconnect or error.code() in _FINAL_STATUSES:
                raise RefereeGoneError(problem) from None
            if pause == _FIRST_PAUSE_SECONDS:
                print(f"{problem}; dialling again", file=sys.stderr)
        if not reconnect:
            return
        time.sleep(pause)
        pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)


def _play_stream(
    bot_class: type[Bot], address: str, token: str, on_welcome: Callable[[pb.Welcome], Session]
) -> None:
    outbox = _Outbox()
    with _open_channel(address) as channel:
        call = channel.stream_stream(
            wire.PLAY_METHOD, pb.PlayRequest.SerializeToString, wire.parser_with_cards_as_bytes()
        )
        stream = call(iter(outbox))
        if not stream.add_callback(outbox.close):
            outbox.close()
        session: Session | None = None
        outbox.send(pb.PlayRequest(hello=hello_for(bot_class, token)))
        for message in stream:
            if message.HasField("welcome"):
                session = on_welcome(message.welcome)
            elif session and message.HasField("batch"):
                for reply in session.handle(message.batch):
                    if not stream.is_active():
                        break
                    outbox.send(reply)


def _open_channel(address: str) -> grpc.Channel:
    if not address.startswith("tls://"):
        return grpc.insecure_channel(address, _CHANNEL_OPTIONS)
    ca_file = os.environ.get("SPADES_CA_FILE")
    try:
        roots = Path(ca_file).read_bytes() if ca_file else _system_roots()
    except OSError as error:
        raise RefereeGoneError(f"Cannot read SPADES_CA_FILE {ca_file}: {error.strerror}") from None
    credentials = grpc.ssl_channel_credentials(roots)
    return grpc.secure_channel(address.removeprefix("tls://"), credentials, _CHANNEL_OPTIONS)


def _system_roots() -> bytes | None:
    """The authorities that the system trusts. Given `None`, gRPC uses a bundle of its own."""
    if os.environ.get("GRPC_DEFAULT_SSL_ROOTS_FILE_PATH"):
        return None
    certificates = ssl.create_default_context().get_ca_certs(binary_form=True)
    return "".join(map(ssl.DER_cert_to_PEM_cert, certificates)).encode() or None
