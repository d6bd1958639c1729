"""The shape of a record's game lines, checking it, and making hands from a game's state."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Annotated, Literal, NotRequired, cast

from typing_extensions import TypedDict

from referee.errors import RefereeError
from referee.seats.estimates import MOST_POINTS, Estimate, Spelt, best_first
from referee.seats.faults import FaultKind
from referee.text import count_of
from referee.validation import (
    MAX_NUMBER,
    Count,
    Seconds,
    keyed,
    one_of,
    then,
    wanted,
    within,
)
from spades_sdk import DECK, GameEnd
from spades_sdk.hand import Hand
from spades_sdk.moves import bid_of
from spades_sdk.pbn import format_deal
from spades_sdk.scoring import Totals
from spades_sdk.spelling import SEATS, TEAMS

BidValue = Annotated[
    Annotated[int, within(1, 13)] | Literal["nil", "blind_nil"],
    wanted('1 to 13, "nil" or "blind_nil"'),
]
_Seat = Annotated[str, one_of(*SEATS)]
_Decision = Annotated[int, within(0, 55)]

_CARD_NAMES = {int(card): str(card) for card in DECK}
_by_seat = itemgetter(*SEATS)


class RecordError(RefereeError):
    """A record is damaged, or tells of a game that cannot have happened."""


class HandLine(TypedDict):
    """A hand. One that a forfeit cut short has no `tricks`, `score` or `bags`."""

    dealer: _Seat
    deal: str
    bids: Annotated[dict[str, BidValue], keyed(SEATS, partial=True)]
    plays: str
    tricks: NotRequired[Annotated[dict[str, Annotated[int, within(0, 13)]], keyed(SEATS)]]
    score: NotRequired[Annotated[dict[str, Annotated[int, within(-MAX_NUMBER)]], keyed(TEAMS)]]
    bags: NotRequired[Annotated[dict[str, Count], keyed(TEAMS)]]


class FaultLine(TypedDict):
    seat: _Seat
    hand: Count
    decision: _Decision
    kind: Annotated[str, one_of(*FaultKind)]
    detail: str
    trace: NotRequired[str]
    asked: NotRequired[Annotated[str, one_of("blind_nil", "bid")]]
    """In the bidding, where one decision may be two questions: which of them failed."""


class Place(TypedDict):
    hand: Count
    decision: _Decision


class NoteLine(Place):
    text: str


class EstimatesLine(TypedDict):
    """What a bot thought its choices were worth, best first, in three lists of one length."""

    hand: Count
    decision: _Decision
    choices: list[Annotated[int | str, wanted("a bid or a card")]]
    points: list[Annotated[float, within(-MOST_POINTS, MOST_POINTS)] | None]
    win: list[Annotated[float, within(0, 1)] | None]


class TableLine(TypedDict):
    """What was played at one table."""

    seats: Annotated[dict[str, str], keyed(SEATS)]
    hands: list[Annotated[HandLine, then(_whole_if_scored)]]
    faults: list[FaultLine]
    decisions: NotRequired[Count]
    """How many questions the bots answered, blind nil offers included."""
    notes: NotRequired[list[NoteLine]]
    estimates: NotRequired[list[Annotated[EstimatesLine, then(_of_one_length)]]]


class GameLine(TableLine):
    """A finished game."""

    game: Count
    pair: Count | None
    match: NotRequired[Count]
    winner: Annotated[str | None, one_of(*TEAMS, None)]
    end: Annotated[str, one_of(*GameEnd)]
    elapsed: NotRequired[Seconds]
    """Seconds of play, over all runs that wrote the record, when this game ended."""
    think_us: NotRequired[Annotated[dict[str, list[Count]], keyed(SEATS, partial=True)]]
    """By seat: microseconds for each of its bids and cards in turn, so 14 for a whole hand."""
    cpu_us: NotRequired[Annotated[dict[str, Count], keyed(SEATS, partial=True)]]
    """By seat: its share of its bot's CPU time, for all those bids and cards together."""
    second_table: NotRequired[TableLine]
    """With hand pairs: each hand again, from the real game's score. A fault cuts only its hand."""
    hints: NotRequired[list[Place]]
    """Where a person was shown a coach's values."""
    taken_back: NotRequired[list[Place]]
    """The decisions that a person went back to, once for each time."""


