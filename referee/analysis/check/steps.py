"""The steps of a check, in order.

A step that does not apply, or needs one that failed, is not run. Nor is any after a second timeout.
A slow bot gets smaller batches and fewer repeats, but always about 60 decisions.
"""

from __future__ import annotations

import asyncio
import math
import random
from collections.abc import Awaitable, Callable, Sequence
from statistics import fmean

from referee.analysis.check import results
from referee.analysis.check.cases import SEED, Case, Cases, cases_for, move_at_random
from referee.analysis.check.probe import UNKNOWN_FIELDS, FailedCaseError, Probe
from referee.analysis.check.results import Report, Status, StepResult
from referee.analysis.check.scores import score_cases
from referee.bots.spec import BotSpec
from referee.processes.system import monotonic
from referee.seats.clock import TimeControl, format_seconds
from referee.seats.faults import FaultKind
from referee.seats.launch import BotStartError, Launcher
from referee.seats.listener import Listener
from referee.seats.room import Room
from referee.seats.table import Table
from referee.text import count_of
from spades_sdk import Card, Game, Rules, wire
from spades_sdk.hand import Choice
from spades_sdk.moves import apply_move, pass_offer
from spades_sdk.rules import nearest

# For the steps that could use any amount: a slow bot is asked less.
_STEP_SECONDS, _GAME_SECONDS = 1.5, 5.0
_MOST_REPEATS = 200
_MOST_TIMEOUTS = 2
# A smaller batch may hold too few of the decisions that a bot thinks long about.
_FEWEST_FOR_PACE = 56


async def check_bot(
    spec: BotSpec,
    launcher: Launcher,
    rules: Rules,
    clock: TimeControl,
    *,
    on_step: Callable[[StepResult], None] = lambda _: None,
    on_output: Callable[[bytes], None] = lambda _: None,
) -> Report:
    """Check a built bot, one process at a time. None is left, even if this is cancelled."""

    class Output(Listener):
        def bot_printed(self, bot: str, data: bytes) -> None:
            on_output(data)

    cases = await asyncio.to_thread(cases_for, rules)
    async with Room(launcher, rules, clock, Output()) as room:
        return await _Check(Probe(room, spec), cases, rules, clock, bool(spec.stdio)).run(on_step)


class _NotPassedError(Exception):
    """Ends a step with another status than a pass."""

    def __init__(self, status: Status, detail: str, **more: str) -> None:
        super().__init__(detail)
        self.status, self.detail, self.more = status, detail, more


