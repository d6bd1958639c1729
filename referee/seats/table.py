"""A game with agents in its seats. Every command asks its bots through this."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping

from referee.seats import messages
from referee.seats.agent import Agent
from referee.seats.faults import Fault, FaultError, FaultKind
from spades_sdk import Card, Game, IllegalCardError, Position, wire
from spades_sdk.deals import SEEDS_PER_SEAT
from spades_sdk.hand import Choice, Hand, IllegalBidError
from spades_sdk.moves import Move, bid_of, pass_offer
from spades_sdk.v1 import spades_pb2 as pb

_FIELD_FOR = {"blind_nil": "blind_nil", "bid": "bid", "play": "card"}
_LAST_CARD = 51


class Table:
    """Plays a game on by a step, a move or a hand. Close it when its seats are done.

    Each of these raises `FaultError` if a bot fails, with the game still at that decision.
    """

    def __init__(self, game: Game, agents: Mapping[int, Agent]) -> None:
        self.game = game
        self.seats = {number: Seat(self, number, agent) for number, agent in agents.items()}
        self.notes: dict[tuple[int, int], str] = {}
        """By hand and decision."""
        self.open_hand: Hand | None = None
        """Set while a whole hand is played, so that each answer asks the next seat itself."""

    async def play_step(self) -> Choice:
        """Ask the seat on turn just what the game waits for."""
        self._stopped: asyncio.Future[Choice] = asyncio.Future()
        self.seats[self.game.turn].ask()
        return await self._stopped

    async def play_move(self) -> Move:
        """Ask for one card, or for one bid with the blind nil offer before it."""
        hand, seat = self.game.hand, self.game.turn
        decision = hand.decision
        self._pass_unwanted_offer()
        while hand.decision == decision:
            await self.play_step()
        return bid_of(hand, seat) if decision < 4 else Card(hand.position.played[-1])

    async def play_hand(self) -> Hand:
        hand = self.open_hand = self.game.hand
        self._pass_unwanted_offer()
        try:
            await self.play_step()
        finally:
            self.open_hand = None
        return hand

    def tell_hand_result(self, hand: Hand) -> None:
        for seat in self.seats.values():
            if seat.agent.hello.wants_results:
                seat.agent.tell(messages.hand_result_field(hand, seat.number, seat.table_id))

    def close(self) -> None:
        for seat in self.seats.values():
            seat.agent.tell(messages.closed_table_field(seat.table_id))
        self.seats = {}  # Breaks the cycle, so that the game is freed at once.

    def tell_game_result(self) -> None:
        for seat in self.seats.values():
            if seat.agent.hello.wants_results:
                seat.agent.tell(messages.game_result_field(self.game, seat.number, seat.table_id))

    def go_on(self, choice: Choice) -> None:
        """Called by a seat whose choice has been applied."""
        if self.open_hand and not self.open_hand.totals:
            self._pass_unwanted_offer()
            self.seats[self.game.turn].ask()
        elif not self._stopped.done():
            self._stopped.set_result(choice)

    def stop(self, error: FaultError) -> None:
        if not self._stopped.done():
            self._stopped.set_exception(error)

    def _pass_unwanted_offer(self) -> None:
        if not self.seats[self.game.turn].agent.hello.may_bid_blind_nil:
            pass_offer(self.game)


class Seat:
    """An agent's place at one table, and the `Question` that the agent is asked there.

    `encode` and `answer` run for every card, so they reach into the position directly.
    """

    __slots__ = (
        "_facts",
        "_offer_time",
        "_position",
        "_prefix",
        "_seeds",
        "_table",
        "agent",
        "bank",
        "declined_offers",
        "number",
        "table_id",
        "times",
    )

    def __init__(self, table: Table, number: int, agent: Agent) -> None:
        self.agent, self.number = agent, number
        self.table_id = agent.new_table_id()
        self.times: list[int] = []
        """Microseconds for each move."""
        self.declined_offers = 0
        self._table = table
        self._offer_time = 0
        self.set_bank(agent.control.time_bank if agent.control else 0.0)

    def ask(self) -> None:
        self.agent.ask(self)

    def draw_on_bank(self, seconds: float) -> None:
        self.set_bank(self.bank - seconds)

    def set_bank(self, seconds: float) -> None:
        self.bank: float = seconds
        control = self.agent.control
        time_left = int((control.move_time + seconds) * 1000) if control else None
        self._facts = messages.seat_facts(self.number, self.table_id, time_left)
        self._position: Position | None = None
        """The play that `_prefix` and `_seeds` were made for."""

    def encode(self, id: int) -> bytes:
        hand = self._table.game.hand
        position = hand.position
        if position is not self._position:
            self._prefix = messages.decision_prefix(hand, self._facts)
            if hand.kind != "play":
                self._position = None
                return messages.bidding_field(self._prefix, hand, id)
            first = self.number * SEEDS_PER_SEAT + 2
            self._position, self._seeds = position, hand.seeds[first : first + 13]
        seed = self._seeds[len(position.played) >> 2]
        return messages.play_field(self._prefix, position, id, seed)

    def answer(self, answer: pb.Answer, microseconds: int) -> None:
        table = self._table
        if answer.note:
            hand = table.game.hand
            table.notes[hand.number, hand.decision] = answer.note[: wire.MAX_NOTE_CHARS]
        if (open_hand := table.open_hand) and open_hand.kind == "play":
            position, card = open_hand.position, answer.card
            if len(position.played) < _LAST_CARD and 0 < card < 64 and card in position.legal:
                position.play(card)
                self.times.append(microseconds)
                seat = table.seats[position.turn]
                seat.agent.ask(seat)
                return
        self._answer_in_general(answer, microseconds)

    def forfeit(self, fault: Fault) -> None:
        self._table.stop(FaultError(self.agent.name, self.number, fault))

    def _answer_in_general(self, answer: pb.Answer, microseconds: int) -> None:
        choice = _apply(self._table.game, answer)
        if choice is False:
            self.declined_offers += 1
            self._offer_time = microseconds
        else:
            self.times.append(self._offer_time + microseconds)
            self._offer_time = 0
        if isinstance(choice, Fault):
            self.forfeit(choice)
        else:
            self._table.go_on(choice)


def _apply(game: Game, answer: pb.Answer) -> Choice | Fault:
    """The choice that the answer has made, or what is wrong with it."""
    given, wanted = answer.WhichOneof("choice"), _FIELD_FOR[game.kind]
    if given == "error":
        what = answer.error.message[: wire.MAX_ERROR_CHARS].strip() or "an error without a message"
        if what.startswith(prefix := f"{wire.StdioError.__name__}: "):
            return Fault(FaultKind.PROTOCOL, what.removeprefix(prefix))
        return Fault(FaultKind.CRASH, f"raised {what}", answer.error.trace[: wire.MAX_TRACE_CHARS])
    if given != wanted:
        sent = f"the field {given}" if given else "no choice"
        return Fault(FaultKind.PROTOCOL, f"answered with {sent}, where {wanted} was asked for")
    try:
        choice: Choice = Card(answer.card) if wanted == "card" else getattr(answer, wanted)
        game.apply(choice)
    except (IllegalBidError, IllegalCardError) as error:
        return Fault(FaultKind.ILLEGAL, str(error))
    except ValueError:
        legal = " ".join(map(str, game.hand.position.legal_cards))
        return Fault(FaultKind.ILLEGAL, f"played {answer.card}, which is no card; legal: {legal}")
    return choice
