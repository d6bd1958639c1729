"""A position in a few lines, as a diff and a review show it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from referee.text import count_of
from spades_sdk.spelling import SEATS


def spelled(choice: object) -> str:
    return str(choice).replace("_", " ")


def position_lines(seat: str, position: Mapping[str, Any], in_play: bool) -> list[str]:
    bids, score, bags = position["bids"], position["score"], position["bags"]
    first = SEATS.index(position["leader"])
    order = SEATS[first:] + SEATS[:first]
    lines = [f"{seat} holds {' '.join(position['hand'])}"]
    if not in_play:
        made = ", ".join(f"{each} {spelled(bids[each])}" for each in order if each in bids)
        totals = ", ".join(f"{t} {score[t]} ({count_of(bags[t], 'bag')})" for t in score)
        return [*lines, f"{f'Bids: {made}' if made else 'First to bid'}. Score: {totals}"]
    won = ", ".join(f"{each} {position['tricks'][each]}/{spelled(bids[each])}" for each in SEATS)
    trick = ", ".join(map(" ".join, zip(order, position["trick"], strict=False)))
    return [*lines, f"Won/bid: {won}. {f'Trick: {trick}' if trick else 'On lead'}"]
