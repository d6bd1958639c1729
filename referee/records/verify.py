"""Checking that every game of a record follows from its header and the rules."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from referee.records.consistency import check_fixture
from referee.records.header import Header
from referee.records.lines import GameLine, tables_of
from referee.records.reader import RecordReader, count_missing
from referee.records.rerun import GameError, Rerun, SecondRerun, deal_sequence
from spades_sdk import Card
from spades_sdk.deals import Deal, Dealer
from spades_sdk.spelling import SEATS


@dataclass(frozen=True)
class Verified:
    """What a sound record holds."""

    games: int
    hands: int
    forfeits: int
    missing_games: int
    """Games of the schedule that have no line, other than a withdrawn bot's."""
    torn_line: int | None
    withdrawn: tuple[str, ...] = ()


def verify_record(path: Path) -> Verified:
    """Raises `RecordError` at the first fault, in file order."""
    games = hands = forfeits = 0
    with RecordReader(path) as reader:
        for line in reader:
            try:
                verify_game(line, reader.header)
            except GameError as error:
                raise GameError(f"{path}: {error}") from None
            games += 1
            for table in tables_of(line):
                hands += len(table["hands"])
                forfeits += len(table["faults"])
    header, missing = reader.header, 0
    if header.schedule and not header.sprt:
        missing = count_missing(header, reader.seen)
    return Verified(games, hands, forfeits, missing, reader.torn_line, tuple(header.withdrawn))


def verify_game(line: GameLine, header: Header) -> None:
    if header.schedule:
        check_fixture(line, header.schedule)
    sequence = deal_sequence(line, header)
    dealer = Dealer(header.seed, header.deals)
    rerun = Rerun(line, header)
    for step in rerun:
        if step.decision == 0:
            deal, expected = rerun.game.hand.deal, dealer.deal(sequence, step.hand)
            if deal != expected:
                given = step.hand == 0 and sequence < len(header.deals)
                source = "the given deals" if given else "the seed"
                problem = f"the deal does not follow from {source}: {_difference(deal, expected)}"
                raise GameError.at(line, problem, step.hand)
    if "second_table" in line:
        SecondRerun(line, rerun.game).finish()


def _difference(deal: Deal, expected: Deal) -> str:
    holders = {card: seat for seat, hand in zip(SEATS, expected, strict=True) for card in hand}
    return next(
        f"{seat} holds {Card(card)}, which was {holders[card]}'s"
        for seat, hand in zip(SEATS, deal, strict=True)
        for card in reversed(hand)
        if holders[card] != seat
    )
