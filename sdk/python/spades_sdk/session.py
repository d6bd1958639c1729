"""Turns the referee's batches into calls on a bot, and its choices into replies."""

from __future__ import annotations

import math
import operator
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from time import perf_counter
from types import MappingProxyType
from typing import Any

from spades_sdk import wire
from spades_sdk.bot import Bot, overrides
from spades_sdk.cards import Card
from spades_sdk.results import GameResult, HandResult
from spades_sdk.rules import GameEnd
from spades_sdk.v1 import spades_pb2 as pb
from spades_sdk.view import View

# A reply is sent this many times in a move's time, within these seconds. That leaves a slow
# decision last in its reply, where it pays for itself, and the others add little to its bill.
_REPLIES_A_MOVE, _SOONEST_REPLY, _LATEST_REPLY = 40, 0.003, 0.025
_PLAY, _BID = pb.DECISION_KIND_PLAY, pb.DECISION_KIND_BID


def hello_for(bot_class: type[Bot], token: str) -> pb.Hello:
    return pb.Hello(
        protocol_version=wire.PROTOCOL_VERSION,
        token=token,
        max_batch=bot_class.max_batch,
        may_bid_blind_nil=overrides(bot_class, "blind_nil"),
        wants_results=overrides(bot_class, "on_hand_end") or overrides(bot_class, "on_game_end"),
    )


def _to_stderr(text: str) -> None:
    print(text, end="", file=sys.stderr, flush=True)


