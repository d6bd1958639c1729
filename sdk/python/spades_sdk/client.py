"""The bot's end of the stream."""

from __future__ import annotations

import os
import re
import ssl
import sys
import time
from collections.abc import Callable
from pathlib import Path

import grpc

from spades_sdk import wire
from spades_sdk.bot import Bot
from spades_sdk.instances import Instances
from spades_sdk.session import Session, hello_for
from spades_sdk.streams import StreamError, open_stream
from spades_sdk.v1 import spades_pb2 as pb

_CHANNEL_OPTIONS = [
    # Proxy variables would divert even a loopback address.
    ("grpc.enable_http_proxy", 0),
    ("grpc.enable_retries", 0),
]
# Keeps a remote bot's idle stream open through NAT, and notices when it is dead.
_PINGS = [("grpc.keepalive_time_ms", 60_000), ("grpc.http2.max_pings_without_data", 0)]
# A sandbox stops its bot between turns, so any timer for an answer would run out unfairly.
_NO_TIMERS = [("grpc.http2.settings_timeout", 2**31 - 1)]
# A round trip costs a rule-based bot as much as a dozen decisions. These about halve that.
_LOCAL_OPTIONS = [
    ("grpc.http2.bdp_probe", 0),
    ("grpc.minimal_stack", 1),
    ("grpc.enable_channelz", 0),
]
_LOCAL_ADDRESSES = ("127.0.0.1:", "unix:")
_FINAL_STATUSES = (grpc.StatusCode.UNAUTHENTICATED, grpc.StatusCode.FAILED_PRECONDITION)
_CERTIFICATE_ADVICE = (
    "\nThe referee's certificate is not trusted for this address. Check the address, or set "
    "SPADES_CA_FILE to the PEM file of the authority that signed it"
)
_FIRST_PAUSE_SECONDS = 0.25
_LONGEST_PAUSE_SECONDS = 5.0


class RefereeGoneError(Exception):
    """The stream could not be opened, or ended without the referee's goodbye."""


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
        except StreamError as error:
            what = "Could not join" if reconnect is None else "Lost"
            problem = f"{what} the referee at {address}: {error}"
            if re.search("certificate|hostname verification|peer name", problem, re.IGNORECASE):
                problem += _CERTIFICATE_ADVICE
            if not reconnect or error.code in _FINAL_STATUSES:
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
    with _open_channel(address) as channel:
        stream = open_stream(channel, address.startswith(_LOCAL_ADDRESSES))
        parse, session = wire.parser_with_cards_as_bytes(), None
        stream.send(pb.PlayRequest(hello=hello_for(bot_class, token)).SerializeToString())
        for message in map(parse, iter(stream.receive, None)):
            if message.HasField("welcome"):
                session = on_welcome(message.welcome)
            elif session and message.HasField("batch"):
                for reply in session.handle(message.batch):
                    if not stream.send(reply.SerializeToString()):
                        break


def _open_channel(address: str) -> grpc.Channel:
    options = _CHANNEL_OPTIONS + (_NO_TIMERS if address.startswith("unix:") else _PINGS)
    if address.startswith(_LOCAL_ADDRESSES):
        wire.poll_without_thread_pool()
        return grpc.insecure_channel(address, options + _LOCAL_OPTIONS)
    if not address.startswith("tls://"):
        return grpc.insecure_channel(address, options)
    ca_file = os.environ.get("SPADES_CA_FILE")
    try:
        roots = Path(ca_file).read_bytes() if ca_file else _system_roots()
    except OSError as error:
        raise RefereeGoneError(f"Cannot read SPADES_CA_FILE {ca_file}: {error.strerror}") from None
    credentials = grpc.ssl_channel_credentials(roots)
    return grpc.secure_channel(address.removeprefix("tls://"), credentials, options)


def _system_roots() -> bytes | None:
    """The authorities that the system trusts. Given `None`, gRPC uses a bundle of its own."""
    if os.environ.get("GRPC_DEFAULT_SSL_ROOTS_FILE_PATH"):
        return None
    certificates = ssl.create_default_context().get_ca_certs(binary_form=True)
    return "".join(map(ssl.DER_cert_to_PEM_cert, certificates)).encode() or None
