"""A check's steps and verdict, for people."""

from __future__ import annotations

import textwrap

import typer

from referee.analysis.check import Report, StepResult
from referee.text import count_of, printable

_MARKS = {
    "passed": ("ok", "green"),
    "failed": ("FAILED", "red"),
    "not_run": ("not run", None),
    "note": ("note", "yellow"),
}
_INDENT = " " * 9


def print_step(step: StepResult) -> None:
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


def verdict(report: Report) -> str:
    failed = [step.name for step in report.steps if step.status == "failed"]
    if failed:
        return f"failed {count_of(len(failed), 'step')}: {', '.join(failed)}"
    return "passed the check"