class Session:
    """One stream's bots, by table."""

    def __init__(
        self, bot_class: type[Bot], welcome: pb.Welcome, log: Callable[[str], None] = _to_stderr
    ) -> None:
        self._log = log
        self._bot_class = bot_class
        self._rules = wire.rules_from_wire(welcome.rules)
        # Protobuf gives a map's keys in another order on each run.
        self._options = MappingProxyType(dict(sorted(welcome.options.items())))
        self._bots: dict[int, Bot] = {}
        move_time = welcome.clock.move_time_ms / 1000 or math.inf
        self._reply_after = min(max(_SOONEST_REPLY, move_time / _REPLIES_A_MOVE), _LATEST_REPLY)
        self._hooks: dict[int, Callable[[Sequence[View]], Sequence[Any]]] = {
            kind: getattr(bot_class, name)
            for kind, name in ((_BID, "bid_batch"), (_PLAY, "play_batch"))
            if overrides(bot_class, name)
        }

    def handle(self, batch: pb.Batch) -> Iterator[pb.PlayRequest]:
        """Work through a batch, yielding each reply as it falls due."""
        self._deliver_results(batch)
        for table in batch.closed_tables:
            self._bots.pop(table, None)
        decisions = batch.decisions[:]
        for kind in self._hooks:
            if chosen := [decision for decision in decisions if decision.kind == kind]:
                decisions = [decision for decision in decisions if decision.kind != kind]
                yield from self._decide_together(kind, chosen)
        yield from self._decide_each(decisions)

    def _decide_each(self, decisions: list[pb.Decision]) -> Iterator[pb.PlayRequest]:
        bots, rules, options = self._bots, self._rules, self._options
        remaining = iter(decisions)
        while True:
            message = pb.PlayRequest()
            add = message.reply.answers.add
            began = asked = done = perf_counter()
            due = began + self._reply_after
            for decision in remaining:
                view = View(decision, rules, options)
                kind = decision.kind
                try:
                    bot = bots.get(decision.table) or self._bot_at(decision.table)
                    if kind == _PLAY:
                        choice: Any = bot.play(view)
                    elif kind == _BID:
                        choice = bot.bid(view)
                    elif kind == pb.DECISION_KIND_BLIND_NIL:
                        choice = bot.blind_nil(view)
                    else:
                        raise ValueError(f"this SDK knows no decision of kind {kind}; update it")
                    if type(choice) is Card and kind == _PLAY and not view._note:
                        add(id=decision.id, card=choice)
                    else:
                        _add_answer(add, decision.id, kind, choice, view._note)
                except Exception as error:
                    note = _encodable(view._note[: wire.MAX_NOTE_CHARS])
                    add(id=decision.id, error=self._report(error), note=note)
                asked, done = done, perf_counter()
                if done > due or done - asked > _SOONEST_REPLY:
                    break
            if not message.reply.answers:
                return
            message.reply.earlier_us = int(1e6 * (asked - began))
            yield message

    def _decide_together(self, kind: int, decisions: list[pb.Decision]) -> Iterator[pb.PlayRequest]:
        views = [View(decision, self._rules, self._options) for decision in decisions]
        message = pb.PlayRequest()
        try:
            choices = list(self._hooks[kind](views))
            if len(choices) != len(views):
                raise ValueError(f"the batch hook gave {len(choices)} answers to {len(views)}")
            for decision, view, choice in zip(decisions, views, choices, strict=True):
                _add_answer(message.reply.answers.add, decision.id, kind, choice, view._note)
        except Exception as error:
            yield from self._find_culprit(kind, decisions, self._report(error))
        else:
            yield message

    def _find_culprit(
        self, kind: int, decisions: list[pb.Decision], error: pb.Error
    ) -> Iterator[pb.PlayRequest]:
        """Ask singly, so that one bad view costs one game. The oldest pays if none fails."""
        recurred = False
        for decision in decisions[1:]:
            for message in self._decide_together(kind, [decision]):
                recurred = recurred or message.reply.answers[0].HasField("error")
                yield message
        if recurred:
            yield from self._decide_together(kind, decisions[:1])
        else:
            yield pb.PlayRequest(reply=pb.Reply(answers=[{"id": decisions[0].id, "error": error}]))

    def _bot_at(self, table: int) -> Bot:
        if table not in self._bots:
            self._bots[table] = self._bot_class()
        return self._bots[table]

    def _deliver_results(self, batch: pb.Batch) -> None:
        for hand in batch.hand_results:
            self._notify(hand.table, "on_hand_end", _hand_result(hand))
        for game in batch.game_results:
            self._notify(game.table, "on_game_end", _game_result(game))

    def _notify(self, table: int, method: str, result: HandResult | GameResult) -> None:
        try:
            getattr(self._bot_at(table), method)(result)
        except Exception as error:
            # No decision is open to be blamed, so the log is the only witness.
            self._report(error)

    def _report(self, error: Exception) -> pb.Error:
        is_ours = isinstance(error, wire.StdioError)  # The adapter's stack would only mislead.
        trace = "" if is_ours else "".join(traceback.format_exception(error))
        self._log(trace)
        summary = f"{type(error).__name__}: {error}".removesuffix(": ")
        return pb.Error(
            message=_encodable(summary[: wire.MAX_ERROR_CHARS]),
            trace=_encodable(trace[-wire.MAX_TRACE_CHARS :]),
        )


def _add_answer(add: Callable[..., pb.Answer], id: int, kind: int, choice: Any, note: str) -> None:
    if kind == _PLAY:
        answer = add(id=id, card=choice if type(choice) is Card else _as_card(choice))
    elif kind == _BID:
        if not hasattr(choice, "__index__"):
            raise TypeError(f"bid() must return an int from view.legal_bids, not {choice!r}")
        answer = add(id=id, bid=max(-(2**31), min(operator.index(choice), 2**31 - 1)))
    else:
        answer = add(id=id, blind_nil=bool(choice))
    if note:
        answer.note = _encodable(note[: wire.MAX_NOTE_CHARS])


def _as_card(choice: Any) -> Card:
    """NumPy's generator, for one, turns the card that it chooses into a plain integer."""
    try:
        return Card(operator.index(choice))
    except (TypeError, ValueError):
        raise TypeError(
            f"play() must return a Card from view.legal_cards, not {choice!r}"
        ) from None


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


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
