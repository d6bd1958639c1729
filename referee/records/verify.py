"""Checking that every game of a record follows from its header and the rules."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from referee.errors import InputError, RefereeError
from referee.records.header import Header, hash_key
from referee.records.lines import GameLine, tables_of
from referee.records.reader import RecordReader, count_missing
from referee.records.rerun import GameError, Rerun, SecondRerun, deal_sequence
from referee.text import shorten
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
    key_hash: str
    withdrawn: tuple[str, ...] = ()


def verify_record(path: Path, key_hash: str | None = None) -> Verified:
    """Raises `RecordError` at the first fault, in file order. `key_hash` is the seed's."""
    games = hands = forfeits = 0
    with RecordReader(path) as reader:
        if key_hash is not None:
            _check_key(path, reader.header, key_hash)
        for line in reader:
            try:
                _verify_game(line, reader.header)
            except GameError as error:
                raise GameError(f"{path}: {error}") from None
            games += 1
            for table in tables_of(line):
                hands += len(table["hands"])
                forfeits += len(table["faults"])
    header, missing = reader.header, 0
    if header.schedule and not header.sprt:
        missing = count_missing(header, reader.seen)
    found = hash_key(header.seed)
    return Verified(
        games, hands, forfeits, missing, reader.torn_line, found, tuple(header.withdrawn)
    )


def _check_key(path: Path, header: Header, typed: str) -> None:
    promised = typed.strip().lower()
    if not re.fullmatch("[0-9a-f]{64}", promised):
        raise InputError(
            f"a key hash is 64 hexadecimal digits, not {shorten(typed, 80)!r}; "
            "copy it from the match's page"
        )
    if (found := hash_key(header.seed)) != promised:
        raise RefereeError(
            f"{path}: its seed's hash is {found}, not {promised}; "
            "it is another match's record, or its deals are not the promised ones"
        )
    if header.deals:
        raise RefereeError(f"{path}: it has given deals, which do not follow from its seed")


def _verify_game(line: GameLine, header: Header) -> None:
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
    for place in (*line.get("hints", ()), *line.get("taken_back", ())):
        if place["hand"] >= len(line["hands"]):
            raise GameError.at(line, f"a person had help in hand {place['hand']}, which it lacks")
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
