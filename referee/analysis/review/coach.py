"""Asks a coach what the choices at a decision are worth, and judges the one that was made.

One asking, with a seed of its own, is a look. The first looks choose the best, and settle how many
more are taken. Only those measure the loss, so the luck that made a choice seem best is not in it.

A look's seed follows from the seat's view alone, and each look meets a new instance of the coach.
"""

from __future__ import annotations

import asyncio
import hashlib
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import groupby, islice
from statistics import fmean

from referee.analysis.review.exchange import Exchange, probes
from referee.analysis.review.judgements import DECLINED, Judgement
from referee.bots.spec import BotSpec
from referee.errors import RefereeError
from referee.processes.loop import run_together
from referee.records.header import Header
from referee.records.lines import GameLine
from referee.records.rerun import Rerun
from referee.seats.agent import Agent
from referee.seats.estimates import Estimate, Remarks, Spelt, sound, spelt_choices
from referee.seats.faults import FaultError
from referee.seats.table import Table
from referee.text import printable
from spades_sdk import Game
from spades_sdk.hand import Choice, Hand
from spades_sdk.moves import choice_in, pass_offer

Values = dict[Spelt, Estimate]

MISTAKE = 10
"""The least loss, in points, that is shown by itself."""
# Gaps in points: not worth a second look; given the most looks; and too large to be luck.
_TRIFLE, _LARGE, _BEYOND_DOUBT = 1.0, 6.0, 20.0
_LOOKS_AT_A_LARGE_GAP = 3
# Enough for large batches, yet a very long game is not held all at once.
_HANDS_AT_ONCE = 16


def as_coach(bot: BotSpec) -> BotSpec:
    """The bot, told that its estimates matter and its choices do not."""
    return replace(bot, options={"review": "true", **bot.options})


class _Asking(Table):
    """Keeps estimates unrounded, since a decided game's chances differ in their last digits."""

    def __init__(self, game: Game, coach: Agent) -> None:
        super().__init__(game, {game.turn: coach})
        self.values: Values = {}

    def keep(self, note: str | Remarks) -> None:
        if isinstance(note, Remarks):
            spelt, reported = _choices(self.game.hand), sound(note, self.game.hand)
            self.values = {spelt[choice]: value for choice, value in reported.items()}


async def look_at(game: Game, coach: Agent, look: int = 0) -> Values:
    """What the coach reports for the seat on turn. Raises `FaultError` if it fails."""
    if game.kind == "blind_nil" and not coach.hello.may_bid_blind_nil:
        return {}
    game = game.copy()
    # Without the score, so that the probes of a rate meet the same guesses.
    known = repr((look, *game.hand.facts()._replace(seed=0, score=[]))).encode()
    game.hand.seeds = [int.from_bytes(hashlib.sha256(known).digest()[:4])] * len(game.hand.seeds)
    with closing(_Asking(game, coach)) as table:
        await table.play_step()
    return table.values


async def exchange_at(hand: Hand, coach: Agent) -> Exchange:
    looks = [await look_at(game, coach) for game in probes(hand)]
    wins = ([each.win for each in look.values() if each.win is not None] for look in looks)
    return Exchange.at(hand, [max(each, default=None) for each in wins])


