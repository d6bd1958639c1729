"""The shape of a record's game lines, and making them from a game's state."""

from __future__ import annotations

from typing import Literal, NotRequired, TypedDict

from referee.game.pbn import format_deal
from referee.game.state import SEATS, Hand
from spades_sdk import DECK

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
