"""A record as a flat table: a row for each seat of each finished hand."""

from __future__ import annotations

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import TypedDict

from referee.records.lines import GameLine, HandLine, RecordError, tables_of, totals_after
from referee.records.reader import RecordReader
from spades_sdk import Totals
from spades_sdk.pbn import format_deal, parse_deal
from spades_sdk.spelling import SEATS


class HandRow(TypedDict):
    """`hands` describes the keys."""

    game: int
    hand: int
    table: int
    seat: str
    bot: str
    partner: str
    dealer: str
    cards: str
    spades: int
    hearts: int
    diamonds: int
    clubs: int
    bid: int
    blind_nil: bool
    tricks: int
    team_bid: int
    team_tricks: int
    points: int
    opponents_points: int
    score_before: int
    opponents_score_before: int
    bags_before: int


def hands(path: str | PathLike[str]) -> Iterator[HandRow]:
    """A flat dictionary for each seat of each finished hand of a record, in one pass.

    game, hand, table        Its place. `table` is 2 at the second table of hand pairs, and else 1.
    seat, dealer             N, E, S or W.
    bot, partner             Their names.
    cards                    Like AK4.T92.J873.Q65. `spades`, `hearts`, `diamonds` and `clubs` are
                             the suits' lengths.
    bid, blind_nil, tricks   The seat's own. Nil is a `bid` of 0.
    team_bid, team_tricks    The partners' sums, with a nil bidder's tricks.
    points                   The change in the team's score, with any penalty for bags. The other
                             team's is `opponents_points`.
    score_before             With `opponents_score_before` and `bags_before`, the totals until then.

    Raises `InputError` for a file that is no record, and `RefereeError` for a damaged one.
    """
    return _rows_in(RecordReader(Path(path)))


def _rows_in(reader: RecordReader) -> Iterator[HandRow]:
    with reader:
        for line in reader:
            yield from hand_rows(line, reader.path)


def hand_rows(line: GameLine, path: Path) -> Iterator[HandRow]:
    # At the second table too, each hand starts from the real game's totals.
    starts = [Totals(), *(totals_after(hand) for hand in line["hands"] if "score" in hand)]
    for table, played in enumerate(tables_of(line), 1):
        bots = [played["seats"][seat] for seat in SEATS]
        for number, (hand, before) in enumerate(zip(played["hands"], starts, strict=False)):
            if "score" not in hand:
                continue
            try:
                yield from _seats(line["game"], number, table, bots, hand, before)
            except ValueError as error:
                raise RecordError(f"{path}: game {line['game']}, hand {number}: {error}") from None


def _seats(
    game: int, number: int, table: int, bots: list[str], hand: HandLine, before: Totals
) -> Iterator[HandRow]:
    held = format_deal(parse_deal(hand["deal"])).removeprefix("N:").split()
    bids = [bid if isinstance(bid := hand["bids"][seat], int) else 0 for seat in SEATS]
    tricks = [hand["tricks"][seat] for seat in SEATS]
    points = [new - old for new, old in zip(totals_after(hand).score, before.score, strict=True)]
    for seat, name in enumerate(SEATS):
        partner, team = (seat + 2) % 4, seat % 2
        spades, hearts, diamonds, clubs = map(len, held[seat].split("."))
        yield HandRow(
            game=game,
            hand=number,
            table=table,
            seat=name,
            bot=bots[seat],
            partner=bots[partner],
            dealer=hand["dealer"],
            cards=held[seat],
            spades=spades,
            hearts=hearts,
            diamonds=diamonds,
            clubs=clubs,
            bid=bids[seat],
            blind_nil=hand["bids"][name] == "blind_nil",
            tricks=tricks[seat],
            team_bid=bids[seat] + bids[partner],
            team_tricks=tricks[seat] + tricks[partner],
            points=points[team],
            opponents_points=points[1 - team],
            score_before=before.score[team],
            opponents_score_before=before.score[1 - team],
            bags_before=before.bags[team],
        )
