"""Turns the referee's batches into calls on a bot, and its choices into replies."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator
from types import MappingProxyType

from spades_sdk import wire
from spades_sdk.bot import Bot, overrides
from spades_sdk.cards import Card
from spades_sdk.instances import Instances, Reply
from spades_sdk.outcome import GameEnd
from spades_sdk.results import GameResult, HandResult
from spades_sdk.v1 import spades_pb2 as pb


def hello_for(bot_class: type[Bot], token: str) -> pb.Hello:
    return pb.Hello(
        protocol_version=wire.PROTOCOL_VERSION,
        token=token,
        max_batch=bot_class.max_batch,
        may_bid_blind_nil=overrides(bot_class, "blind_nil"),
        wants_results=overrides(bot_class, "on_hand_end") or overrides(bot_class, "on_game_end"),
    )


class Session:
    """One stream's bots."""

    def __init__(
        self, bot_class: type[Bot], welcome: pb.Welcome, caller: type[Instances] = Instances
    ) -> None:
        # Protobuf gives a map's keys in another order on each run.
        options = MappingProxyType(dict(sorted(welcome.options.items())))
        move_time = welcome.clock.move_time_ms / 1000 or math.inf
        rules = wire.rules_from_wire(welcome.rules)
        self._bots = caller(bot_class, rules, options, _log, move_time)

    def handle(self, batch: pb.Batch) -> Iterator[pb.PlayRequest]:
        """Work through a batch, yielding each reply as it falls due."""
        for hand in batch.hand_results:
            self._bots.tell(hand.table, _hand_result(hand))
        for game in batch.game_results:
            self._bots.tell(game.table, _game_result(game))
        for table in batch.closed_tables:
            self._bots.close_table(table)
        return map(_message, self._bots.decide([(x.id, x.table, x) for x in batch.decisions[:]]))


def _log(error: BaseException) -> None:
    print(wire.trace_of(error), end="", file=sys.stderr, flush=True)


def _message(reply: Reply) -> pb.PlayRequest:
    message = pb.PlayRequest()
    add = message.reply.answers.add
    for id, choice, view in reply.answers:
        if type(choice) is Card:
            answer = add(id=id, card=choice)
        elif isinstance(choice, BaseException):
            trace = wire.trace_of(choice)[-wire.MAX_TRACE_CHARS :]
            answer = add(id=id, error=pb.Error(message=wire.summary_of(choice), trace=trace))
        elif isinstance(choice, bool):
            answer = add(id=id, blind_nil=choice)
        else:
            answer = add(id=id, bid=max(-(2**31), min(choice, 2**31 - 1)))
        if view._note:
            answer.note = wire.clipped(view._note, wire.MAX_NOTE_CHARS)
        if view._estimates:
            field = "card" if view.kind == "play" else view.kind
            for option, (points, win) in view._estimates.items():
                answer.estimates.add(points=points, win=win, **{field: option})
    message.reply.earlier_us = int(1e6 * reply.earlier_seconds)
    return message


def _hand_result(message: pb.HandResult) -> HandResult:
    return HandResult(
        seat=message.seat,
        dealer=message.dealer,
        hand_number=message.hand_number,
        bids=message.bids[:],
        blind_nils=message.blind_nils[:],
        plays=[Card(number) for number in message.plays],
        tricks=message.tricks[:],
        score=message.score[:],
        bags=message.bags[:],
    )


def _game_result(message: pb.GameResult) -> GameResult:
    return GameResult(
        seat=message.seat,
        winner=message.winner if message.HasField("winner") else None,
        end=GameEnd[pb.GameEnd.Name(message.end).removeprefix("GAME_END_")],
        score=message.score[:],
    )