async def judge(game: Game, made: Choice, coach: Agent, exchange: Exchange) -> Judgement | None:
    """`None` if the coach does not value the choice that was made and at least one other."""
    hand = game.hand
    choice = _choices(hand)[made]

    async def looks(first: int, count: int) -> list[Values]:
        return await asyncio.gather(*(look_at(game, coach, first + n) for n in range(count)))

    def best_of(values: Values) -> tuple[Spelt, float]:
        gaps = {each: exchange.gap(value, values[choice]) for each, value in values.items()}
        best = max(gaps, key=gaps.__getitem__)
        return (best, gaps[best]) if gaps[best] > _TRIFLE else (choice, 0.0)

    choosing = await looks(0, 2 if hand.kind == "bid" else 1)
    values = _mean(choosing)
    if choice not in values or len(values) < 2:
        return None
    best, gap = best_of(values)
    if best != choice:
        choosing += await looks(len(choosing), 1)
        if choice not in (values := _mean(choosing)):
            return None
        best, gap = best_of(values)
    loss = chance = 0.0
    is_mistake = False
    if best != choice:
        measuring = await looks(len(choosing), _LOOKS_AT_A_LARGE_GAP if gap >= _LARGE else 1)
        if not (values := _mean(measuring)).keys() >= {best, choice}:
            return None
        loss = exchange.gap(values[best], values[choice])
        chance = exchange.chance_gap(values[best], values[choice])
        least = min(exchange.gap(each[best], each[choice]) for each in measuring)
        is_mistake = gap >= _LARGE and loss >= MISTAKE and least >= loss / 3
        if is_mistake and loss < _BEYOND_DOUBT:
            # Among hundreds of decisions, luck alone takes a few this far.
            again = _mean(await looks(len(choosing + measuring), 2))
            is_mistake = again.keys() >= {best, choice} and (
                exchange.gap(again[best], again[choice]) >= _LARGE
            )
    shown = {each: value.rounded() for each, value in values.items()}
    place = hand.number, hand.decision, hand.turn
    losses = {each: exchange.gap(values[best], value) for each, value in values.items()}
    return Judgement(*place, choice, best, shown, loss, chance, is_mistake, losses)


@dataclass
class GameReview:
    judgements: list[Judgement] = field(default_factory=list)
    unvalued: int = 0
    """Bids and cards that were not forced, but have no judgement."""


async def judge_game(line: GameLine, header: Header, coaches: Mapping[int, Agent]) -> GameReview:
    """The finished hands, at the seats that have a coach."""
    review = GameReview()

    async def judge_hand(steps: Sequence[tuple[Game, Choice]]) -> None:
        first, _ = steps[0]
        try:
            exchange = await exchange_at(first.hand, coaches[first.turn])
        except FaultError as error:
            raise _failure(error, "at the first bid of a made-up hand") from None
        # In order, since a later position shows cards that were hidden at an earlier one.
        for game, made in steps:
            try:
                found = await judge(game, made, coaches[game.turn], exchange)
            except FaultError as error:
                place = f"hand {game.hand.number}, decision {game.hand.decision}"
                raise _failure(error, f"in game {line['game']}, {place}") from None
            if not found:
                review.unvalued += made is not False
            elif not found.choice == found.best == DECLINED:
                review.judgements.append(found)

    groups = groupby(_steps(line, header, coaches), lambda step: step[0].hand.number)
    hands = (list(steps) for _, steps in groups)
    while some := list(islice(hands, _HANDS_AT_ONCE)):
        await run_together(map(judge_hand, some), asyncio.FIRST_EXCEPTION)
    review.judgements.sort(key=lambda each: (each.hand, each.decision))
    return review


def _steps(line: GameLine, header: Header, seats: Container[int]) -> Iterator[tuple[Game, Choice]]:
    rerun = Rerun(line, header)
    for step in rerun:
        if step.move is None or step.seat not in seats or "score" not in line["hands"][step.hand]:
            continue
        game = rerun.game.copy()
        if game.kind == "blind_nil" and step.move != "blind_nil":
            yield game.copy(), False
            pass_offer(game)
        if len(_choices(game.hand)) > 1:
            yield game, choice_in(step.move)


def _choices(hand: Hand) -> dict[Choice, Spelt]:
    return spelt_choices(hand) | ({False: DECLINED} if hand.kind == "blind_nil" else {})


def _mean(looks: Sequence[Values]) -> Values:
    """Of the choices, and the figures, that every look has."""

    def mean(numbers: Sequence[float | None]) -> float | None:
        given = [number for number in numbers if number is not None]
        return fmean(given) if len(given) == len(numbers) else None

    return {
        choice: Estimate(*map(mean, zip(*(look[choice] for look in looks), strict=True)))
        for choice in looks[0]
        if all(choice in look for look in looks)
    }


def _failure(error: FaultError, place: str) -> RefereeError:
    fault = error.fault
    return RefereeError(
        f"the coach {error.bot} failed {place} ({fault.kind.value}): "
        + printable(f"{fault.detail}\n{fault.trace}".rstrip(), keep_lines=True)
    )
