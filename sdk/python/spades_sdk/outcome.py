"""The end of a game."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from spades_sdk.rules import Rules


class GameEnd(StrEnum):
    """Why a game ended."""

    TARGET = "target"
    FLOOR = "floor"
    MAX_HANDS = "max_hands"
    FORFEIT = "forfeit"


_ENDS = tuple(GameEnd)


class Outcome(NamedTuple):
    """The winning team (`None` for a draw) and why the game ended."""

    winner: int | None
    end: GameEnd


def game_outcome(rules: Rules, score: Sequence[int], hands_played: int) -> Outcome | None:
    """How the game ends on this score after a hand, or `None` if it goes on."""
    for end, applies in zip(_ENDS, endings(rules, score, hands_played), strict=False):
        if applies:
            return Outcome(None if score[0] == score[1] else int(score[1] > score[0]), end)
    return None


def endings(rules: Rules, score: Sequence[int], hands_played: int) -> tuple[bool, bool, bool]:
    """Whether the target, the floor and the hand limit each end the game. It works on arrays."""
    ns, ew = score[0], score[1]
    at_target = (ns >= rules.target) | (ew >= rules.target)
    at_floor = rules.floor is not None and (ns <= rules.floor) | (ew <= rules.floor)
    return at_target & (ns != ew), at_floor & (ns != ew), hands_played >= rules.max_hands


def is_over(rules: Rules, score: Sequence[int], hands_played: int) -> bool:
    at_target, at_floor, at_limit = endings(rules, score, hands_played)
    return at_target | at_floor | at_limit
