"""Playing a hand out from a position, to see what a choice there was worth."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import closing

from referee.seats.agent import Agent
from referee.seats.table import Table
from spades_sdk import Card, Game
from spades_sdk.hand import Hand
from spades_sdk.scoring import lead_in_worth


async def finish_hand(game: Game, hand: Hand, agents: Mapping[int, Agent]) -> None:
    """Play on until this hand of the game is scored. Raises `FaultError` if a bot fails."""
    with closing(Table(game, agents)) as table:
        while hand.totals is None:
            # Nobody is asked for a forced card.
            if hand.kind == "play" and len(hand.position.legal) == 1:
                game.apply(Card(hand.position.legal[0]))
            else:
                await table.play_move()


def points_gained(hand: Hand, team: int) -> float:
    """What a finished hand gave the team over the other, with bags charged."""
    assert hand.totals
    before = lead_in_worth(hand.rules, hand.before, team)
    return round(lead_in_worth(hand.rules, hand.totals, team) - before, 6)
