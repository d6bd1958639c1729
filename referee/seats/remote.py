"""A bot that dials in from elsewhere, as a link that outlasts its streams."""

from __future__ import annotations

import asyncio
import contextlib
from time import monotonic

from google.protobuf.message import DecodeError

from referee.seats.clock import TimeControl, format_seconds
from referee.seats.faults import Fault, FaultKind
from referee.seats.link import Link
from spades_sdk.v1 import spades_pb2 as pb


class Presence:
    """A remote bot's current stream, which has been sent its welcome."""

    def __init__(self, stream: Link) -> None:
        self.stream = stream
        self._arrived = asyncio.Event()
        self._left_at = monotonic()

    @property
    def seconds_away(self) -> float:
        return 0.0 if self.stream.is_open else monotonic() - self._left_at

    def arrive(self, stream: Link) -> None:
        self.leave(self.stream)
        self.stream = stream
        self._arrived.set()

    def leave(self, stream: Link) -> None:
        if stream is self.stream:
            self._left_at = monotonic()
        stream.close()

    async def open_stream(self) -> Link:
        while not self.stream.is_open:
            self._arrived.clear()
            await self._arrived.wait()
        return self.stream


class RemoteLink(Link):
    """Asks the open decisions again on each new stream. Meanwhile the bot's clock runs."""

    def __init__(self, presence: Presence, control: TimeControl) -> None:
        super().__init__(presence.stream.hello)
        self._presence = presence
        self._stream: Link | None = None
        self._unanswered: dict[int, pb.Decision] = {}
        self._relay = asyncio.create_task(self._relay_replies())
        # By now every game's clock has run out, so none need be waited for in its turn.
        if (away := presence.seconds_away) > control.move_time + control.time_bank:
            detail = f"had been offline for {format_seconds(away)}, longer than its clock,"
            self._hang_up(Fault(FaultKind.TIMEOUT, detail))

    def send(self, message: bytes) -> None:
        response = pb.PlayResponse.FromString(message)
        if response.HasField("batch"):
            self._unanswered.update((each.id, each) for each in response.batch.decisions)
            if self._stream and self._stream.is_open:
                self._stream.send(message)

    async def finish(self, grace: float) -> None:
        if self._stream:
            await self._stream.finish(grace)

    def close(self) -> None:
        """Also end the stream, so that nothing late on it reaches another game or match."""
        super().close()
        self._relay.cancel()
        if self._stream and self._stream.is_open:
            self._presence.leave(self._stream)

    async def _relay_replies(self) -> None:
        while self.is_open:
            stream = self._stream = await self._presence.open_stream()
            if self._unanswered:
                batch = pb.Batch(decisions=self._unanswered.values())
                stream.send(pb.PlayResponse(batch=batch).SerializeToString())
            while (message := await stream.receive(None)) is not None:
                with contextlib.suppress(DecodeError):  # The agent names that fault.
                    for answer in pb.PlayRequest.FromString(message).reply.answers:
                        self._unanswered.pop(answer.id, None)
                await self._deliver(message)
            if (fault := await stream.why_ended()).kind is FaultKind.PROTOCOL:
                self._hang_up(fault)
