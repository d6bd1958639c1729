"""Phrases that the terminal and the page share."""

from __future__ import annotations

from spades_sdk import GameEnd

ENDINGS = {
    GameEnd.TARGET: "at the target",
    GameEnd.FLOOR: "at the floor",
    GameEnd.MAX_HANDS: "at the hand limit",
    GameEnd.FORFEIT: "by forfeit",
}


def interval_text(low: float | None, high: float | None, form: str) -> str:
    if low is None:
        return "too few games" if high is None else f"at most {high:{form}}"
    return f"at least {low:{form}}" if high is None else f"{low:{form}} to {high:{form}}"
