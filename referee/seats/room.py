"""Everyone who plays in one run. Every command seats its bots through this."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from contextlib import AsyncExitStack, closing
from functools import partial
from time import monotonic
from typing import Any, Self, TypeVar

from referee.bots.spec import BotSpec, SpecKind
from referee.processes.loop import run_together
from referee.processes.machine import usable_cores
from referee.seats import messages, sizing
from referee.seats.agent import Agent
from referee.seats.clock import BotClock, TimeControl
from referee.seats.in_process import ClassAgent
from referee.seats.launch import Launcher, labelled
from referee.seats.link import Link
from referee.seats.link_agent import LinkAgent
from referee.seats.listener import Listener
from referee.seats.person import PersonAgent
from referee.seats.slots import Slots
from spades_sdk import Rules

T = TypeVar("T")

Remotes = Mapping[str, Callable[[], Awaitable[Link]]]
"""How to reach the bots that run elsewhere, by name."""

_WATCH_SECONDS = 0.05
_LONG_WAIT_SECONDS = 3.0


class Room:
    """Use it with `async with`: `seat` the bots, then `run` work that asks them at tables.

    However it ends, no bot process is left.
    """

    def __init__(
        self,
        launcher: Launcher,
        rules: Rules,
        control: TimeControl | None,
        listener: Listener,
        concurrency: int = 1,
        remotes: Remotes | None = None,
    ) -> None:
        self.agents: dict[str, Agent] = {}
        """By a label that names the bot and its role."""
        self.rate = 0.0
        """Answers a second of late, from all the bots."""
        self._launcher, self._rules, self._control = launcher, rules, control
        self._listener, self._remotes = listener, remotes or {}
        self._concurrency, self._slots = concurrency, Slots(concurrency)
        self._held = AsyncExitStack()

    async def __aenter__(self) -> Self:
        await self._held.enter_async_context(self._launcher)
        self.clock = self._launcher.clock = self._held.enter_context(closing(BotClock()))
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._held.aclose()

    @property
    def answered(self) -> int:
        return sum(agent.answered for agent in self.agents.values())

    def seat(self, spec: BotSpec, role: str) -> Agent:
        """The agent for this bot in this role. Each role is a process, if the referee starts it."""
        role = role if spec.is_program else spec.name
        label = spec.name if role == spec.name else f"{spec.name} [{role}]"
        if label not in self.agents:
            self.agents[label] = self._held.enter_context(closing(self._new_agent(spec, role)))
        return self.agents[label]

    async def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Start the bots that are not running, and answer the work's questions until it ends."""
        agents = self.agents.values()
        with closing(work):
            await run_together([agent.start() for agent in agents], asyncio.FIRST_EXCEPTION)
            serving = [work, self._watch(), *(agent.run() for agent in agents)]
            result: T = (await run_together(serving, asyncio.FIRST_COMPLETED))[0]
        return result

    async def dismiss(self) -> None:
        """Deliver the last results, and let the bots exit by themselves."""
        await asyncio.gather(*(agent.finish() for agent in self.agents.values()))

    def _new_agent(self, spec: BotSpec, role: str) -> Agent:
        output: Callable[[bytes], None] = partial(self._listener.bot_printed, spec.name)
        output = labelled(role, output) if role else output
        options, rules, slots = spec.played_options(), self._rules, self._slots
        if spec.kind is SpecKind.CLASS:
            assert spec.bot_class
            return ClassAgent(spec.name, spec.bot_class, rules, options, output, self.clock, slots)
        if spec.kind is SpecKind.PERSON:
            return PersonAgent(spec.name, slots)
        remote = self._remotes.get(spec.name)
        connect = remote or partial(self._launcher.connect, spec, output, role)
        # A manual bot may sit at a breakpoint.
        control = None if spec.kind is SpecKind.MANUAL else self._control
        welcome = messages.welcome(rules, control, options)
        return LinkAgent(spec.name, connect, welcome, control, self.clock, slots)

    async def _watch(self) -> None:
        """Keep `rate` and the slots up to date, and report long waits."""
        answered, since = self.answered, monotonic()
        awaited: list[str] = []
        cores = usable_cores()
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            total, now = self.answered, monotonic()
            self.rate = (self.rate + (total - answered) / (now - since)) / 2
            answered, since = total, now
            self._slots.resize(sizing.thinking_at_once(self.rate, self._concurrency, cores))
            slow = [
                label
                for label, agent in self.agents.items()
                if now - (agent.waiting_since or now) > _LONG_WAIT_SECONDS
            ]
            if slow != awaited:
                awaited = slow
                self._listener.waiting_for(slow)
