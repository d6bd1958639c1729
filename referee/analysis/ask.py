"""Putting one recorded decision to a bot again."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from referee.bots.naming import resolve_bots, with_options
from referee.bots.spec import BotSpec
from referee.errors import InputError
from referee.matches.context import RunContext
from referee.matches.settings import Settings
from referee.records.header import Header
from referee.records.lines import GameLine, estimates_at
from referee.records.reader import find_game
from referee.records.rerun import Rerun, SecondRerun, Step, game_name
from referee.seats.estimates import Estimate, Spelt, best_first
from referee.seats.faults import FaultError
from referee.seats.listener import Listener
from referee.seats.table import Table
from spades_sdk import Card, Game
from spades_sdk.moves import Move, pass_offer
from spades_sdk.spelling import SEATS

Json = dict[str, Any]


def ask_again(
    bot: str,
    record: Path,
    place: tuple[int | None, int | None, int | None],
    settings: Settings,
    display: Listener,
    second_table: bool = False,
) -> Json:
    """What `--json` prints. `place` is the game, the hand and the decision."""
    header, line = find_game(record, place[0])
    new_rerun = partial(_rerun, header, line, second_table)
    game, step = _find_decision(new_rerun, game_name(line["game"], second_table), *place[1:])
    table = line["second_table"] if second_table else line
    spec = _with_recorded_options(bot, settings.options, header)
    context = RunContext([spec], replace(settings, rules=header.rules, no_clock=True), display)
    notes = {(note["hand"], note["decision"]): note["text"] for note in table.get("notes", ())}
    fault = next((f for f in table["faults"] if (f["hand"], f["decision"]) == step[:2]), None)
    recorded = _answer(table["seats"][SEATS[step.seat]], step.move, notes.get(step[:2]), fault)
    recorded["estimates"] = _ranked(estimates_at(table).get(step[:2], {}))
    return {
        "game": line["game"],
        "hand": step.hand,
        "decision": step.decision,
        "seat": SEATS[step.seat],
        "recorded": recorded,
        **context.run(partial(_ask, context, game)),
    }


async def _ask(context: RunContext, game: Game) -> Json:
    (spec,) = context.ready.values()
    async with context.room() as room:
        table = Table(game.copy(), {game.turn: room.seat(spec, spec.name)})
        move = fault = None
        try:
            move = await room.run(table.play_move())
        except FaultError as error:
            game, fault = table.game, asdict(error.fault)
    if move not in (None, "blind_nil"):
        pass_offer(game)
    view = game.view(spec.options)
    answer = _answer(spec.name, move, next(iter(table.notes.values()), None), fault)
    return {
        "position": str(view),
        "legal": [*map(str, view.legal_cards[::-1]), *(bid or "nil" for bid in view.legal_bids)],
        "declined_blind_nil": table.seats[game.turn].declined_offers > 0,
        "answer": answer | {"estimates": _ranked(next(iter(table.estimates.values()), {}))},
    }


def _ranked(estimates: Mapping[Spelt, Estimate]) -> list[Json]:
    return [{"choice": choice, **each._asdict()} for choice, each in best_first(estimates)]


def _answer(bot: str, move: Move | None, note: str | None, fault: Mapping[str, Any] | None) -> Json:
    return {
        "bot": bot,
        "choice": str(move) if isinstance(move, Card) else move,
        "note": note or None,
        "fault": fault and {key: fault.get(key, "") for key in ("kind", "detail", "trace")},
    }


def _with_recorded_options(bot: str, options: tuple[str, ...], header: Header) -> BotSpec:
    """The bot, with the options of its namesake in the record, except where others are typed."""
    (spec,) = resolve_bots([bot], options)
    typed = {option[len(spec.name) + 1 :].partition("=")[0] for option in options}
    recorded = next((entry.options for entry in header.bots if entry.name == spec.name), {})
    kept = {key: value for key, value in recorded.items() if key not in typed}
    return with_options(spec, spec.options | kept, "the record")


def _rerun(header: Header, line: GameLine, second_table: bool) -> Rerun:
    if not second_table:
        return Rerun(line, header)
    if "second_table" not in line:
        raise InputError("only a record of hand pairs has a second table; leave out --second-table")
    return SecondRerun(line, Rerun(line, header).finish())


def _find_decision(
    new_rerun: Callable[[], Rerun], name: str, hand: int | None, decision: int | None
) -> tuple[Game, Step]:
    """Without a hand and a decision, the first that was forfeited."""
    steps = list(new_rerun())
    forfeited = next((step for step in steps if step.move is None), None)
    if hand is None and decision is None and forfeited:
        hand, decision = forfeited.hand, forfeited.decision
    if hand is None or not 0 <= hand <= steps[-1].hand:
        raise _out_of_range("--hand", hand, f"{name} has hands 0 to {steps[-1].hand}")
    most = max(step.decision for step in steps if step.hand == hand)
    if decision is None or not 0 <= decision <= most:
        held = f"hand {hand} of {name} has decisions 0 to {most} (the first four are its bids)"
        raise _out_of_range("--decision", decision, held)
    rerun = new_rerun()
    step = next(step for step in rerun if (step.hand, step.decision) == (hand, decision))
    return rerun.game, step


def _out_of_range(flag: str, number: int | None, held: str) -> InputError:
    problem = "is missing" if number is None else f"{number} is out of range"
    return InputError(f"{flag} {problem}; {held}")