def tables_of(line: GameLine) -> list[TableLine]:
    """The real table, and then the second if there is one."""
    return [line, line["second_table"]] if "second_table" in line else [line]


def moves_only(line: GameLine) -> GameLine:
    """Without the bulk that playing its real table again does not need."""
    unused = ("notes", "estimates", "think_us", "cpu_us", "second_table")
    return cast(GameLine, {key: value for key, value in line.items() if key not in unused})


def help_taken(line: GameLine) -> str:
    """A clause on a person's hints and moves taken back. Empty if there were none."""
    hints, moves = len(line.get("hints", ())), len(line.get("taken_back", ()))
    kinds = [f"saw {count_of(hints, 'hint')}"] if hints else []
    kinds += [f"took back {count_of(moves, 'move')}"] if moves else []
    return f"a person {' and '.join(kinds)}" if kinds else ""


def totals_after(hand: HandLine) -> Totals:
    """The score and the bags after a finished hand."""
    score, bags = hand["score"], hand["bags"]
    return Totals((score["NS"], score["EW"]), (bags["NS"], bags["EW"]))


def bids_and_tricks(hand: HandLine) -> tuple[list[int], Sequence[int], list[bool]]:
    """By seat, a finished hand's bids (a nil is 0), its tricks, and which nils were blind."""
    spelled = _by_seat(hand["bids"])
    bids = [bid if isinstance(bid, int) else 0 for bid in spelled]
    return bids, _by_seat(hand["tricks"]), [bid == "blind_nil" for bid in spelled]


def moves_made(hand: HandLine) -> int:
    return len(hand["bids"]) + len(hand["plays"].split())


def hand_line(hand: Hand) -> HandLine:
    line: HandLine = {
        "dealer": SEATS[hand.dealer],
        "deal": format_deal(hand.deal),
        "bids": {
            SEATS[seat]: bid_of(hand, seat) for seat in range(4) if hand.bids[seat] is not None
        },
        "plays": " ".join([_CARD_NAMES[card] for card in hand.position.played]),
    }
    if hand.totals is not None:
        north, east, south, west = hand.position.tricks
        score, bags = hand.totals
        line["tricks"] = {"N": north, "E": east, "S": south, "W": west}
        line["score"] = {"NS": score[0], "EW": score[1]}
        line["bags"] = {"NS": bags[0], "EW": bags[1]}
    return line


def estimates_line(place: tuple[int, int], estimates: Mapping[Spelt, Estimate]) -> EstimatesLine:
    ranked = best_first(estimates)
    return {
        "hand": place[0],
        "decision": place[1],
        "choices": [choice for choice, _ in ranked],
        "points": [estimate.points for _, estimate in ranked],
        "win": [estimate.win for _, estimate in ranked],
    }


def estimates_at(table: TableLine) -> dict[tuple[int, int], dict[Spelt, Estimate]]:
    """By hand and decision."""
    return {
        (line["hand"], line["decision"]): dict(
            zip(line["choices"], map(Estimate, line["points"], line["win"]), strict=True)
        )
        for line in table.get("estimates", ())
    }


def _of_one_length(line: EstimatesLine) -> EstimatesLine:
    if not len(line["choices"]) == len(line["points"]) == len(line["win"]):
        raise ValueError("must have as many points and win as choices")
    return line


def _whole_if_scored(hand: HandLine) -> HandLine:
    totals = ("tricks" in hand) + ("score" in hand) + ("bags" in hand)
    if totals and (totals < 3 or len(hand["bids"]) < 4):
        missing = [key for key in ("tricks", "score", "bags") if key not in hand]
        missing += [f"bids.{seat}" for seat in SEATS if seat not in hand["bids"]]
        raise ValueError(f"is scored, but its {missing[0]} is missing")
    return hand
