"""The steps of a check, in order."""

from __future__ import annotations

import asyncio
import random
from collections.abc import Awaitable, Callable, Mapping, Sequence
from time import monotonic

from referee.analysis.check import advice
from referee.analysis.check.cases import SEED, Case, Cases, cases_for, move_at_random
from referee.analysis.check.probe import UNKNOWN_FIELDS, BotFaultError, Connect, Probe
from referee.analysis.check.results import Report, Status, Step
from referee.game.state import Game
from referee.seats import messages
from referee.seats.answers import apply_answer
from referee.seats.clock import TimeControl, format_seconds
from referee.seats.faults import FaultKind
from referee.seats.launch import BotStartError
from referee.text import count_of
from spades_sdk import Card, Rules, wire
from spades_sdk.deals import Dealer
from spades_sdk.v1 import spades_pb2 as pb

# For the steps that could use any amount: a slow bot is asked less.
_STEP_SECONDS = 1.5
_MOST_REPEATS = 200
_MOST_TIMEOUTS = 2


async def check_bot(
    connect: Connect,
    rules: Rules,
    clock: TimeControl,
    options: Mapping[str, str],
    *,
    on_step: Callable[[Step], None] = lambda _: None,
    on_output: Callable[[bytes], None] = lambda _: None,
) -> Report:
    """Check a bot, one process at a time. None is left, even if this is cancelled.

    `connect(on_output)` starts a new process and returns its link, or raises `BotStartError`.
    """
    cases = await asyncio.to_thread(cases_for, rules)
    probe = Probe(lambda: connect(on_output), messages.welcome(rules, clock, options), clock)
    try:
        return await _Check(probe, cases, rules, clock).run(on_step)
    finally:
        probe.close()


class _NotPassedError(Exception):
    """Ends a step with another status than a pass."""

    def __init__(self, status: Status, detail: str, **more: str) -> None:
        super().__init__(detail)
        self.status, self.detail, self.more = status, detail, more


