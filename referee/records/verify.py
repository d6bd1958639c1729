"""Checking that every game of a record follows from its header and the rules."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from referee.game.schedule import Schedule
from referee.records.header import Header
from referee.records.lines import GameLine
from referee.records.reader import RecordReader
from referee.records.rerun import GameError, Rerun, deal_sequence
from referee.text import count_of, describe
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
    """Games of the schedule that have no line."""
    torn_line: int | None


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
            hands += len(line["hands"])
            forfeits += len(line["faults"])
    schedule = reader.header.schedule
    missing = schedule.total_games - games if schedule and not reader.header.sprt else 0
    return Verified(games, hands, forfeits, missing, reader.torn_line)


def verify_game(line: GameLine, header: Header) -> None:
    if header.schedule:
        _check_fixture(line, header.schedule)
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


def _check_fixture(line: GameLine, schedule: Schedule) -> None:
    if line["game"] >= schedule.total_games:
        raise GameError.at(line, f"the schedule has only {count_of(schedule.total_games, 'game')}")
    fixture = schedule.fixture(line["game"])
    for name, recorded, scheduled in (
        ("match", line.get("match", fixture.match), fixture.match),
        ("pair", line["pair"], fixture.pair),
        *(
            (f"seat {seat}", line["seats"][seat], bot)
            for seat, bot in zip(SEATS, fixture.seats, strict=True)
        ),
    ):
        if recorded != scheduled:
            problem = f"{name} is {describe(recorded)}, but the schedule has {describe(scheduled)}"
            raise GameError.at(line, problem)


def _difference(deal: Deal, expected: Deal) -> str:
    holders = {card: seat for seat, hand in zip(SEATS, expected, strict=True) for card in hand}
    return next(
        f"{seat} holds {Card(card)}, which was {holders[card]}'s"
        for seat, hand in zip(SEATS, deal, strict=True)
        for card in reversed(hand)
        if holders[card] != seat
    )
