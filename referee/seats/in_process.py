"""A `Bot` class in this process, which is handed its views with nothing encoded."""

from __future__ import annotations

from collections import deque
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
from referee.seats.table import Table
from spades_sdk import Bot, Card, Game, Rules, View, wire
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
        self._news: deque[Callable[[], None]] = deque()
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

    async def play_hand_alone(self, table: Table) -> bool:
        """Where only classes sit, passing each card between two threads would cost the most."""
        agents = [seat.agent for seat in table.seats.values()]
        classes = [x for x in agents if isinstance(x, ClassAgent) and not x._bots.batch_methods]
        if len(classes) < 4:
            return False
        try:
            with self._others:
                await in_calling_thread(partial(self._play_hand, table, classes))
        finally:
            for agent in classes:
                agent._log_errors()
        return True

    @staticmethod
    def _play_hand(table: Table, agents: list[ClassAgent]) -> None:
        hand, seats, spent = table.game.hand, table.seats, [0.0] * 4
        began, cpu_before = perf_counter(), thread_time()
        for agent in agents:
            agent._tell_news()
        try:
            while not hand.totals:
                if hand.kind == "blind_nil":
                    table.pass_unwanted_offer()
                facts = hand.facts()
                agent, seat, asked = agents[facts.seat], seats[facts.seat], perf_counter()
                choice, view = agent._bots.choose(seat.table_id, facts)
                spent[facts.seat] += (seconds := perf_counter() - asked)
                agent.answered += 1
                if type(choice) is Card and not view._estimates:
                    seat.move(choice, view._note, int(1e6 * seconds))
                else:
                    seat.move(*_judged(choice, view), int(1e6 * seconds))
        finally:
            share = (thread_time() - cpu_before) / (perf_counter() - began)
            for agent, seconds in zip(agents, spent, strict=True):
                agent._thought += share * seconds

    async def _serve_batch(self) -> None:
        questions = self._take(self.hello.max_batch)
        replies = self._bots.decide([(each, each.table_id, each.facts()) for each in questions])
        waiting = len(questions)
        while waiting:
            for reply, seconds in await self._take_turn(replies):
                waiting -= len(reply.answers)
                answers: list[Answered] = [(x, *_judged(c, view)) for x, c, view in reply.answers]
                with self._others:
                    self._deliver(answers, seconds, reply.earlier_seconds)

    async def _take_turn(self, replies: Iterator[Reply]) -> list[tuple[Reply, float]]:
        with self._others:
            timed = await in_calling_thread(partial(self._think, replies))
        self._log_errors()
        return timed

    def _think(self, replies: Iterator[Reply]) -> list[tuple[Reply, float]]:
        """Some replies, each with the seconds that it took."""
        cpu_before = thread_time()
        began = since = perf_counter()
        self._tell_news()
        timed = []
        for reply in replies:
            timed.append((reply, (now := perf_counter()) - since))
            if (since := now) - began > _TURN_SECONDS:
                break
        self._thought += thread_time() - cpu_before
        return timed

    def _tell_news(self) -> None:
        while self._news:
            self._news.popleft()()

    def _log_errors(self) -> None:
        while self._errors:
            self._on_output(wire.trace_of(self._errors.pop(0)).encode())

    def _cpu_seconds(self) -> float:
        return self._thought


def _judged(choice: object, view: View) -> tuple[object, str | Remarks]:
    remarks = Remarks(view._note, view._estimates.items()) if view._estimates else view._note
    return _fault(choice) if isinstance(choice, BaseException) else choice, remarks


def _fault(error: BaseException) -> Fault:
    if not isinstance(error, SystemExit):
        return Fault.raised(wire.summary_of(error), wire.trace_of(error)[-wire.MAX_TRACE_CHARS :])
    if isinstance(error.code, str):
        return Fault(FaultKind.CRASH, error.code)
    return Fault(FaultKind.CRASH, f"exited with status {error.code or 0}")