class _Check:
    """Each step returns what it saw, or raises."""

    def __init__(self, probe: Probe, cases: Cases, rules: Rules, clock: TimeControl) -> None:
        self._probe, self._cases, self._rules, self._clock = probe, cases, rules, clock
        self._stop_reason = ""
        self._timeouts = 0
        self._bad_hello = ""
        self._mid_hand: Case | None = None
        self._needs_history = False
        self._first_answers: dict[Case, tuple[int, str]] = {}
        self._deterministic: bool | None = None

    async def run(self, on_step: Callable[[Step], None]) -> Report:
        plan: dict[str, Callable[[], Awaitable[str]]] = {
            "start-up": self._start_up,
            "hello": self._hello,
            "blind-nil": self._blind_nil,
            "bids": lambda: self._ask_each(self._cases.bids),
            "whole-hand": self._whole_hand,
            "restart": self._restart,
            "leads": lambda: self._ask_each(self._cases.leads),
            "follows": lambda: self._ask_each(self._cases.follows),
            "all-spades": lambda: self._ask_each(self._cases.all_spades),
            "batches": self._batches,
            "unknown-fields": self._unknown_fields,
            "clock": self._empty_bank,
            "determinism": self._determinism,
            "shutdown": self._shutdown,
        }
        steps = []
        for name, work in plan.items():
            steps.append(await self._take(name, work))
            on_step(steps[-1])
        return Report(tuple(steps), self._deterministic)

    async def _take(self, name: str, work: Callable[[], Awaitable[str]]) -> Step:
        if self._stop_reason:
            return Step(name, Status.NOT_RUN, self._stop_reason)
        try:
            return Step(name, Status.PASSED, await work())
        except _NotPassedError as ending:
            return Step(name, ending.status, ending.detail, **ending.more)
        except BotStartError as error:
            self._stop_reason = "the bot does not start"
            is_first = self._probe.starts == 1
            detail = error.problem if is_first else f"on a later start, it {error.problem}"
            fix = advice.START if is_first else advice.START_AGAIN
            return Step(name, Status.FAILED, detail, fix=fix, log=error.log_tail)
        except BotFaultError as error:
            fault, case = error.fault, error.case
            self._timeouts += fault.kind is FaultKind.TIMEOUT
            if self._timeouts == _MOST_TIMEOUTS:
                self._stop_reason = "the bot keeps running out of time"
            detail, fix = f"{case.label}: {fault.detail}", advice.fix_for(name, error)
            return Step(name, Status.FAILED, detail, str(case), fix, fault.trace)

    async def _ask(self, cases: Sequence[Case]) -> None:
        if self._needs_history and any(case.kind == messages.PLAY for case in cases):
            raise _NotPassedError(Status.NOT_RUN, "needs restart to pass")
        for case, answer in zip(cases, await self._probe.ask(cases), strict=True):
            self._first_answers.setdefault(case, (self._probe.starts, _spelled(answer)))

    async def _ask_each(self, cases: Sequence[Case]) -> str:
        if not cases:
            raise _NotPassedError(Status.NOT_RUN, "these rules lead to no such position")
        for case in cases:
            await self._ask([case])
        return f"legal answers in {count_of(len(cases), 'position')}"

    def _known_good(self, *groups: Sequence[Case]) -> list[Case]:
        """Cases that the bot has answered, so that a new failure has only one cause."""
        cases = [group[0] for group in groups if group and group[0] in self._first_answers]
        if not cases:
            raise _NotPassedError(Status.NOT_RUN, "needs a legal bid or card first")
        return cases

    async def _start_up(self) -> str:
        began = monotonic()
        try:
            await self._probe.link()
        except BotStartError as error:
            if "protocol_version" not in error.problem:
                raise
            self._bad_hello = error.problem
        return f"connected in {format_seconds(monotonic() - began)}"

    async def _hello(self) -> str:
        if self._bad_hello:
            self._stop_reason = "needs hello to pass"
            raise _NotPassedError(Status.FAILED, self._bad_hello, fix=advice.HELLO)
        hello = (await self._probe.link()).hello
        return f"protocol version {hello.protocol_version}, max_batch {hello.max_batch}"

    async def _blind_nil(self) -> str:
        if not (await self._probe.link()).hello.may_bid_blind_nil:
            raise _NotPassedError(Status.NOT_RUN, "its hello says that it never bids blind nil")
        return await self._ask_each(self._cases.blind_nil)

    async def _whole_hand(self) -> str:
        """North's part in a hand, at one table, and then the news of how that table ended."""
        game, dealer, rng = Game(self._rules), Dealer(SEED), random.Random(SEED)
        game.start_hand(dealer.deal(0, 0))
        seat, asked = self._probe.new_seat(), []
        hello = (await self._probe.link()).hello
        offers_pass = all(case in self._first_answers for case in self._cases.blind_nil)
        if hello.may_bid_blind_nil and game.may_bid_blind_nil and offers_pass:
            offer = Case.at(game, "the blind nil offer", messages.BLIND_NIL)
            apply_answer(game, offer.kind, *await self._probe.ask([offer], seat))
        while game.hand.totals is None:
            if game.turn != 0:
                move_at_random(game, rng)
                continue
            trick = len(game.hand.position.played) // 4 + 1
            asked.append(case := Case.at(game, "the bid" if game.is_bidding else f"trick {trick}"))
            apply_answer(game, case.kind, *await self._probe.ask([case], seat))
        results = [messages.hand_result_field(game, 0, seat.table)]
        if game.outcome is None:
            game.start_hand(dealer.deal(0, 1))
            game.forfeit()
        results.append(messages.game_result_field(game, 0, seat.table))
        news = [*(results if hello.wants_results else ()), messages.closed_table_field(seat.table)]
        (await self._probe.link()).send(messages.batch(news))
        await self._probe.ask([Case.at(asked[0].game, "after a batch with no decisions")])
        self._mid_hand = asked[len(asked) // 2]
        return "played a hand out, and went on after its table closed"

    async def _restart(self) -> str:
        if self._mid_hand is None:
            raise _NotPassedError(Status.NOT_RUN, "needs whole-hand to pass")
        self._probe.restart()
        # The later steps also begin in mid-hand, and would only repeat a failure here.
        self._needs_history = True
        await self._probe.ask([self._mid_hand])
        self._needs_history = False
        return f"a fresh process took over at {self._mid_hand.label}"

    async def _batches(self) -> str:
        most = min((await self._probe.link()).hello.max_batch, wire.MAX_BATCH)
        if most <= 1:
            raise _NotPassedError(Status.NOT_RUN, "its hello asks for one decision at a time")
        # Small enough that even a bot which holds all its answers back is in time.
        budget = min(_STEP_SECONDS, (self._clock.move_time + self._clock.time_bank) / 4)
        size = 2
        while True:
            began = monotonic()
            try:
                await self._ask(self._cases.mixed[:size])
            except BotFaultError as error:
                # If it fails when asked alone too, batching is not what needs mending.
                if error.fault.kind is not FaultKind.TIMEOUT:
                    await self._probe.ask([error.case])
                raise
            answered = f"answered {size:,} decisions in one batch"
            if size == most:
                return answered
            larger = min(most, int(size * min(8, budget / (monotonic() - began))))
            if larger < min(most, 2 * size):
                return f"{answered}; at its pace, {most:,} would take too long to try"
            size = larger

    async def _unknown_fields(self) -> str:
        cases = self._known_good(self._cases.bids, self._cases.leads)
        self._probe.restart(unknown_fields=True)
        try:
            (await self._probe.link()).send(UNKNOWN_FIELDS)
            await self._ask_each(cases)
        except BotFaultError:
            self._probe.restart()
            raise
        return "ignored new fields and a new kind of message"

    async def _empty_bank(self) -> str:
        for case in self._known_good(self._cases.bids, self._cases.leads, self._cases.follows):
            hurried = Case(f"{case.label}, with an empty bank", case.game, case.kind)
            await self._probe.ask([hurried], self._probe.new_seat(bank=0))
        return (
            f"kept to {format_seconds(self._clock.move_time)} a move with an empty bank; "
            f"its slowest reply so far took {format_seconds(self._probe.slowest)}"
        )

    async def _determinism(self) -> str:
        earlier = [
            (case, answer)
            for case, (start, answer) in self._first_answers.items()
            if start < self._probe.starts and not case.is_forced
        ][:_MOST_REPEATS]
        if not earlier:
            raise _NotPassedError(Status.NOT_RUN, "needs legal answers from an earlier process")
        # Another order shows up a generator that is seeded only once.
        random.Random(SEED).shuffle(earlier)
        await self._probe.link()
        deadline, repeats = monotonic() + _STEP_SECONDS, 0
        for case, before in earlier:
            (answer,) = await self._probe.ask([case])
            if (now := _spelled(answer)) != before:
                self._deterministic = False
                detail = f"not deterministic: chose {before}, then {now} for the same decision"
                raise _NotPassedError(
                    Status.NOTE, detail, position=str(case), fix=advice.DETERMINISM
                )
            repeats += 1
            if repeats >= 4 and monotonic() > deadline:
                break
        self._deterministic = True
        return f"deterministic: another process repeated {count_of(repeats, 'choice')}"

    async def _shutdown(self) -> str:
        link = await self._probe.link()
        if link.process is None:
            raise _NotPassedError(Status.NOT_RUN, "the referee did not start its process")
        if not link.is_open:
            fault = await link.why_ended()
            detail = f"{fault.detail} before the stream ended"
            raise _NotPassedError(Status.FAILED, detail, fix=advice.STAY, log=fault.trace)
        began = monotonic()
        await self._probe.finish()
        after = f"{format_seconds(monotonic() - began)} after the stream ended"
        if not link.process.exited.done():
            detail = f"was still running {after}"
            raise _NotPassedError(Status.FAILED, detail, fix=advice.SHUTDOWN, log=link.log_tail())
        return f"{link.process.describe_exit()}, {after}"


def _spelled(answer: pb.Answer) -> str:
    if answer.HasField("card"):
        return str(Card(answer.card))
    if answer.HasField("bid"):
        return f"a bid of {answer.bid}"
    return "blind nil" if answer.blind_nil else "no blind nil"
