"""Gives a fresh process the messages that one seat had in a recorded game."""

from __future__ import annotations

from contextlib import closing
from dataclasses import dataclass, field
from typing import NamedTuple

from referee.records.header import Header
from referee.records.lines import GameLine
from referee.records.rerun import Rerun
from referee.seats.agent import Agent
from referee.seats.faults import FaultError
from referee.seats.table import Table
from spades_sdk import Game
from spades_sdk.hand import Choice, Hand
from spades_sdk.moves import Move, choice_in, pass_offer


class Fork(NamedTuple):
    """A decision that was answered differently the second time."""

    before: Hand
    recorded: Choice
    fresh: Choice


@dataclass
class Replayed:
    """What one game's audited seats did when they were asked again."""

    forks: dict[int, list[Fork]] = field(default_factory=dict)
    """By number, for each hand in which anything was answered."""
    decisions: int = 0
    unanswered: int = 0
    fault: str = ""
    """The last one, in words."""


async def replay_seat(
    line: GameLine, header: Header, seat: int, agent: Agent, found: Replayed
) -> None:
    """One table, every question and every result, in their order, with the same seeds and clock.

    The game goes on as recorded, whatever is answered. As in a match, a fault ends it.
    """
    rerun, told, has_failed = Rerun(line, header), 0, False
    with closing(Table(rerun.game, {seat: agent})) as table:
        for step in rerun:
            if step.hand > told and not has_failed:
                table.tell_hand_result(rerun.hands[told])
                told += 1
            if step.seat != seat or step.move is None:
                continue
            if not has_failed:
                try:
                    forks = await _ask_again(table, rerun.game.copy(), step.move)
                except FaultError as error:
                    has_failed, found.fault = True, error.fault.detail
                else:
                    found.forks.setdefault(step.hand, []).extend(forks)
            found.decisions += not has_failed
            found.unanswered += has_failed
        if not has_failed:
            if rerun.hands[-1].totals:
                table.tell_hand_result(rerun.hands[-1])
            table.game = rerun.game
            table.tell_game_result()


async def _ask_again(table: Table, game: Game, move: Move) -> list[Fork]:
    """A bid may be two questions, with the blind nil offer first."""
    recorded = [choice_in(move)]
    if game.kind == "blind_nil" and move != "blind_nil":
        if table.seats[game.turn].agent.hello.may_bid_blind_nil:
            recorded.insert(0, False)
        else:
            pass_offer(game)
    forks = []
    for choice in recorded:
        table.game = game.copy()
        if (fresh := await table.play_step()) != choice:
            forks.append(Fork(game.hand.copy(), choice, fresh))
        game.apply(choice)
    return forks
