"""Playing a recorded game again through the referee's own rules."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from referee.records.header import Header
from referee.records.lines import FaultLine, GameLine, HandLine, RecordError, TableLine
from referee.text import count_of, shorten
from spades_sdk import Card, Game, GameEnd, IllegalCardError
from spades_sdk.deals import Deal
from spades_sdk.game import game_from
from spades_sdk.hand import Hand, IllegalBidError
from spades_sdk.moves import Move, apply_move
from spades_sdk.pbn import parse_deal
from spades_sdk.spelling import SEATS, TEAMS


class Step(NamedTuple):
    """A decision that is about to be made."""

    hand: int
    decision: int
    seat: int
    move: Move | None
    """`None` at the decision where the seat forfeited."""


class GameError(RecordError):
    """A recorded game cannot have happened. The message starts with the place."""

    @classmethod
    def at(
        cls,
        line: GameLine,
        problem: str,
        hand: int | None = None,
        decision: int | None = None,
        *,
        second_table: bool = False,
    ) -> GameError:
        place = game_name(line["game"], second_table)
        if hand is not None:
            place += f", hand {hand}"
        if decision is not None:
            place += f", {decision_name(decision)} (decision {decision})"
        return cls(f"{place}: {problem}")


def game_name(game: int, second_table: bool) -> str:
    return f"game {game}" + ", second table" * second_table


def decision_name(decision: int) -> str:
    """Tricks count from 1 here, as players count them."""
    return "bidding" if decision < 4 else f"trick {decision // 4}"


class Rerun:
    """Iterate once for a `Step` before each decision; meanwhile `game` is the state there.

    Afterwards `game` is the finished game, and `hands` has those that the line holds.
    Iterating raises `GameError` at the first thing in
    the line that the rules contradict. Whether the deals are the right ones is not checked.
    """

    def __init__(self, line: GameLine, header: Header) -> None:
        self.line = line
        self.table: TableLine = line
        deals = [self._deal(index, hand) for index, hand in enumerate(line["hands"])]
        sequence = deal_sequence(line, header)
        self.game = Game(header.rules, header.seed, sequence=sequence, deals=deals)
        self.hands: list[Hand] = []

    def __iter__(self) -> Iterator[Step]:
        for index, recorded in enumerate(self.table["hands"]):
            self._start(index, recorded)
            game, hand = self.game, self.game.hand
            self.hands.append(hand)
            for move in self._moves(hand, recorded):
                step = Step(index, hand.decision, hand.turn, move)
                yield step
                try:
                    apply_move(game, move)
                except (IllegalBidError, IllegalCardError) as error:
                    problem = f"{SEATS[step.seat]} {error}"
                    raise self._error(problem, index, step.decision) from None
            if hand.totals is not None:
                self._check_result(index, recorded)
            else:
                self._check_forfeit(index, recorded)
                yield Step(index, hand.decision, hand.turn, None)
                game.forfeit()
        self._check_ending()

    def finish(self) -> Game:
        """Check every step, and give the finished game."""
        for _ in self:
            pass
        return self.game

    def _error(
        self, problem: str, hand: int | None = None, decision: int | None = None
    ) -> GameError:
        is_second = self.table is not self.line
        return GameError.at(self.line, problem, hand, decision, second_table=is_second)

    def _faults_for(self, index: int) -> list[FaultLine]:
        """The faults that may explain why this hand stops."""
        return self.table["faults"]

    def _deal(self, index: int, hand: HandLine) -> Deal:
        try:
            return parse_deal(hand["deal"])
        except ValueError as error:
            raise self._error(f"the deal is impossible: {error}", index) from None

    def _start(self, index: int, hand: HandLine) -> None:
        game, dealer = self.game, SEATS[self.game.hand.dealer]
        if game.outcome is not None:
            problem = f"the game had already ended ({game.outcome.end}) in hand {index - 1}"
            raise self._error(problem, index)
        if hand["dealer"] != dealer:
            problem = f"the dealer is recorded as {hand['dealer']}, but {dealer} deals"
            raise self._error(problem, index)

    def _moves(self, hand: Hand, recorded: HandLine) -> Iterator[Move]:
        """The recorded moves. Each must be made before the next is read."""
        for decision in range(4):
            seat = SEATS[hand.turn]
            if seat not in recorded["bids"]:
                if len(recorded["bids"]) > decision or recorded["plays"].strip():
                    problem = f"{seat} has no bid, yet the hand goes on"
                    raise self._error(problem, hand.number, decision)
                return
            yield recorded["bids"][seat]
        for decision, name in enumerate(recorded["plays"].split(maxsplit=52), 4):
            if decision == 56:
                problem = f"{shorten(name, 10)!r} is played after the last trick"
                raise self._error(problem, hand.number)
            try:
                card = Card.parse(name)
            except ValueError:
                problem = f"{SEATS[hand.turn]} played {shorten(name, 10)!r}, which is not a card"
                raise self._error(problem, hand.number, decision) from None
            yield card

    def _check_result(self, index: int, hand: HandLine) -> None:
        if "score" not in hand:
            problem = "all its cards are played, but it has no tricks, score or bags"
            raise self._error(problem, index)
        game = self.game
        for name, recorded, keys, values in (
            ("tricks", hand["tricks"], SEATS, self.hands[index].position.tricks),
            ("score", hand["score"], TEAMS, game.totals.score),
            ("bags", hand["bags"], TEAMS, game.totals.bags),
        ):
            actual = dict(zip(keys, values, strict=True))
            if recorded != actual:
                problem = (
                    f"the record has {name} {_listed(recorded)}, "
                    f"but the play gives {_listed(actual)}"
                )
                raise self._error(problem, index)

    def _check_forfeit(self, index: int, hand: HandLine) -> None:
        seat, decision = SEATS[self.game.turn], self.game.hand.decision
        faults = self._faults_for(index)
        if "score" in hand:
            problem = f"the hand is scored, but its play stops with {seat} on turn"
        elif len(faults) != 1:
            problem = (
                f"the hand stops with {seat} on turn, which takes exactly one fault, "
                f"but the game has {count_of(len(faults), 'fault')}"
            )
        else:
            fault = faults[0]
            if (fault["seat"], fault["hand"], fault["decision"]) == (seat, index, decision):
                return
            problem = (
                f"the hand stops with {seat} on turn, but the fault is recorded for "
                f"{fault['seat']} at hand {fault['hand']}, decision {fault['decision']}"
            )
        raise self._error(problem, index, decision)

    def _check_ending(self) -> None:
        line, outcome = self.line, self.game.outcome
        if not line["hands"]:
            raise self._error("it has no hands")
        score = _listed(dict(zip(TEAMS, self.game.totals.score, strict=True)))
        if outcome is None:
            problem = f"the record stops here, but at {score} the game goes on"
        elif line["end"] != outcome.end:
            problem = f"the end is recorded as {line['end']}, but at {score} it is {outcome.end}"
        elif line["winner"] != (
            winner := None if outcome.winner is None else TEAMS[outcome.winner]
        ):
            problem = (
                f"the winner is recorded as {line['winner'] or 'nobody'}, "
                f"but {winner or 'nobody'} won ({outcome.end}, {score})"
            )
        elif line["faults"] and outcome.end is not GameEnd.FORFEIT:
            problem = "a fault is recorded, but the game was played to its end"
        else:
            return
        raise self._error(problem, len(line["hands"]) - 1)


class SecondRerun(Rerun):
    """The same for a line's second table. `real` is the real game, played to its end."""

    def __init__(self, line: GameLine, real: Game) -> None:
        check_second_deals(line)
        self.line, self.table = line, line["second_table"]
        self.hands, self._real = [], real

    def _start(self, index: int, hand: HandLine) -> None:
        self.game = game_from(self._real.hands[index].afresh())

    def _faults_for(self, index: int) -> list[FaultLine]:
        return [fault for fault in self.table["faults"] if fault["hand"] == index]

    def _check_ending(self) -> None:
        cut = {hand.number for hand in self.hands if hand.totals is None}
        for fault in self.table["faults"]:
            if fault["hand"] not in cut:
                raise self._error("a fault is recorded, but no play stops here", fault["hand"])


def check_second_deals(line: GameLine) -> None:
    """Raises `GameError` unless the second table has the real game's deals."""
    real, second = line["hands"], line["second_table"]["hands"]
    if len(second) != len(real):
        problem = f"it has {count_of(len(second), 'hand')}, but the real game has {len(real)}"
        raise GameError.at(line, problem, second_table=True)
    for number, (ours, theirs) in enumerate(zip(second, real, strict=True)):
        if (ours["dealer"], ours["deal"]) != (theirs["dealer"], theirs["deal"]):
            problem = "the deal or the dealer is not the real game's"
            raise GameError.at(line, problem, number, second_table=True)


def deal_sequence(line: GameLine, header: Header) -> int:
    """Which of the `Dealer`'s sequences a game's deals and its bots' seeds come from."""
    if header.schedule and line["game"] < header.schedule.total_games:
        return header.schedule.fixture(line["game"]).sequence
    return line["game"] if line["pair"] is None else line["pair"]


def _listed(values: Mapping[str, object]) -> str:
    return ", ".join(f"{key} {value}" for key, value in values.items())
