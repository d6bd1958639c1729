"""One game between a person and three bots, at the same `Table` that matches use."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from contextlib import AsyncExitStack, closing
from functools import partial

from referee.bots.spec import BotSpec
from referee.matches.runner import run_together
from referee.matches.table import Occupant, Table
from referee.playing.card_table import CardTable
from referee.playing.prompts import ask_person
from referee.processes.logs import LogFolder
from referee.records.header import Header
from referee.records.lines import GameLine
from referee.records.writer import RecordWriter
from referee.reports.progress import say
from referee.seats import messages
from referee.seats.agent import Agent, Question
from referee.seats.clock import BotClock, TimeControl
from referee.seats.debugging import DebugLauncher
from referee.seats.faults import Fault, FaultKind
from referee.seats.launch import labelled
from referee.text import printable
from spades_sdk import View
from spades_sdk.deals import Dealer
from spades_sdk.spelling import SEAT_NAMES, SEATS
from spades_sdk.v1 import spades_pb2 as pb

_LEFT = Fault(FaultKind.CRASH, "left the table")
_LONG_WAIT_SECONDS = 3.0


class _Seat:
    """Reports each turn, and passes it on to the bot's agent. The person's seat has none."""

    control: TimeControl | None = None

    def __init__(self, agent: Agent | None, turns: asyncio.Queue[Question | None]) -> None:
        self.hello = agent.hello if agent else pb.Hello(may_bid_blind_nil=True)
        self._agent, self._turns = agent, turns

    def new_table_id(self) -> int:
        return self._agent.new_table_id() if self._agent else 1

    def ask(self, question: Question) -> None:
        self._turns.put_nowait(None if self._agent else question)
        if self._agent:
            self._agent.ask(question)

    def tell(self, field: bytes) -> None:
        if self._agent:
            self._agent.tell(field)


async def play_game(
    header: Header,
    bots: Mapping[int, BotSpec],
    screen: CardTable,
    writer: RecordWriter,
    logs: LogFolder,
) -> None:
    """Play and record the header's one game. The person has the seat that `bots` lacks."""
    async with AsyncExitStack() as stack:
        launcher = await stack.enter_async_context(DebugLauncher(header.startup_time, say, False))
        clock, slots = stack.enter_context(closing(BotClock())), asyncio.Semaphore()
        roles = {
            seat: bot.name if bot.is_manual else SEATS[seat] + "1" for seat, bot in bots.items()
        }
        agents = {}
        for role, bot in {roles[seat]: bot for seat, bot in bots.items()}.items():
            output = labelled(role, partial(logs.write, bot.name))
            connect = partial(launcher.connect, bot, output, role)
            welcome = messages.welcome(header.rules, None, bot.options)
            agent = Agent(bot.name, connect, welcome, None, clock, slots)
            agents[role] = stack.enter_context(closing(agent))
        await run_together([agent.start() for agent in agents.values()], asyncio.FIRST_EXCEPTION)
        seated = [agents[roles[seat]] if seat in bots else None for seat in range(4)]
        work = [_host(header, seated, screen, writer), *(agent.run() for agent in agents.values())]
        await run_together(work, asyncio.FIRST_COMPLETED)
        await asyncio.gather(*(agent.finish() for agent in agents.values()))


async def _host(
    header: Header, agents: list[Agent | None], screen: CardTable, writer: RecordWriter
) -> None:
    assert header.schedule
    turns: asyncio.Queue[Question | None] = asyncio.Queue()
    ended: list[GameLine] = []

    def end(line: GameLine) -> None:
        writer.append(line)
        ended.append(line)
        turns.put_nowait(None)

    seats: list[Occupant] = [_Seat(agent, turns) for agent in agents]
    dealer, loop = Dealer(header.seed, header.deals), asyncio.get_running_loop()
    game = Table(header.schedule.fixture(0), header.rules, dealer, seats, end).game
    while not ended:
        waiting = f"Waiting for {SEAT_NAMES[game.turn]}; Ctrl-C stops the game."
        notice = loop.call_later(_LONG_WAIT_SECONDS, screen.say, waiting, "dim")
        try:
            question = await turns.get()
        finally:
            notice.cancel()
        screen.catch_up(game)
        if question:
            # Reading blocks the loop, which is safe: no bot has a decision open meanwhile.
            (decision,) = pb.Batch.FromString(question.encode(1)).decisions
            started = loop.time()
            try:
                answer = ask_person(screen, View(decision, header.rules, {}))
            except KeyboardInterrupt:
                raise Stopped from None
            if answer is None:
                question.forfeit(_LEFT)
            else:
                question.answer(answer, int(1e6 * (loop.time() - started)))
    screen.catch_up(game)
    for fault in ended[0]["faults"]:
        if agent := agents[seat := SEATS.index(fault["seat"])]:
            screen.say(printable(f"{SEAT_NAMES[seat]} ({agent.name}) {fault['detail']}"), "red")
    screen.show_result(game)


class Stopped(Exception):
    """Ctrl-C at a prompt. A `KeyboardInterrupt` in a task would skip the bots' clean-up."""
