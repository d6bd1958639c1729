"""A position as the JSON of a diff or a review has it."""

from __future__ import annotations

from typing import Any

from referee.records.lines import hand_line
from spades_sdk.hand import Hand
from spades_sdk.spelling import SEATS, TEAMS


def position_of(hand: Hand) -> dict[str, Any]:
    """With the cards of the seat on turn, and no others that are unplayed."""
    position = hand.position
    return {
        "hand": [str(card) for card in position.hand(hand.turn)],
        "bids": hand_line(hand)["bids"],
        "leader": SEATS[position.leader],
        "trick": [str(card) for card in position.trick],
        "tricks": dict(zip(SEATS, position.tricks, strict=True)),
        "score": dict(zip(TEAMS, hand.before.score, strict=True)),
        "bags": dict(zip(TEAMS, hand.before.bags, strict=True)),
    }
