"""A `Bot` class in this process, which is handed its views with nothing encoded."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from time import perf_counter, thread_time
from types import MappingProxyType

from referee.processes.loop import in_calling_thread
from referee.seats.agent import Agent, Answered
from referee.seats.clock import BotClock
from referee.seats.estimates import Remarks
from referee.seats.faults import Fault, FaultKind
from referee.seats.slots import Slots
from spades_sdk import Bot, Game, Rules, wire
from spades_sdk.hand import Hand
from spades_sdk.instances import Instances, Reply
from spades_sdk.results import game_result, hand_result
from spades_sdk.session import hello_for

# Other work, such as a process's replies and the progress, waits no longer than this.
_TURN_SECONDS = 0.025


class ClassAgent(Agent):
    """The class thinks on the caller's thread. It holds the GIL, so `others` stand still."""

    def __init__(
        self,
        name: str,
        bot_class: type[Bot],
        rules: Rules,
        options: Mapping[str, str],
        on_output: Callable[[bytes], None],
        others: BotClock,
        slots: Slots,
    ) -> None:
        super().__init__(name, None, slots)
        self.hello = hello_for(bot_class, "")
        self._on_output, self._others = on_output, others
        self._thought = 0.0
        self._errors: list[BaseException] = []
        self._news: list[Callable[[], None]] = []
        options = MappingProxyType(dict(sorted(options.items())))
        caught = Exception, SystemExit
        self._bots = Instances(bot_class, rules, options, self._errors.append, caught=caught)

    def tell_hand(self, hand: Hand, seat: int, table: int) -> None:
        self._news.append(partial(self._bots.tell, table, hand_result(hand, seat)))

    def tell_game(self, game: Game, seat: int, table: int) -> None:
        self._news.append(partial(self._bots.tell, table, game_result(game, seat)))

    def close_table(self, table: int) -> None:
        self._news.append(partial(self._bots.close_table, table))

    async def finish(self) -> None:
        await self._take_turn(iter(()))

    async def _serve_batch(self) -> None:
        questions = self._take(self.hello.max_batch)
        replies = self._bots.decide([(each, each.table_id, each.facts()) for each in questions])
        waiting = len(questions)
        while waiting:
            for reply, seconds in await self._take_turn(replies):
                waiting -= len(reply.answers)
                with self._others:
                    self._deliver(_judged(reply), seconds, reply.earlier_seconds)

    async def _take_turn(self, replies: Iterator[Reply]) -> list[tuple[Reply, float]]:
        news, self._news = self._news, []
        with self._others:
            timed, cpu_seconds = await in_calling_thread(partial(_think, news, replies))
        self._thought += cpu_seconds
        while self._errors:
            self._on_output(wire.trace_of(self._errors.pop(0)).encode())
        return timed

    def _cpu_seconds(self) -> float:
        return self._thought


def _think(
    news: list[Callable[[], None]], replies: Iterator[Reply]
) -> tuple[list[tuple[Reply, float]], float]:
    """Some replies, each with the seconds that it took, and the CPU time of them all."""
    cpu_before = thread_time()
    began = since = perf_counter()
    for tell in news:
        tell()
    timed = []
    for reply in replies:
        timed.append((reply, (now := perf_counter()) - since))
        if (since := now) - began > _TURN_SECONDS:
            break
    return timed, thread_time() - cpu_before


def _judged(reply: Reply) -> list[Answered]:
    return [
        (
            question,
            _fault(choice) if isinstance(choice, BaseException) else choice,
            Remarks(view._note, view._estimates.items()) if view._estimates else view._note,
        )
        for question, choice, view in reply.answers
    ]


def _fault(error: BaseException) -> Fault:
    if not isinstance(error, SystemExit):
        return Fault.raised(wire.summary_of(error), wire.trace_of(error)[-wire.MAX_TRACE_CHARS :])
    if isinstance(error.code, str):
        return Fault(FaultKind.CRASH, error.code)
    return Fault(FaultKind.CRASH, f"exited with status {error.code or 0}")
