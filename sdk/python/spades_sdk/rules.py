"""The settings of a game, and the rules for bidding and for ending it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, NamedTuple

FailedNilTricks = Literal["bags", "partner", "ignored"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Rules:
    """The keys of a rules file, with their defaults."""

    target: int = 500
    floor: int | None = None
    max_hands: int = 50
    blind_nil: bool = True
    blind_nil_min_deficit: int | None = None
    cap_team_bid: bool = False
    forced_lead_breaks_spades: bool = False
    failed_nil_tricks: FailedNilTricks = "bags"
    bag_limit: int = 10
    bag_penalty: int = 100


class GameEnd(StrEnum):
    """Why a game ended."""

    TARGET = "target"
    FLOOR = "floor"
    MAX_HANDS = "max_hands"
    FORFEIT = "forfeit"


class Outcome(NamedTuple):
    """The winning team (`None` for a draw) and why the game ended."""

    winner: int | None
    end: GameEnd


def dealer_of(hand_number: int) -> int:
    """West deals first, and the deal passes clockwise."""
    return (3 + hand_number) % 4


def legal_bids(rules: Rules, partner_bid: int | None) -> range:
    """The bids open to a seat that has seen its cards; 0 is nil."""
    return range(14 - (partner_bid or 0) if rules.cap_team_bid else 14)


def may_bid_blind_nil(rules: Rules, score: Sequence[int], team: int) -> bool:
    """Whether this team may bid blind nil at this score."""
    needed = rules.blind_nil_min_deficit
    return rules.blind_nil and (needed is None or score[1 - team] - score[team] >= needed)


def game_outcome(rules: Rules, score: Sequence[int], hands_played: int) -> Outcome | None:
    """How the game ends on this score after a hand, or `None` if it goes on."""
    ahead = None if score[0] == score[1] else int(score[1] > score[0])
    if ahead is not None:
        if score[ahead] >= rules.target:
            return Outcome(ahead, GameEnd.TARGET)
        if rules.floor is not None and score[1 - ahead] <= rules.floor:
            return Outcome(ahead, GameEnd.FLOOR)
    if hands_played >= rules.max_hands:
        return Outcome(ahead, GameEnd.MAX_HANDS)
    return None
