"""Putting one recorded decision to a bot again."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from referee.bots.spec import BotSpec
from referee.errors import InputError
from referee.game.state import Game
from referee.matches.runner import run_together
from referee.records.find import find_game
from referee.records.header import Header
from referee.records.lines import BidValue, FaultLine, GameLine
from referee.records.rerun import Rerun, Step
from referee.records.verify import deal_sequence
from referee.seats import messages
from referee.seats.agent import Agent
from referee.seats.answers import apply_answer
from referee.seats.clock import BotClock
from referee.seats.faults import Fault
from referee.seats.launch import Launcher
from referee.seats.messages import BID, BLIND_NIL, PLAY
from spades_sdk import Card, View, wire
from spades_sdk.deals import Dealer
from spades_sdk.v1 import spades_pb2 as pb


@dataclass(frozen=True)
class Moment:
    """A recorded game, stopped just before one decision."""

    header: Header
    line: GameLine
    game: Game
    step: Step

    @property
    def note(self) -> str:
        place = self.step.hand, self.step.decision
        notes = self.line.get("notes", ())
        return next((n["text"] for n in notes if (n["hand"], n["decision"]) == place), "")

    @property
    def fault(self) -> FaultLine | None:
        return self.line["faults"][0] if self.step.choice is None else None

    def message(self, kind: pb.DecisionKind) -> pb.Decision:
        sequence = deal_sequence(self.line, self.header)
        seeds = Dealer(self.header.seed).bot_seeds(sequence, self.step.hand)
        seed = seeds[messages.seed_index(self.game, kind)]
        return messages.decision_message(self.game, kind, table=1, seed=seed)


@dataclass(frozen=True)
class Reply:
    """What a bot made of the last view that it was sent. After a fault there is no choice."""

    view: View
    choice: BidValue | Card | None
    note: str
    fault: Fault | None
    declined_blind_nil: bool


def find_moment(path: Path, game: int | None, hand: int | None, decision: int | None) -> Moment:
    """Without a hand and a decision, the one at which the game was forfeited."""
    header, line = find_game(path, game)
    steps = list(Rerun(line, header.rules))
    last, name = steps[-1], f"game {line['game']}"
    if hand is None and decision is None and last.choice is None:
        hand, decision = last.hand, last.decision
    if hand is None or not 0 <= hand <= last.hand:
        raise _out_of_range("--hand", hand, f"{name} has hands 0 to {last.hand}")
    most = last.decision if hand == last.hand else 55
    if decision is None or not 0 <= decision <= most:
        held = f"hand {hand} of {name} has decisions 0 to {most} (the first four are its bids)"
        raise _out_of_range("--decision", decision, held)
    rerun = Rerun(line, header.rules)
    step = next(step for step in rerun if (step.hand, step.decision) == (hand, decision))
    return Moment(header, line, rerun.game, step)


def _out_of_range(flag: str, number: int | None, held: str) -> InputError:
    problem = "is missing" if number is None else f"{number} is out of range"
    return InputError(f"{flag} {problem}; {held}")


async def ask_again(
    moment: Moment, spec: BotSpec, launcher: Launcher, on_output: Callable[[bytes], None]
) -> Reply:
    """Start the bot and ask it, off the clock. Its move is made in `moment.game`."""
    connect = partial(launcher.connect, spec, on_output, spec.name)
    welcome = messages.welcome(moment.header.rules, None, spec.options)
    with (
        closing(BotClock()) as clock,
        closing(Agent(spec.name, connect, welcome, None, clock, asyncio.Semaphore())) as agent,
    ):
        await agent.start()
        question = _Question(moment, spec, agent)
        await run_together([agent.run(), question.settled.wait()], asyncio.FIRST_COMPLETED)
        await agent.finish()
    return question.reply


class _Question:
    """Asks itself: the blind nil offer if there is one, and then the bid or the card."""

    bank = 0.0
    reply: Reply

    def __init__(self, moment: Moment, spec: BotSpec, agent: Agent) -> None:
        self.settled = asyncio.Event()
        self._moment, self._spec, self._agent = moment, spec, agent
        self._note = ""
        self._declined = False
        offered = agent.hello.may_bid_blind_nil and moment.game.may_bid_blind_nil
        self._ask(PLAY if not moment.game.is_bidding else BLIND_NIL if offered else BID)

    def draw_on_bank(self, seconds: float) -> None:
        """There is no clock."""

    def encode(self, id: int) -> bytes:
        return messages.decision_field(self._message, id)

    def answer(self, answer: pb.Answer, microseconds: int) -> None:
        kind = self._message.kind
        self._note = answer.note[: wire.MAX_NOTE_CHARS] or self._note
        if fault := apply_answer(self._moment.game, kind, answer):
            self.forfeit(fault)
        elif kind == PLAY:
            self._settle(Card(answer.card), None)
        elif kind == BID:
            self._settle(answer.bid or "nil", None)
        elif answer.blind_nil:
            self._settle("blind_nil", None)
        else:
            self._declined = True
            self._ask(BID)

    def forfeit(self, fault: Fault) -> None:
        self._settle(None, fault)

    def _ask(self, kind: pb.DecisionKind) -> None:
        self._message = self._moment.message(kind)
        self._agent.ask(self)

    def _settle(self, choice: BidValue | Card | None, fault: Fault | None) -> None:
        view = View(self._message, self._moment.header.rules, self._spec.options)
        self.reply = Reply(view, choice, self._note, fault, self._declined)
        self.settled.set()
