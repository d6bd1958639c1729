"""Asks the new bot at each of the old one's positions in a game, and values every difference.

NEW takes over its team's seats at each difference and finishes the hand. A difference's swing is
that result less the one from the next difference, or less OLD's own result after the last. So the
swings of a hand add up to NEW's whole hand less OLD's, and no point is counted twice.

A nil stands or falls with the play after it. So a difference over a nil is the last of its hand:
each bot plays out its own bid, and never the other's.

In a second reading, OLD plays on after both choices of every difference.

A hand is first played again from its first difference. If that repeats the record, the record
serves as OLD's branch; if not, OLD's branches are played afresh. NEW is asked twice at each
difference, to notice changed answers. Nobody is asked for a forced card in a branch.

A fault in a recorded game leaves out its last hand, and one at a position leaves out that position.
One in a branch costs the swings that need it: under NEW, that difference's and the one before it.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import groupby, islice
from typing import NamedTuple

from referee.analysis.branches import finish_hand, points_gained
from referee.analysis.diff.differences import (
    Branch,
    Difference,
    Findings,
    Kind,
    Stage,
    kind_of,
    situation_of,
)
from referee.matches.forfeits import Forfeit
from referee.records.header import Header
from referee.records.lines import GameLine
from referee.records.rerun import Rerun
from referee.seats.agent import Agent
from referee.seats.faults import FaultError
from referee.seats.table import Table
from spades_sdk import Game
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


class _Fork(NamedTuple):
    """A spot at which the new bot does something else."""

    spot: _Spot
    new: _Answer

    @property
    def kind(self) -> Kind:
        trick = self.spot.before.hand.position.trick
        return kind_of(trick, self.spot.old.move, self.new.move)


class _Endings(NamedTuple):
    """How the old bot ends the hand after each choice. One that is `None` met a fault."""

    old: Hand | None
    new: Hand | None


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
        self._with_old = dict(enumerate(players))
        self._with_new = {**self._with_old, **challengers}
        self._challengers = challengers
        self._on_fault = on_fault
        self._findings = Findings()

    async def run(self) -> Findings:
        if forfeit := Forfeit.of(self._line):
            self._count_fault(Stage.GAME, forfeit)
        groups = groupby(self._spots(), lambda spot: spot.before.hand.number)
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
        recorded = self._rerun.game.hands[spots[0].before.hand.number]
        if recorded.totals is None:
            return  # A forfeit cut it short, so there is no result to compare with.
        self._findings.hands += 1
        self._findings.positions += len(spots)
        self._findings.situations.update(situation_of(spot.before) for spot in spots)
        answers = await asyncio.gather(*map(self._ask_new, spots))
        forks = [
            _Fork(spot, answer)
            for spot, answer in zip(spots, answers, strict=True)
            if answer and answer.move != spot.old.move
        ]
        if not forks:
            return
        # One replay from the first difference passes through all the later ones.
        control = asyncio.create_task(self._repeats(forks[0].spot, recorded))
        last = next((i for i, fork in enumerate(forks) if fork.kind is Kind.NIL), len(forks) - 1)
        counted = forks[: last + 1]
        for fork in forks[last + 1 :]:
            self._findings.after_nils.append((fork.kind, situation_of(fork.spot.before)))
        repeats, by_old, by_new = await asyncio.gather(
            control,
            asyncio.gather(*(self._let_old_play_on(fork, recorded, control) for fork in forks)),
            asyncio.gather(*(self._finish(*fork, Stage.TAKEOVER) for fork in counted)),
        )
        self._findings.replayed_hands += not repeats
        for fork, ends in zip(forks, by_old, strict=True):
            self._findings.old_plays_on.append(self._difference(fork, *ends))
        passed_over = [*by_new[1:], by_old[last].old]
        for index, fork in enumerate(counted):
            if None in by_new[index : index + 2]:
                self._findings.failed_takeovers.append((fork.kind, situation_of(fork.spot.before)))
            else:
                found = self._difference(fork, passed_over[index], by_new[index])
                self._findings.gain.append(found)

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

    async def _let_old_play_on(
        self, fork: _Fork, recorded: Hand, control: asyncio.Task[bool]
    ) -> _Endings:
        spot, new = fork
        again = await self._ask_new(spot)
        self._findings.changed_answers += again is not None and again.move != new.move
        new_end = await self._finish(spot, new)
        return _Endings(recorded if await control else await self._finish(spot, spot.old), new_end)

    def _difference(
        self, fork: _Fork, old_end: Hand | None, new_end: Hand | None
    ) -> Difference | None:
        if old_end is None or new_end is None:
            return None
        before = fork.spot.before
        branches = _branch(before, fork.spot.old, old_end), _branch(before, fork.new, new_end)
        return Difference(self._line["game"], before, *branches)

    async def _finish(
        self, spot: _Spot, first: _Answer | None, stage: Stage = Stage.BRANCH
    ) -> Hand | None:
        """The hand as it is finished, after `first` if that is given. Only a takeover seats NEW."""
        agents = self._with_new if stage is Stage.TAKEOVER else self._with_old
        game = spot.before.copy()
        hand = game.hand
        if first:
            apply_move(game, first.move)
        try:
            await finish_hand(game, hand, agents)
        except FaultError as error:
            self._count_error(stage, spot, error)
            return None
        return hand

    def _count_error(self, stage: Stage, spot: _Spot, error: FaultError) -> None:
        fault = Forfeit(
            bot=error.bot,
            game=self._line["game"],
            seat=SEATS[error.seat],
            hand=spot.before.hand.number,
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
    return Branch(*answer, points_gained(end, before.turn % 2), tuple(end.position.tricks))
