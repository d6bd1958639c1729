"""A decision that was asked again, for people."""

from __future__ import annotations

import textwrap
from typing import Any

from referee.text import printable, shorten


def ask_text(report: dict[str, Any]) -> str:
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
            action = f"forfeited ({fault['kind']}): {printable(fault['detail'])}"
            details = printable(fault["trace"].rstrip(), keep_lines=True).splitlines()
        else:
            action = f"{verb} {side['choice']}".replace("_", " ")
        if side is answer and report["declined_blind_nil"]:
            action = f"declined blind nil and {action}"
        if side is answer and not fault:
            action += " (the same)" if side["choice"] == recorded["choice"] else " (different)"
        lines.append(f"{label:<9} {printable(shorten(side['bot'], 64))} {action}")
        if side["note"]:
            lines.append(f"{'':9} note: {printable(side['note'])}")
        lines += [f"{'':9} {_estimate(**each)}" for each in side["estimates"]]
        lines += [f"{'':9} | {line}" for line in details]
    return "\n".join(lines)


def _estimate(choice: int | str, points: float | None, win: float | None) -> str:
    name = printable(shorten(str(choice), 9)).replace("_", " ")
    gain = "" if points is None else f"{points:+z7.1f} points"
    chance = "" if win is None else f"{win:6.1%} to win"
    return f"{name:<9} {gain:14}  {chance}".rstrip()
