"""One game in progress: asks each seat's agent in turn, and hands over the record's line."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol

from referee.game.schedule import Fixture
from referee.game.state import Game
from referee.records.lines import FaultLine, GameLine, NoteLine, hand_line
from referee.seats import messages
from referee.seats.agent import Question
from referee.seats.answers import apply_answer
from referee.seats.clock import TimeControl
from referee.seats.faults import Fault
from referee.seats.messages import BID, BLIND_NIL, PLAY
from spades_sdk import Position, Rules, wire
from spades_sdk.deals import SEEDS_PER_SEAT, Dealer
from spades_sdk.spelling import SEATS, TEAMS
from spades_sdk.v1 import spades_pb2 as pb


class Occupant(Protocol):
    """Whoever decides for a seat: a bot's `Agent`, or a person."""

    hello: pb.Hello
    control: TimeControl | None

    def new_table_id(self) -> int: ...
    def ask(self, question: Question) -> None: ...
    def tell(self, field: bytes) -> None: ...


class Table:
    """Starts by itself, and calls `on_end` exactly once."""

    def __init__(
        self,
        fixture: Fixture,
        rules: Rules,
        dealer: Dealer,
        agents: Sequence[Occupant],
        on_end: Callable[[GameLine], None],
    ) -> None:
        self.game = Game(rules)
        self.players = [Player(self, seat, agent) for seat, agent in enumerate(agents)]
        self.seeds: Sequence[int] = ()
        self._fixture = fixture
        self._dealer = dealer
        self._on_end = on_end
        self._notes: dict[tuple[int, int], str] = {}
        self._deal()

    def add_note(self, text: str) -> None:
        game = self.game
        self._notes[len(game.hands) - 1, game.hand.decision] = text[: wire.MAX_NOTE_CHARS]

    def advance(self) -> None:
        """Go on after a bid or a card has been made."""
        game = self.game
        if game.hand.totals is not None:
            for player in self.players:
                player.tell_result(messages.hand_result_field)
            if game.outcome:
                self._end([])
            else:
                self._deal()
            return
        player = self.players[game.turn]
        if game.is_bidding:
            offered = player.agent.hello.may_bid_blind_nil and game.may_bid_blind_nil
            player.ask_for(BLIND_NIL if offered else BID)
            return
        if player.position is None:
            for each in self.players:
                each.start_play()
        player.agent.ask(player)

    def forfeit(self, fault: Fault) -> None:
        game = self.game
        line: FaultLine = {
            "seat": SEATS[game.turn],
            "hand": len(game.hands) - 1,
            "decision": game.hand.decision,
            "kind": fault.kind.value,
            "detail": fault.detail,
        }
        if fault.trace:
            line["trace"] = fault.trace
        game.forfeit()
        self._end([line])

    def _deal(self) -> None:
        sequence, number = self._fixture.sequence, len(self.game.hands)
        self.game.start_hand(self._dealer.deal(sequence, number))
        self.seeds = self._dealer.bot_seeds(sequence, number)
        for player in self.players:
            player.position = None
        self.advance()

    def _end(self, faults: list[FaultLine]) -> None:
        game, fixture, players = self.game, self._fixture, self.players
        assert game.outcome
        for player in players:
            player.tell_result(messages.game_result_field)
            player.agent.tell(messages.closed_table_field(player.table_id))
        line: GameLine = {
            "game": fixture.game,
            "pair": fixture.pair,
            "seats": dict(zip(SEATS, fixture.seats, strict=True)),
            "hands": [hand_line(hand) for hand in game.hands],
            "faults": faults,
            "winner": None if game.outcome.winner is None else TEAMS[game.outcome.winner],
            "end": game.outcome.end.value,
            "decisions": sum(len(player.times) + player.declined_offers for player in players),
            "think_us": {seat: p.times for seat, p in zip(SEATS, players, strict=True)},
        }
        if self._notes:
            line["notes"] = [
                NoteLine(hand=hand, decision=decision, text=text)
                for (hand, decision), text in self._notes.items()
            ]
        players.clear()  # Breaks the cycle, so that the game is freed at once.
        self._on_end(line)


class Player:
    """A seat at a table, and the `Question` that its agent is asked.

    `encode` and `answer` run for every card, so they reach into the position directly.
    """

    __slots__ = (
        "_first_card_seed",
        "_kind",
        "_offer_time",
        "_prefix",
        "_seat",
        "_table",
        "agent",
        "bank",
        "declined_offers",
        "position",
        "table_id",
        "times",
    )

    def __init__(self, table: Table, seat: int, agent: Occupant) -> None:
        self.agent = agent
        self.table_id = agent.new_table_id()
        self.bank = agent.control.time_bank if agent.control else 0.0
        self.position: Position | None = None
        """Set while cards are played, and `None` during the bidding."""
        self.times: list[int] = []
        self.declined_offers = 0
        self._table = table
        self._seat = seat
        self._first_card_seed = seat * SEEDS_PER_SEAT + 2
        self._kind = BID
        self._offer_time = 0
        self._prefix = b""

    def ask_for(self, kind: pb.DecisionKind) -> None:
        self._kind = kind
        self.agent.ask(self)

    def start_play(self) -> None:
        game = self._table.game
        self._kind = PLAY
        self.position = game.hand.position
        self._prefix = messages.play_prefix(game, self._seat, self.table_id, self._time_left_ms())

    def tell_result(self, encode: Callable[[Game, int, int], bytes]) -> None:
        if self.agent.hello.wants_results:
            self.agent.tell(encode(self._table.game, self._seat, self.table_id))

    def draw_on_bank(self, seconds: float) -> None:
        self.bank -= seconds
        if self.position:
            self.start_play()

    def encode(self, id: int) -> bytes:
        table, position = self._table, self.position
        if position:
            seed = table.seeds[self._first_card_seed + (len(position.played) >> 2)]
            return messages.play_field(self._prefix, position, id, seed)
        message = messages.decision_message(
            table.game,
            self._kind,
            table=self.table_id,
            seed=table.seeds[messages.seed_index(table.game, self._kind)],
            time_left_ms=self._time_left_ms(),
        )
        return messages.decision_field(message, id)

    def answer(self, answer: pb.Answer, microseconds: int) -> None:
        table, position = self._table, self.position
        if answer.note:
            table.add_note(answer.note)
        if position:
            try:
                position.play(answer.card)
            except ValueError:
                pass  # The general path names the fault.
            else:
                self.times.append(microseconds)
                if position.legal:
                    player = table.players[position.turn]
                    player.agent.ask(player)
                else:
                    table.game.score_hand()
                    table.advance()
                return
        self._answer_in_general(answer, microseconds)

    def forfeit(self, fault: Fault) -> None:
        self._table.forfeit(fault)

    def _answer_in_general(self, answer: pb.Answer, microseconds: int) -> None:
        fault = apply_answer(self._table.game, self._kind, answer)
        if self._kind == BLIND_NIL and not fault and not answer.blind_nil:
            self.declined_offers += 1
            self._offer_time = microseconds
            self.ask_for(BID)
            return
        self.times.append(self._offer_time + microseconds)
        self._offer_time = 0
        if fault:
            self.forfeit(fault)
        else:
            self._table.advance()

    def _time_left_ms(self) -> int | None:
        control = self.agent.control
        return int((control.move_time + self.bank) * 1000) if control else None
