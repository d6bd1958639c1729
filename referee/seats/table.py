"""A game with agents in its seats. Every command asks its bots through this."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from typing import Any

from referee.seats import messages
from referee.seats.agent import Agent
from referee.seats.estimates import Estimate, Remarks, Spelt, accepted
from referee.seats.faults import Fault, FaultError, FaultKind
from spades_sdk import Card, Game, IllegalCardError, Position, wire
from spades_sdk.deals import SEEDS_PER_SEAT
from spades_sdk.facts import Facts
from spades_sdk.hand import Choice, Hand, IllegalBidError
from spades_sdk.moves import Move, bid_of, pass_offer

_FIELD_FOR = {"blind_nil": "blind_nil", "bid": "bid", "play": "card"}
_FIELD_OF = {bool: "blind_nil", int: "bid", Card: "card", messages.NoCard: "card"}


class Table:
    """Plays a game on by a step, a move or a hand. Close it when its seats are done.

    Each of these raises `FaultError` if a bot fails, with the game still at that decision.
    """

    def __init__(self, game: Game, agents: Mapping[int, Agent]) -> None:
        self.game = game
        self.seats = {number: Seat(self, number, agent) for number, agent in agents.items()}
        self.notes: dict[tuple[int, int], str] = {}
        """By hand and decision."""
        self.estimates: dict[tuple[int, int], dict[Spelt, Estimate]] = {}
        self.open_hand: Hand | None = None
        """Set while a whole hand is played, so that each answer asks the next seat itself."""

    async def play_step(self) -> Choice:
        """Ask the seat on turn just what the game waits for."""
        self._stopped: asyncio.Future[Choice] = asyncio.Future()
        seat = self.seats[self.game.turn]
        seat.agent.ask(seat)
        return await self._stopped

    async def play_move(self) -> Move:
        """Ask for one card, or for one bid with the blind nil offer before it."""
        hand, seat = self.game.hand, self.game.turn
        decision = hand.decision
        self.pass_unwanted_offer()
        while hand.decision == decision:
            await self.play_step()
        return bid_of(hand, seat) if decision < 4 else Card(hand.position.played[-1])

    async def play_hand(self) -> Hand:
        hand = self.game.hand
        if await self.seats[hand.turn].agent.play_hand_alone(self):
            return hand
        self.open_hand = hand
        self.pass_unwanted_offer()
        try:
            await self.play_step()
        finally:
            self.open_hand = None
        return hand

    def tell_hand_result(self, hand: Hand) -> None:
        for seat in self.seats.values():
            if seat.agent.hello.wants_results:
                seat.agent.tell_hand(hand, seat.number, seat.table_id)

    def close(self) -> None:
        for seat in self.seats.values():
            seat.agent.close_table(seat.table_id)
        self.seats = {}  # Breaks the cycle, so that the game is freed at once.

    def tell_game_result(self) -> None:
        for seat in self.seats.values():
            if seat.agent.hello.wants_results:
                seat.agent.tell_game(self.game, seat.number, seat.table_id)

    def go_on(self, choice: Choice) -> None:
        """Called by a seat whose choice has been applied."""
        if (hand := self.open_hand) and not hand.totals:
            if hand.kind == "blind_nil":
                self.pass_unwanted_offer()
            seat = self.seats[hand.turn]
            seat.agent.ask(seat)
        elif not self._stopped.done():
            self._stopped.set_result(choice)

    def keep(self, note: str | Remarks) -> None:
        """What the seat on turn says of its decision."""
        hand = self.game.hand
        if isinstance(note, Remarks):
            if estimates := accepted(note, hand):
                self.estimates.setdefault((hand.number, hand.decision), {}).update(estimates)
            note = note.note
        if note:
            self.notes[hand.number, hand.decision] = wire.clipped(note, wire.MAX_NOTE_CHARS)

    def stop(self, error: FaultError) -> None:
        if not self._stopped.done():
            self._stopped.set_exception(error)

    def pass_unwanted_offer(self) -> None:
        if not self.seats[self.game.turn].agent.hello.may_bid_blind_nil:
            pass_offer(self.game)


class Seat:
    """An agent's place at one table, and the `Question` that the agent is asked there."""

    __slots__ = (
        "_encoded",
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

    def set_bank(self, seconds: float) -> None:
        self.bank: float = seconds
        self._encoded = b""
        self._position: Position | None = None
        """The play that `_prefix` and `_seeds` were made for."""

    def facts(self) -> Facts:
        return self._table.game.hand.facts()

    def encode(self, id: int) -> bytes:
        hand = self._table.game.hand
        position = hand.position
        if position is not self._position:
            self._encoded = self._encoded or self._encode_seat()
            self._prefix = messages.decision_prefix(hand, self._encoded)
            if hand.kind != "play":
                self._position = None
                return messages.bidding_field(self._prefix, hand, id)
            first = self.number * SEEDS_PER_SEAT + 2
            self._position, self._seeds = position, hand.seeds[first : first + 13]
        seed = self._seeds[len(position.played) >> 2]
        return messages.play_field(self._prefix, position, id, seed)

    def _encode_seat(self) -> bytes:
        control = self.agent.control
        time_left = int((control.move_time + self.bank) * 1000) if control else None
        return messages.seat_facts(self.number, self.table_id, time_left)

    def answer(self, choice: Any, note: str | Remarks, microseconds: int) -> None:
        table = self._table
        if note or type(choice) is not Card or not (hand := table.open_hand):
            try:
                self.move(choice, note, microseconds)
            except FaultError as error:
                return table.stop(error)
            return table.go_on(choice)
        try:  # Nine moves in ten are such a card, so it takes no detour.
            table.game.apply(choice)
        except (TypeError, IllegalCardError) as error:
            return table.stop(self._refused(choice, error, microseconds))
        self.times.append(microseconds)
        if hand.totals:
            return table.go_on(choice)
        seat = table.seats[hand.position.turn]
        return seat.agent.ask(seat)

    def move(self, choice: Any, note: str | Remarks, microseconds: int) -> None:
        """Raises `FaultError` for anything but a legal choice."""
        table = self._table
        if note:
            table.keep(note)
        try:
            table.game.apply(choice)
        except (TypeError, IllegalBidError, IllegalCardError) as error:
            raise self._refused(choice, error, microseconds) from None
        if type(choice) is Card:
            self.times.append(microseconds)
        elif choice is False:
            self.declined_offers += 1
            self._offer_time = microseconds
        else:
            self.times.append(self._offer_time + microseconds)
            self._offer_time = 0

    def _refused(self, choice: object, error: Exception, microseconds: int) -> FaultError:
        self.times.append(self._offer_time + microseconds)
        return FaultError(self.agent.name, self.number, _fault(self._table.game, choice, error))

    def forfeit(self, fault: Fault) -> None:
        self._table.stop(FaultError(self.agent.name, self.number, fault))


def _fault(game: Game, choice: object, refusal: Exception) -> Fault:
    """Why the game did not take this as a choice."""
    if isinstance(choice, Fault):
        return choice
    if not isinstance(refusal, TypeError):
        return Fault(FaultKind.ILLEGAL, str(refusal))
    given, wanted = _FIELD_OF.get(type(choice)), _FIELD_FOR[game.kind]
    if given != wanted:
        sent = f"the field {given}" if given else "no choice"
        return Fault(FaultKind.PROTOCOL, f"answered with {sent}, where {wanted} was asked for")
    legal = " ".join(map(str, game.hand.position.legal_cards))
    return Fault(FaultKind.ILLEGAL, f"played {choice}, which is no card; legal: {legal}")
