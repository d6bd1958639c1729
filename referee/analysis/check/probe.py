"""Puts cases to a bot at a match's own tables, so that both judge it alike."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence

from google.protobuf.message import Message

from referee.analysis.check.cases import Case
from referee.bots.spec import BotSpec
from referee.processes.loop import run_together
from referee.seats.faults import Fault, FaultError
from referee.seats.link_agent import LinkAgent
from referee.seats.room import Room
from referee.seats.table import Table
from spades_sdk.hand import Choice
from spades_sdk.v1 import spades_pb2 as pb

# Fields 1000 to 1003, one of each wire type, which no version of the protocol will use.
UNKNOWN_FIELDS = b"\xc0\x3e\x07" + b"\xc9\x3e12345678" + b"\xd2\x3e\x03new" + b"\xdd\x3e1234"


class FailedCaseError(Exception):
    """The bot did something that would forfeit a game."""

    def __init__(self, fault: Fault, case: Case, in_batch: bool) -> None:
        super().__init__(fault.detail)
        self.fault, self.case, self.in_batch = fault, case, in_batch


class Probe:
    """One process of the bot at a time, started when it is needed."""

    def __init__(self, room: Room, spec: BotSpec) -> None:
        agent = room.seat(spec, "")
        assert isinstance(agent, LinkAgent)
        self.agent = agent
        self.times: list[float] = []
        """The seconds that the bot was charged for each decision."""
        self._room = room

    def restart(self, *, unknown_fields: bool = False) -> None:
        """End the process. Its successor can be sent fields that no bot knows."""
        self.agent.reset()
        self.agent.rewrite = _with_unknown_fields if unknown_fields else bytes

    async def ask(self, cases: Sequence[Case], bank: float | None = None) -> list[Choice]:
        """Ask in one batch, each at a new table. Raises at the first fault."""
        tables = [Table(case.game.copy(), {case.game.turn: self.agent}) for case in cases]
        if bank is not None:
            for table in tables:
                table.seats[table.game.turn].set_bank(bank)
        choices = await self.ask_at(tables, cases)
        for table in tables:
            table.close()
        return choices

    async def ask_at(self, tables: Sequence[Table], cases: Sequence[Case]) -> list[Choice]:
        """Play a step at each table, whose game has come to its case."""

        async def step(table: Table, case: Case) -> Choice:
            seat = table.seats[case.game.turn]
            earlier = len(seat.times)
            try:
                choice = await table.play_step()
            except FaultError as error:
                raise FailedCaseError(error.fault, case, len(cases) > 1) from None
            self.times += (micros / 1e6 for micros in seat.times[earlier:])
            return choice

        steps = run_together(map(step, tables, cases), asyncio.FIRST_EXCEPTION)
        try:
            return await self._room.run(steps)
        except FailedCaseError:
            if len(cases) > 1:
                self.restart()  # The rest of the batch may still be open.
            raise


def _with_unknown_fields(data: bytes) -> bytes:
    message = pb.PlayResponse.FromString(data)
    parts: list[Message] = [message.batch, *message.batch.decisions]
    if message.HasField("welcome"):
        parts = [message, message.welcome, message.welcome.rules]
    for part in parts:
        part.MergeFromString(UNKNOWN_FIELDS)
    return message.SerializeToString()
