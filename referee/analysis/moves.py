"""Asking agents for moves in a copy of a game, away from the table that is recorded."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from referee.game.state import Game
from referee.records.lines import BidValue
from referee.seats import messages
from referee.seats.agent import Agent
from referee.seats.answers import apply_answer
from referee.seats.faults import Fault
from referee.seats.messages import BID, BLIND_NIL, PLAY
from spades_sdk import Card, wire
from spades_sdk.v1 import spades_pb2 as pb


class Move(NamedTuple):
    choice: BidValue | Card
    note: str


class MoveError(Exception):
    """A bot made no legal move."""

    def __init__(self, bot: str, seat: int, fault: Fault) -> None:
        super().__init__(fault.detail)
        self.bot, self.seat, self.fault = bot, seat, fault


def make_choice(game: Game, choice: BidValue | Card) -> None:
    if isinstance(choice, Card):
        game.play(choice)
    elif choice == "blind_nil":
        game.bid_blind_nil()
    else:
        game.bid(0 if choice == "nil" else choice)


async def move_afresh(agent: Agent, game: Game, seeds: Sequence[int]) -> Move:
    """Let the agent make the next move, at a table of its own. Raises `MoveError`."""
    table = agent.new_table_id()
    try:
        return await _move(agent, table, game, seeds)
    finally:
        agent.tell(messages.closed_table_field(table))


async def finish_hand(agents: Sequence[Agent], game: Game, seeds: Sequence[int]) -> None:
    """Let the agents, by seat, play to the end of the hand. Raises `MoveError`.

    Nobody is asked for a forced card.
    """
    tables = [agent.new_table_id() for agent in agents]
    hand = game.hand
    try:
        while hand.totals is None:
            seat, legal = game.turn, hand.position.legal
            if len(legal) == 1:
                game.play(legal[0])
            else:
                await _move(agents[seat], tables[seat], game, seeds)
    finally:
        for agent, table in zip(agents, tables, strict=True):
            agent.tell(messages.closed_table_field(table))


async def _move(agent: Agent, table: int, game: Game, seeds: Sequence[int]) -> Move:
    if not game.is_bidding:
        answer = await _ask(agent, table, game, PLAY, seeds)
        return Move(Card(answer.card), answer.note[: wire.MAX_NOTE_CHARS])
    note = ""
    if agent.hello.may_bid_blind_nil and game.may_bid_blind_nil:
        answer = await _ask(agent, table, game, BLIND_NIL, seeds)
        note = answer.note[: wire.MAX_NOTE_CHARS]
        if answer.blind_nil:
            return Move("blind_nil", note)
    answer = await _ask(agent, table, game, BID, seeds)
    return Move(answer.bid or "nil", answer.note[: wire.MAX_NOTE_CHARS] or note)


async def _ask(
    agent: Agent, table: int, game: Game, kind: pb.DecisionKind, seeds: Sequence[int]
) -> pb.Answer:
    """The agent's answer, once it has been applied to the game."""
    question = _Question(
        messages.decision_message(
            game,
            kind,
            table=table,
            seed=seeds[messages.seed_index(game, kind)],
            time_left_ms=int(agent.control.move_time * 1000) if agent.control else None,
        )
    )
    agent.ask(question)
    reply = await question.reply
    if isinstance(reply, Fault):
        raise MoveError(agent.name, game.turn, reply)
    if fault := apply_answer(game, kind, reply):
        raise MoveError(agent.name, game.turn, fault)
    return reply


class _Question:
    """A decision that can be awaited. It belongs to no real game, so it has no time bank."""

    __slots__ = ("_message", "reply")
    bank = 0.0

    def __init__(self, message: pb.Decision) -> None:
        self._message = message
        self.reply: asyncio.Future[pb.Answer | Fault] = asyncio.Future()

    def draw_on_bank(self, seconds: float) -> None:
        raise AssertionError("an empty bank cannot be drawn on")

    def encode(self, id: int) -> bytes:
        return messages.decision_field(self._message, id)

    def answer(self, answer: pb.Answer, microseconds: int) -> None:
        if not self.reply.cancelled():
            self.reply.set_result(answer)

    def forfeit(self, fault: Fault) -> None:
        if not self.reply.cancelled():
            self.reply.set_result(fault)
