"""The shape of a record's game lines, checking it, and making hands from a game's state."""

from __future__ import annotations

from typing import Any, Literal, NotRequired, TypedDict, cast

from referee.game.state import Hand
from referee.records import shapes
from referee.seats.faults import FaultKind
from spades_sdk import DECK, GameEnd
from spades_sdk.pbn import format_deal
from spades_sdk.spelling import SEATS, TEAMS

BidValue = int | Literal["nil", "blind_nil"]

_CARD_NAMES = {int(card): str(card) for card in DECK}


class HandLine(TypedDict):
    """A hand. One that a forfeit cut short has no `tricks`, `score` or `bags`."""

    dealer: str
    deal: str
    bids: dict[str, BidValue]
    plays: str
    tricks: NotRequired[dict[str, int]]
    score: NotRequired[dict[str, int]]
    bags: NotRequired[dict[str, int]]


class FaultLine(TypedDict):
    seat: str
    hand: int
    decision: int
    kind: str
    detail: str
    trace: NotRequired[str]


class NoteLine(TypedDict):
    hand: int
    decision: int
    text: str


class GameLine(TypedDict):
    """A finished game."""

    game: int
    pair: int | None
    match: NotRequired[int]
    seats: dict[str, str]
    hands: list[HandLine]
    faults: list[FaultLine]
    winner: str | None
    end: str
    decisions: NotRequired[int]
    """How many questions the bots answered, blind nil offers included."""
    elapsed: NotRequired[float]
    """Seconds of play, over all runs that wrote the record, when this game ended."""
    think_us: NotRequired[dict[str, list[int]]]
    """By seat: microseconds for each of its bids and cards in turn, so 14 for a whole hand."""
    notes: NotRequired[list[NoteLine]]


def hand_line(hand: Hand) -> HandLine:
    line: HandLine = {
        "dealer": SEATS[hand.dealer],
        "deal": format_deal(hand.deal),
        "bids": {
            seat: bid or ("blind_nil" if blind else "nil")
            for seat, bid, blind in zip(SEATS, hand.bids, hand.blind_nils, strict=True)
            if bid is not None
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


def checked_game(data: dict[str, Any]) -> GameLine:
    """The parsed line, once it has a game's shape. Raises `ShapeError` otherwise.

    Whether the game follows the rules is for `verify` to say.
    """
    _GAME(data)
    return cast(GameLine, data)


def _check_bid(value: Any) -> None:
    if not (1 <= value <= 13 if type(value) is int else value in ("nil", "blind_nil")):
        raise shapes.mismatch('1 to 13, "nil" or "blind_nil"', value)


def _check_hand(value: Any) -> None:
    (_SCORED_HAND if type(value) is dict and _is_scored(value) else _CUT_HAND)(value)


def _is_scored(hand: dict[str, Any]) -> bool:
    return "score" in hand or "tricks" in hand or "bags" in hand


_SEAT = shapes.one_of(*SEATS)
_DECISION = shapes.whole(0, 55)
_DEALT = {"dealer": _SEAT, "deal": shapes.text, "plays": shapes.text}
_CUT_HAND = shapes.table({**_DEALT, "bids": shapes.keyed(SEATS, _check_bid, partial=True)})
_SCORED_HAND = shapes.table(
    {
        **_DEALT,
        "bids": shapes.keyed(SEATS, _check_bid),
        "tricks": shapes.keyed(SEATS, shapes.whole(0, 13)),
        "score": shapes.keyed(TEAMS, shapes.whole(-shapes.MAX_NUMBER)),
        "bags": shapes.keyed(TEAMS, shapes.count),
    }
)
_FAULT = shapes.table(
    {
        "seat": _SEAT,
        "hand": shapes.count,
        "decision": _DECISION,
        "kind": shapes.one_of(*FaultKind),
        "detail": shapes.text,
    },
    {"trace": shapes.text},
)
_NOTE = shapes.table({"hand": shapes.count, "decision": _DECISION, "text": shapes.text})
_GAME = shapes.table(
    {
        "game": shapes.count,
        "pair": shapes.nullable(shapes.count),
        "seats": shapes.keyed(SEATS, shapes.text),
        "hands": shapes.list_of(_check_hand),
        "faults": shapes.list_of(_FAULT),
        "winner": shapes.one_of(*TEAMS, None),
        "end": shapes.one_of(*GameEnd),
    },
    {
        "match": shapes.count,
        "decisions": shapes.count,
        "elapsed": shapes.seconds,
        "think_us": shapes.keyed(SEATS, shapes.counts, partial=True),
        "notes": shapes.list_of(_NOTE),
    },
)
