"""Asks the new bot at each of the old one's positions in a game, and values every difference."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import groupby, islice
from typing import NamedTuple

from referee.analysis.diff.differences import Branch, Difference, Findings, Stage, lead_in_worth
from referee.matches.forfeits import Forfeit
from referee.records.header import Header
from referee.records.lines import GameLine
from referee.records.rerun import Rerun
from referee.seats.agent import Agent
from referee.seats.faults import FaultError
from referee.seats.table import Table
from spades_sdk import Card, Game
from spades_sdk.hand import Hand
from spades_sdk.moves import Move, apply_move
from spades_sdk.spelling import SEATS

# Enough for large batches, yet a very long game is not held all at once.
_HANDS_AT_ONCE = 8


class _Answer(NamedTuple):
    move: Move
    note: str


class _Spot(NamedTuple):
    """A position of the old bot's, and what it did there."""

    before: Game
    old: _Answer


class Comparison:
    """One recorded game. `players` played it; `challengers` are the new bot, by seat."""

    def __init__(
        self,
        line: GameLine,
        header: Header,
        players: Sequence[Agent],
        challengers: Mapping[int, Agent],
        on_fault: Callable[[Stage, Forfeit], None],
    ) -> None:
        self._line = line
        self._rerun = Rerun(line, header)
        self._players = players
        self._challengers = challengers
        self._on_fault = on_fault
        self._findings = Findings()

    async def run(self) -> Findings:
        if forfeit := Forfeit.of(self._line):
            self._count_fault(Stage.GAME, forfeit)
        groups = groupby(self._spots(), lambda spot: len(spot.before.hands))
        hands = (list(spots) for _, spots in groups)
        while some := list(islice(hands, _HANDS_AT_ONCE)):
            await asyncio.gather(*map(self._compare_hand, some))
        return self._findings

    def _spots(self) -> Iterator[_Spot]:
        notes = {(n["hand"], n["decision"]): n["text"] for n in self._line.get("notes", ())}
        for step in self._rerun:
            if step.seat in self._challengers and step.move is not None:
                note = notes.get((step.hand, step.decision), "")
                yield _Spot(self._rerun.game.copy(), _Answer(step.move, note))

    async def _compare_hand(self, spots: list[_Spot]) -> None:
        recorded = self._rerun.game.hands[len(spots[0].before.hands) - 1]
        if recorded.totals is None:
            return  # A forfeit cut it short, so there is no result to compare with.
        self._findings.hands += 1
        self._findings.positions += len(spots)
        moves = await asyncio.gather(*map(self._ask_new, spots))
        differing = [
            (spot, move)
            for spot, move in zip(spots, moves, strict=True)
            if move and move.move != spot.old.move
        ]
        if not differing:
            return
        # One replay from the first difference passes through all the later ones.
        control = asyncio.create_task(self._repeats(differing[0][0], recorded))
        await asyncio.gather(
            control, *(self._value(spot, move, recorded, control) for spot, move in differing)
        )
        self._findings.replayed_hands += not control.result()

    async def _ask_new(self, spot: _Spot) -> _Answer | None:
        seat = spot.before.turn
        try:
            with closing(Table(spot.before.copy(), {seat: self._challengers[seat]})) as table:
                return _Answer(await table.play_move(), "".join(table.notes.values()))
        except FaultError as error:
            self._count_error(Stage.POSITION, spot, error)
            return None

    async def _repeats(self, spot: _Spot, recorded: Hand) -> bool:
        """Whether the players, asked again from here on, do just what they did."""
        again = await self._finish(spot, None)
        return again is not None and _choices(again) == _choices(recorded)

    async def _value(
        self, spot: _Spot, new: _Answer, recorded: Hand, control: asyncio.Task[bool]
    ) -> None:
        again = await self._ask_new(spot)
        self._findings.changed_answers += again is not None and again.move != new.move
        new_end = await self._finish(spot, new)
        old_end = recorded if await control else await self._finish(spot, spot.old)
        if old_end is None or new_end is None:
            self._findings.unscored += 1
            return
        before = spot.before
        branches = _branch(before, spot.old, old_end), _branch(before, new, new_end)
        self._findings.differences.append(Difference(self._line["game"], before, *branches))

    async def _finish(self, spot: _Spot, first: _Answer | None) -> Hand | None:
        """The hand as the players finish it, after `first` if that is given."""
        game = spot.before.copy()
        hand = game.hand
        if first:
            apply_move(game, first.move)
        try:
            with closing(Table(game, dict(enumerate(self._players)))) as table:
                while hand.totals is None:
                    # Nobody is asked for a forced card.
                    if hand.kind == "play" and len(hand.position.legal) == 1:
                        game.apply(Card(hand.position.legal[0]))
                    else:
                        await table.play_move()
        except FaultError as error:
            self._count_error(Stage.BRANCH, spot, error)
            return None
        return hand

    def _count_error(self, stage: Stage, spot: _Spot, error: FaultError) -> None:
        fault = Forfeit(
            bot=error.bot,
            game=self._line["game"],
            seat=SEATS[error.seat],
            hand=len(spot.before.hands) - 1,
            decision=spot.before.hand.decision,
            kind=error.fault.kind.value,
            detail=error.fault.detail,
            trace=error.fault.trace,
        )
        self._count_fault(stage, fault)

    def _count_fault(self, stage: Stage, fault: Forfeit) -> None:
        self._findings.faults.append((stage, fault))
        self._on_fault(stage, fault)


def _choices(hand: Hand) -> tuple[object, ...]:
    return hand.bids, hand.blind_nils, hand.position.played


def _branch(before: Game, answer: _Answer, end: Hand) -> Branch:
    assert end.totals
    rules, team = before.rules, before.turn % 2
    points = lead_in_worth(rules, end.totals, team) - lead_in_worth(rules, before.totals, team)
    return Branch(*answer, round(points, 6), tuple(end.position.tricks))
