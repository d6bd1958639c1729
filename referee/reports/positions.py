"""A position in a few lines, as a diff and a review show it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from referee.text import count_of
from spades_sdk.spelling import SEATS


def spelled(choice: object) -> str:
    return str(choice).replace("_", " ")


def score_line(position: Mapping[str, Any]) -> str:
    score, bags = position["score"], position["bags"]
    return "Score: " + ", ".join(f"{t} {score[t]} ({count_of(bags[t], 'bag')})" for t in score)


def position_lines(seat: str, position: Mapping[str, Any], in_play: bool) -> list[str]:
    bids, first = position["bids"], SEATS.index(position["leader"])
    order = SEATS[first:] + SEATS[:first]
    cards = " ".join(position["hand"])
    lines = [f"{seat} holds {cards}" if cards else f"{seat} has not seen its cards"]
    if not in_play:
        made = ", ".join(f"{each} {spelled(bids[each])}" for each in order if each in bids)
        return [*lines, f"{f'Bids: {made}' if made else 'First to bid'}. {score_line(position)}"]
    won = ", ".join(f"{each} {position['tricks'][each]}/{spelled(bids[each])}" for each in SEATS)
    trick = ", ".join(map(" ".join, zip(order, position["trick"], strict=False)))
    return [*lines, f"Won/bid: {won}. {f'Trick: {trick}' if trick else 'On lead'}"]
