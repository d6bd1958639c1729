"""What a hand and a game are worth to a team."""

from __future__ import annotations

from typing import Literal

from spades_sdk.rules import Rules
from spades_sdk.scoring import Totals, lead_in_worth

Reward = Literal["game", "hand"]


def game_reward(winner: int | None, team: int) -> float:
    """1 for a win, -1 for a loss and 0 for a draw."""
    return 0.0 if winner is None else 1.0 if winner == team else -1.0


def hand_reward(rules: Rules, before: Totals, after: Totals, team: int) -> float:
    """The team's points less the other's, over 100. A bag costs its share of the penalty."""
    return (lead_in_worth(rules, after, team) - lead_in_worth(rules, before, team)) / 100