class _Check:
    """Each step returns what it saw, or raises."""

    def __init__(
        self, probe: Probe, cases: Cases, rules: Rules, clock: TimeControl, is_stdio: bool
    ) -> None:
        self._probe, self._cases, self._rules, self._clock = probe, cases, rules, clock
        self._agent, self._is_stdio = probe.agent, is_stdio
        self._stop_reason = ""
        self._timeouts = 0
        self._bad_hello = ""
        self._mid_hand: Case | None = None
        self._needs_history = False
        self._first_answers: dict[Case, tuple[int, str]] = {}
        self._deterministic: bool | None = None
        self._has_failed = False
        self._times_in_play: list[float] = []
        self._pace_in_batch = math.inf

    async def run(self, on_step: Callable[[StepResult], None]) -> Report:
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
            "scores": self._scores,
            "whole-game": self._whole_game,
            "unknown-fields": self._unknown_fields,
            "clock": self._empty_bank,
            "determinism": self._determinism,
            "shutdown": self._shutdown,
        }
        steps = []
        for name, work in plan.items():
            steps.append(await self._take(name, work))
            self._has_failed |= steps[-1].status is Status.FAILED
            on_step(steps[-1])
        times = self._times_in_play
        pace = min(fmean(times), self._pace_in_batch) if times else None
        return Report(tuple(steps), self._deterministic, pace)

    async def _take(self, name: str, work: Callable[[], Awaitable[str]]) -> StepResult:
        if self._stop_reason:
            return StepResult(name, Status.NOT_RUN, self._stop_reason)
        try:
            return StepResult(name, Status.PASSED, await work())
        except _NotPassedError as ending:
            return StepResult(name, ending.status, ending.detail, **ending.more)
        except BotStartError as error:
            self._stop_reason = "the bot does not start"
            is_first = self._agent.starts == 1
            detail = error.problem if is_first else f"on a later start, it {error.problem}"
            fix = error.fix if is_first else results.START_AGAIN
            return StepResult(name, Status.FAILED, detail, fix=fix, log=error.log_tail)
        except FailedCaseError as error:
            fault, case = error.fault, error.case
            self._timeouts += fault.kind is FaultKind.TIMEOUT
            if self._timeouts == _MOST_TIMEOUTS:
                self._stop_reason = "the bot keeps running out of time"
            detail, fix = (
                f"{case.label}: {fault.detail}",
                results.fix_for(name, error, self._is_stdio),
            )
            return StepResult(name, Status.FAILED, detail, str(case), fix, fault.trace)

    async def _ask(self, cases: Sequence[Case]) -> None:
        if self._needs_history and any(case.game.kind == "play" for case in cases):
            raise _NotPassedError(Status.NOT_RUN, "needs restart to pass")
        for case, answer in zip(cases, await self._probe.ask(cases), strict=True):
            self._first_answers.setdefault(case, (self._agent.starts, _spelled(answer)))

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
            await self._agent.start()
        except BotStartError as error:
            if error.fix or "protocol_version" not in error.problem:
                raise
            self._bad_hello = error.problem
        return f"connected in {format_seconds(monotonic() - began)}"

    async def _hello(self) -> str:
        if self._bad_hello:
            self._stop_reason = "needs hello to pass"
            raise _NotPassedError(Status.FAILED, self._bad_hello, fix=results.HELLO)
        hello = (await self._agent.start()).hello
        return f"protocol version {hello.protocol_version}, max_batch {hello.max_batch}"

    async def _blind_nil(self) -> str:
        if not (await self._agent.start()).hello.may_bid_blind_nil:
            why = "its hello says that it never bids blind nil"
            if self._is_stdio:
                why = "its bot.toml does not have blind_nil = true"
            raise _NotPassedError(Status.NOT_RUN, why)
        return await self._ask_each(self._cases.blind_nil)

    async def _whole_hand(self) -> str:
        """North's part in a hand, at one table, and then the news of how that table ended."""
        game, rng, agent = Game(self._rules, SEED), random.Random(SEED), self._agent
        link, hand, table, asked = await agent.start(), game.hand, Table(game, {0: agent}), []
        offers_pass = all(case in self._first_answers for case in self._cases.blind_nil)
        if link.hello.may_bid_blind_nil and game.kind == "blind_nil" and offers_pass:
            await self._probe.ask_at([table], [Case.at(game, "the blind nil offer", offer=True)])
        while hand.totals is None:
            if game.turn != 0:
                move_at_random(game, rng)
                continue
            pass_offer(game)
            trick = hand.decision // 4
            asked.append(Case.at(game, f"trick {trick}" if trick else "the bid"))
            await self._play_on(table, asked[-1])
        if game.outcome is None:
            game.forfeit()
        table.tell_hand_result(hand)
        table.tell_game_result()
        table.close()
        agent.send_news()
        await self._probe.ask([Case.at(asked[0].game, "after a batch with no decisions")])
        self._mid_hand = asked[len(asked) // 2]
        return "played a hand out, and went on after its table closed"

    async def _play_on(self, table: Table, case: Case) -> None:
        """Ask for the next move of a game. Such moves, in their natural mix, give the pace."""
        earlier = len(self._probe.times)
        await self._probe.ask_at([table], [case])
        self._times_in_play += self._probe.times[earlier:]

    def _require_no_failure(self) -> None:
        """For a step that asks a bit of everything, and would only repeat a failure."""
        if self._has_failed:
            raise _NotPassedError(Status.NOT_RUN, "needs the steps before it to pass")

    async def _scores(self) -> str:
        self._require_no_failure()
        extremes, others = await asyncio.to_thread(score_cases, self._rules)
        wants_offers = (await self._agent.start()).hello.may_bid_blind_nil
        deadline, scores = monotonic() + _STEP_SECONDS, []
        for case in (*extremes, *others[:_MOST_REPEATS]):
            if case not in extremes and monotonic() > deadline:
                break
            if wants_offers or case.game.kind != "blind_nil":
                await self._probe.ask([case])
                scores.append(case.game.totals.score)
        return (
            f"legal answers in {count_of(len(scores), 'position')} of whole games, "
            f"at scores from {min(map(min, scores))} to {max(map(max, scores))}"
        )

    async def _whole_game(self) -> str:
        """East's part in a game at one table, for as long as there is time."""
        self._require_no_failure()
        game, rng, agent = Game(self._rules, SEED, sequence=1), random.Random(SEED), self._agent
        wants_offers = (await agent.start()).hello.may_bid_blind_nil
        table, deadline = Table(game, {1: agent}), monotonic() + _GAME_SECONDS
        while game.outcome is None and monotonic() < deadline:
            hand = game.hand
            if game.turn == 1:
                if not wants_offers:
                    pass_offer(game)
                label = f"hand {hand.number} of a game at one table"
                await self._play_on(table, Case.at(game, label, offer=True))
            elif game.kind == "play":
                move_at_random(game, rng)
            else:  # Modest bids, so that somebody reaches the target.
                apply_move(game, nearest(hand.legal_bids, 2 + game.turn // 2))
            if hand.totals:
                table.tell_hand_result(hand)
        played = f"played a game of {count_of(len(game.hands), 'hand')} to its end"
        if game.outcome is None:
            played = f"played into hand {game.hand.number}; at its pace, a game would take too long"
            game.forfeit()
        table.tell_game_result()
        table.close()
        await self._probe.ask([Case("after a game's end", self._cases.bids[0].game)])
        return played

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
        most = min((await self._agent.start()).hello.max_batch, wire.MAX_BATCH)
        if most <= 1:
            raise _NotPassedError(Status.NOT_RUN, "its hello asks for one decision at a time")
        # Small enough that even a bot which holds all its answers back is in time.
        budget = min(_STEP_SECONDS, (self._clock.move_time + self._clock.time_bank) / 4)
        size = 2
        while True:
            began = monotonic()
            try:
                await self._ask(self._cases.mixed[:size])
            except FailedCaseError as error:
                # If it fails when asked alone too, batching is not what needs mending.
                if error.fault.kind is not FaultKind.TIMEOUT:
                    await self._probe.ask([error.case])
                raise
            if size >= _FEWEST_FOR_PACE:
                self._pace_in_batch = fmean(self._probe.times[-size:])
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
            (await self._agent.start()).send(UNKNOWN_FIELDS)
            await self._ask_each(cases)
        except FailedCaseError:
            self._probe.restart()
            raise
        return "ignored new fields and a new kind of message"

    async def _empty_bank(self) -> str:
        for case in self._known_good(self._cases.bids, self._cases.leads, self._cases.follows):
            hurried = Case(f"{case.label}, with an empty bank", case.game)
            await self._probe.ask([hurried], bank=0)
        return (
            f"kept to {format_seconds(self._clock.move_time)} a move with an empty bank; "
            f"its slowest reply so far took {format_seconds(max(self._probe.times))}"
        )

    async def _determinism(self) -> str:
        earlier = [
            (case, answer)
            for case, (start, answer) in self._first_answers.items()
            if start < self._agent.starts and not case.is_forced
        ][:_MOST_REPEATS]
        if not earlier:
            raise _NotPassedError(Status.NOT_RUN, "needs legal answers from an earlier process")
        # Another order shows up a generator that is seeded only once.
        random.Random(SEED).shuffle(earlier)
        await self._agent.start()
        deadline, repeats = monotonic() + _STEP_SECONDS, 0
        for case, before in earlier:
            (answer,) = await self._probe.ask([case])
            if (now := _spelled(answer)) != before:
                self._deterministic = False
                detail = f"not deterministic: chose {before}, then {now} for the same decision"
                raise _NotPassedError(
                    Status.NOTE, detail, position=str(case), fix=results.DETERMINISM
                )
            repeats += 1
            if repeats >= 4 and monotonic() > deadline:
                break
        self._deterministic = True
        return f"deterministic: another process repeated {count_of(repeats, 'choice')}"

    async def _shutdown(self) -> str:
        link = await self._agent.start()
        if link.process is None:
            raise _NotPassedError(Status.NOT_RUN, "the referee did not start its process")
        if not link.is_open:
            fault = await link.why_ended()
            detail = f"{fault.detail} before the stream ended"
            raise _NotPassedError(Status.FAILED, detail, fix=results.STAY, log=fault.trace)
        began = monotonic()
        await self._agent.finish()
        after = f"{format_seconds(monotonic() - began)} after the stream ended"
        if not link.process.exited.done():
            detail = f"was still running {after}"
            fix = results.STDIO_SHUTDOWN if self._is_stdio else results.SHUTDOWN
            raise _NotPassedError(Status.FAILED, detail, fix=fix, log=link.log_tail())
        return f"{link.process.describe_exit()}, {after}"


def _spelled(choice: Choice) -> str:
    if isinstance(choice, bool):
        return "blind nil" if choice else "no blind nil"
    return str(choice) if isinstance(choice, Card) else f"a bid of {choice}"
