"""A seat that a person answers for, at a terminal or in a browser."""

from __future__ import annotations

from referee.seats.agent import Agent, Question
from referee.seats.slots import Slots
from spades_sdk import Game
from spades_sdk.hand import Choice, Hand
from spades_sdk.v1 import spades_pb2 as pb


class PersonAgent(Agent):
    """It is asked once the person has `chosen`, so no question is open while they think."""

    chosen: tuple[Choice, int]
    """With the microseconds that it took."""

    def __init__(self, name: str, slots: Slots) -> None:
        super().__init__(name, None, slots)
        self.hello = pb.Hello(may_bid_blind_nil=True)

    def ask(self, question: Question) -> None:
        choice, microseconds = self.chosen
        del self.chosen
        self.answered += 1
        question.answer(choice, "", microseconds)

    def tell_hand(self, hand: Hand, seat: int, table: int) -> None: ...
    def tell_game(self, game: Game, seat: int, table: int) -> None: ...
    def close_table(self, table: int) -> None: ...
    async def finish(self) -> None: ...
    async def _serve_batch(self) -> None: ...

    def _cpu_seconds(self) -> None:
        return None
