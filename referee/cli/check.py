"""`referee check`."""

from __future__ import annotations

import json
import textwrap
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from referee.cli import options as opt
from referee.text import count_of, printable

if TYPE_CHECKING:
    from referee.analysis.check import Report, Step

_MARKS = {
    "passed": ("ok", "green"),
    "failed": ("FAILED", "red"),
    "not_run": ("not run", None),
    "note": ("note", "yellow"),
}
_INDENT = " " * 9


def check(
    bot: Annotated[str, typer.Argument(metavar="BOT", help="The bot, named as for match.")],
    option: opt.BotOptions = None,
    move_time: opt.MoveTime = None,
    time_bank: opt.TimeBank = None,
    startup_time: opt.StartupTime = None,
    as_json: opt.AsJson = False,
) -> None:
    """Take a bot through the protocol, and say how to mend what fails."""
    import asyncio

    from referee.analysis.check import check_bot
    from referee.bots.build import ensure_built
    from referee.bots.naming import resolve_bots
    from referee.records.header import DEFAULT_STARTUP_TIME
    from referee.reports.progress import say
    from referee.seats.clock import TimeControl
    from referee.seats.launch import Launcher
    from spades_sdk import Rules

    clock = TimeControl(
        opt.duration_or(TimeControl.move_time, move_time, "--move-time"),
        opt.duration_or(TimeControl.time_bank, time_bank, "--time-bank", least=0),
    )
    patience = opt.duration_or(DEFAULT_STARTUP_TIME, startup_time, "--startup-time")
    (spec,) = resolve_bots([bot], option or ())

    async def run() -> Report:
        async with Launcher(patience) as launcher:
            show = (lambda _: None) if as_json else _print_step
            connect = partial(launcher.connect, spec)
            return await check_bot(connect, Rules(), clock, spec.options, on_step=show)

    try:
        ensure_built(spec, say)
        report = asyncio.run(run())
    except KeyboardInterrupt:
        say("Interrupted.")
        raise typer.Exit(130) from None
    if as_json:
        print(json.dumps({"bot": spec.name, "passed": report.passed, **asdict(report)}))
    else:
        print(f"\n{printable(spec.name)} {_verdict(report)}.")
    raise typer.Exit(0 if report.passed else 1)


def _print_step(step: Step) -> None:
    mark, colour = _MARKS[step.status]
    lines = [f"{typer.style(f'{mark:<8}', fg=colour)} {step.name:<15} {printable(step.detail)}"]
    if step.position:
        lines.append(f"{_INDENT}Position: {step.position}")
    if step.log.strip():
        log = printable(step.log.rstrip(), keep_lines=True)
        lines.append(textwrap.indent(log, f"{_INDENT}| ", lambda _: True))
    if step.fix:
        lines += textwrap.wrap(
            f"Fix: {step.fix}", 100, initial_indent=_INDENT, subsequent_indent=_INDENT
        )
    typer.echo("\n".join(lines))


def _verdict(report: Report) -> str:
    failed = [step.name for step in report.steps if step.status == "failed"]
    if failed:
        return f"failed {count_of(len(failed), 'step')}: {', '.join(failed)}"
    return "passed the check"
