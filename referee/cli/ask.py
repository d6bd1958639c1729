"""`referee ask`."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from referee.cli import options as opt
from referee.text import printable, shorten

if TYPE_CHECKING:
    from referee.analysis.ask import Moment, Reply
    from referee.bots.spec import BotSpec
    from referee.records.header import Header


def ask(
    bot: Annotated[str, typer.Argument(metavar="BOT", help="The bot, named as for match.")],
    record: Annotated[Path, typer.Argument(metavar="RECORD", help="A record, plain or gzipped.")],
    game: Annotated[
        int | None, typer.Option(metavar="G", help="The game, from 0. Default: the lowest.")
    ] = None,
    hand: Annotated[int | None, typer.Option(metavar="H", help="The hand, from 0.")] = None,
    decision: Annotated[
        int | None, typer.Option(metavar="D", help="0 to 3 are the bids, 4 to 55 the cards.")
    ] = None,
    option: opt.BotOptions = None,
    startup_time: opt.StartupTime = None,
    as_json: opt.AsJson = False,
) -> None:
    """Ask a bot one recorded decision again, with the clock off.

    It gets the view and the seed that the recorded seat had. Without --hand and --decision,
    it is asked the decision at which the game was forfeited.
    """
    import asyncio

    from referee.analysis.ask import ask_again, find_moment
    from referee.bots.build import ensure_built
    from referee.records.header import DEFAULT_STARTUP_TIME
    from referee.reports.progress import say
    from referee.seats.debugging import DebugLauncher

    patience = opt.duration_or(DEFAULT_STARTUP_TIME, startup_time, "--startup-time")

    def show_output(data: bytes) -> None:
        for line in data.decode(errors="replace").splitlines():
            say(f"[{spec.name}] {printable(line, keep_lines=True)}")

    async def run() -> Reply:
        async with DebugLauncher(patience, say, trace=False) as launcher:
            return await ask_again(moment, spec, launcher, show_output)

    try:
        moment = find_moment(record, game, hand, decision)
        spec = _resolve(bot, option or (), moment.header)
        ensure_built(spec, say)
        reply = asyncio.run(run())
    except KeyboardInterrupt:
        say("Interrupted.")
        raise typer.Exit(130) from None
    report = _report(moment, spec.name, reply)
    print(json.dumps(report) if as_json else _text(report))
    raise typer.Exit(1 if reply.fault else 0)


def _resolve(bot: str, options: Sequence[str], header: Header) -> BotSpec:
    """The bot, with the options of its namesake in the record, except where others are typed."""
    from referee.bots.naming import resolve_bots
    from referee.bots.spec import check_options

    (spec,) = resolve_bots([bot], options)
    typed = {option[len(spec.name) + 1 :].partition("=")[0] for option in options}
    recorded = next((entry.options for entry in header.bots if entry.name == spec.name), {})
    kept = {key: value for key, value in recorded.items() if key not in typed}
    return replace(spec, options=check_options({**spec.options, **kept}, "the record"))


def _report(moment: Moment, name: str, reply: Reply) -> dict[str, Any]:
    from spades_sdk import Card
    from spades_sdk.spelling import SEATS

    def outcome(bot: str, choice: object, note: str, fault: Mapping[str, Any] | None) -> object:
        return {
            "bot": bot,
            "choice": str(choice) if isinstance(choice, Card) else choice,
            "note": note or None,
            "fault": fault and {key: fault.get(key, "") for key in ("kind", "detail", "trace")},
        }

    step, view, seat = moment.step, reply.view, SEATS[moment.step.seat]
    fault = asdict(reply.fault) if reply.fault else None
    return {
        "game": moment.line["game"],
        "hand": step.hand,
        "decision": step.decision,
        "seat": seat,
        "position": str(view),
        "legal": [*map(str, view.legal_cards[::-1]), *(bid or "nil" for bid in view.legal_bids)],
        "declined_blind_nil": reply.declined_blind_nil,
        "recorded": outcome(moment.line["seats"][seat], step.choice, moment.note, moment.fault),
        "answer": outcome(name, reply.choice, reply.note, fault),
    }


def _text(report: dict[str, Any]) -> str:
    decision, recorded, answer = report["decision"], report["recorded"], report["answer"]
    task, verb = ("bid", "bid") if decision < 4 else (f"play to trick {decision // 4}", "played")
    lines = [
        f"Game {report['game']}, hand {report['hand']}, decision {decision}: "
        f"{report['seat']} to {task}",
        "",
        textwrap.indent(report["position"], "    "),
        "",
        f"Legal:    {' '.join(map(str, report['legal'])) or 'blind nil, or see the cards'}",
    ]
    for label, side in (("Recorded:", recorded), ("Now:", answer)):
        fault, details = side["fault"], []
        if fault:
            deed = f"forfeited ({fault['kind']}): {printable(fault['detail'])}"
            details = printable(fault["trace"].rstrip(), keep_lines=True).splitlines()
        else:
            deed = f"{verb} {side['choice']}".replace("_", " ")
        if side is answer and report["declined_blind_nil"]:
            deed = f"declined blind nil and {deed}"
        if side is answer and not fault:
            deed += " (the same)" if side["choice"] == recorded["choice"] else " (different)"
        lines.append(f"{label:<9} {printable(shorten(side['bot'], 64))} {deed}")
        if side["note"]:
            lines.append(f"{'':9} note: {printable(side['note'])}")
        lines += [f"{'':9} | {line}" for line in details]
    return "\n".join(lines)
