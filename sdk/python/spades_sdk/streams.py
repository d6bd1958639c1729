"""One call of `Play`, as a way to send a message and a way to wait for the next."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

import grpc

from spades_sdk.wire import PLAY_METHOD


class StreamError(Exception):
    """The stream could not be opened, or ended without the referee's goodbye."""

    def __init__(self, code: grpc.StatusCode, details: str | None) -> None:
        super().__init__(details)
        self.code = code


class Stream:
    """On gRPC's public interface, which sends and receives on threads of its own."""

    def __init__(self, channel: grpc.Channel) -> None:
        self._queue: SimpleQueue[bytes | None] = SimpleQueue()
        self._sent = threading.Semaphore(0)
        play: Any = channel.stream_stream(PLAY_METHOD)
        self._call = play(self._outgoing())
        if not self._call.add_callback(self._close):
            self._close()

    def send(self, message: bytes) -> bool:
        """Whether it is still open. It waits until the message has left, lest the next decision
        hold the GIL and make it late."""
        if is_open := bool(self._call.is_active()):
            self._queue.put(message)
            self._sent.acquire()
        return is_open

    def receive(self) -> bytes | None:
        """`None` after the referee's goodbye. Raises `StreamError` for any other end."""
        try:
            return next(self._call, None)
        except grpc.RpcError as error:
            raise StreamError(error.code(), error.details()) from None

    def _outgoing(self) -> Iterator[bytes]:
        while (message := self._queue.get()) is not None:
            yield message
            self._sent.release()

    def _close(self) -> None:
        self._queue.put(None)
        self._sent.release()


class DirectStream(Stream):
    """On the layer beneath, in the bot's own thread. A round trip costs a third as much."""

    def __init__(self, channel: Any) -> None:
        from grpc._cython import cygrpc  # type: ignore[attr-defined]

        self._send, self._receive = cygrpc.SendMessageOperation, cygrpc.ReceiveMessageOperation
        self._status = cygrpc.ReceiveStatusOnClientOperation(0)
        opening = (
            ((cygrpc.SendInitialMetadataOperation(None, 0),), "opened"),
            ((cygrpc.ReceiveInitialMetadataOperation(0),), "accepted"),
            ((self._status,), "ended"),
        )
        self._has_ended = False
        self._call = channel._channel.segregated_call(
            0, PLAY_METHOD.encode(), None, None, None, None, opening
        )

    def send(self, message: bytes) -> bool:
        return self._operate(self._send(message, 0))

    def receive(self) -> bytes | None:
        operation = self._receive(0)
        message: bytes | None = operation.message() if self._operate(operation) else None
        if message is None:
            while not self._has_ended:
                self._has_ended = self._call.next_event().tag == "ended"
            code = next(each for each in grpc.StatusCode if each.value[0] == self._status.code())
            if code is not grpc.StatusCode.OK:
                raise StreamError(code, self._status.details())
        return message

    def _operate(self, operation: object) -> bool:
        if not self._call.operate((operation,), "done"):
            return False
        while (event := self._call.next_event()).tag != "done":
            self._has_ended |= event.tag == "ended"
        return bool(event.success)


def open_stream(channel: grpc.Channel, is_local: bool) -> Stream:
    """Only a thread of gRPC's own answers a distant referee's pings while the bot thinks."""
    if is_local:
        with suppress(ImportError, AttributeError, TypeError):  # That layer may change one day.
            return DirectStream(channel)
    return Stream(channel)
