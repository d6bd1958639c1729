"""Calling a `Bot` class as a match calls it, whatever carries the questions and the answers."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple

from spades_sdk.bot import Bot, overrides
from spades_sdk.cards import Card
from spades_sdk.facts import KIND_NUMBERS, Facts
from spades_sdk.hand import Choice
from spades_sdk.results import GameResult, HandResult
from spades_sdk.rules import Rules
from spades_sdk.view import View

if TYPE_CHECKING:
    from spades_sdk.v1 import spades_pb2 as pb

# A reply is sent this many times in a move's time, within these seconds. That leaves a slow
# decision last in its reply, where it pays for itself, and the others add little to its bill.
_REPLIES_A_MOVE, SOONEST_REPLY, _LATEST_REPLY = 40, 0.003, 0.025
_BLIND_NIL, _BID, _PLAY = (KIND_NUMBERS[kind] for kind in ("blind_nil", "bid", "play"))

Question = tuple[Any, int, "Facts | pb.Decision"]
"""The caller's own key for it, the table, and the decision."""
Answer = tuple[Any, Choice | BaseException, View]
"""The question's key, the choice or what the bot raised, and the view with the bot's remarks."""


class Reply(NamedTuple):
    answers: list[Answer]
    earlier_seconds: float = 0.0
    """The time that went on all but the last answer."""


class Instances:
    """An instance of the bot for each table. `on_error` is shown whatever the bot raises."""

    def __init__(
        self,
        bot_class: type[Bot],
        rules: Rules,
        options: Mapping[str, str],
        on_error: Callable[[BaseException], None],
        move_time: float = float("inf"),
        caught: tuple[type[BaseException], ...] = (Exception,),
    ) -> None:
        self._class, self._rules, self._options = bot_class, rules, options
        self._on_error, self._caught = on_error, caught
        self._bots: dict[int, Bot] = {}
        self._reply_after = min(max(SOONEST_REPLY, move_time / _REPLIES_A_MOVE), _LATEST_REPLY)
        self.batch_methods = {
            kind: name
            for kind, name in ((_BID, "bid_batch"), (_PLAY, "play_batch"))
            if overrides(bot_class, name)
        }

    def decide(self, questions: list[Question]) -> Iterator[Reply]:
        """Answer each question once, yielding each reply as it falls due."""
        for kind in self.batch_methods:
            if chosen := [each for each in questions if each[2].kind == kind]:
                questions = [each for each in questions if each[2].kind != kind]
                yield from self._decide_together(kind, chosen)
        yield from self._decide_each(questions)

    def choose(
        self, table: int, decision: Facts | pb.Decision
    ) -> tuple[Choice | BaseException, View]:
        """One decision of a bot that has no `batch_methods`."""
        view, kind = View(decision, self._rules, self._options), decision.kind
        try:
            bot = self._bots.get(table) or self._bot_at(table)
            if kind != _PLAY:
                return _checked(kind, _ask(bot, kind, view)), view
            card = bot.play(view)
            return card if type(card) is Card else _checked(kind, card), view
        except self._caught as error:
            self._on_error(error)
            return error, view

    def tell(self, table: int, result: HandResult | GameResult) -> None:
        try:
            if isinstance(result, HandResult):
                self._bot_at(table).on_hand_end(result)
            else:
                self._bot_at(table).on_game_end(result)
        except self._caught as error:
            self._on_error(error)  # No decision is open to be blamed.

    def close_table(self, table: int) -> None:
        self._bots.pop(table, None)

    def _decide_each(self, questions: list[Question]) -> Iterator[Reply]:
        remaining, choose = iter(questions), self.choose
        while True:
            answers: list[Answer] = []
            began = asked = done = perf_counter()
            due = began + self._reply_after
            for key, table, decision in remaining:
                choice, view = choose(table, decision)
                answers.append((key, choice, view))
                asked, done = done, perf_counter()
                if done > due or done - asked > SOONEST_REPLY:
                    break
            if not answers:
                return
            yield Reply(answers, asked - began)

    def _decide_together(self, kind: int, questions: list[Question]) -> Iterator[Reply]:
        views = [View(decision, self._rules, self._options) for *_, decision in questions]
        try:
            hook = self.batch_methods[kind]
            choices = [_checked(kind, choice) for choice in getattr(self._class, hook)(views)]
            if len(choices) != len(views):
                raise ValueError(f"{hook} gave {len(choices)} answers to {len(views)}")
        except self._caught as error:
            self._on_error(error)
            yield from self._find_culprit(kind, questions, (questions[0][0], error, views[0]))
        else:
            keys: Sequence[Any] = [key for key, *_ in questions]
            yield Reply(list(zip(keys, choices, views, strict=True)))

    def _find_culprit(self, kind: int, questions: list[Question], blame: Answer) -> Iterator[Reply]:
        """Ask singly, so that one bad view costs one game. The oldest pays if none fails."""
        recurred = False
        for question in questions[1:]:
            for reply in self._decide_together(kind, [question]):
                recurred = recurred or isinstance(reply.answers[0][1], BaseException)
                yield reply
        yield from self._decide_together(kind, questions[:1]) if recurred else [Reply([blame])]

    def _bot_at(self, table: int) -> Bot:
        if table not in self._bots:
            self._bots[table] = self._class()
        return self._bots[table]


def _ask(bot: Bot, kind: int, view: View) -> object:
    if kind == _BID:
        return bot.bid(view)
    if kind == _BLIND_NIL:
        return bot.blind_nil(view)
    raise ValueError(f"this SDK knows no decision of kind {kind}; update it")


def _checked(kind: int, choice: Any) -> Choice:
    """NumPy's generator, for one, turns the card that it chooses into a plain integer."""
    if kind == _BLIND_NIL:
        return bool(choice)
    try:
        return int(operator.index(choice)) if kind == _BID else Card(operator.index(choice))
    except (TypeError, ValueError):
        wanted = "bid() must return an int from view.legal_bids"
        if kind == _PLAY:
            wanted = "play() must return a Card from view.legal_cards"
        raise TypeError(f"{wanted}, not {choice!r}") from None
