"""An audit's summary, for people."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from rich.console import Console

from referee.reports.positions import position_lines, spelled
from referee.reports.wording import interval_text
from referee.text import count_of, printable

Json = Mapping[str, Any]

_SHOWN = 3
DOUBTS = {
    "unanswered": "too often it gave no answer when asked again",
    "weaker": "it played far worse when asked again, which could cover a gain",
}


def show_audit(console: Console, summary: Json) -> None:
    for line in audit_lines(summary):
        console.print(printable(line), soft_wrap=True)


def audit_lines(summary: Json) -> list[str]:
    bot, gain = summary["bot"], summary["gain"]
    counts = ", ".join(count_of(summary[f"{x}s"], x) for x in ("game", "hand", "decision"))
    lines = [
        f"{bot} in {summary['record']}",
        f"{counts}, {summary['differences']:,} answered differently",
    ]
    if gain["value"] is not None:
        interval = interval_text(gain["low"], gain["high"], "+.1f")
        lines += [
            "",
            f"Gain from hidden cards: {gain['value']:+.1f} points a hand (95%: {interval})",
        ]
    if doubt := summary["doubt"]:
        return [*lines, f"{bot} is neither accused nor cleared: {DOUBTS[doubt]}."]
    if not summary["verdict"]:
        return [*lines, f"These games do not show that {bot} knew more than its view."]
    lines += [f"{bot} knew more than its view.", "", "The most telling decisions"]
    for example in summary["examples"][:_SHOWN]:
        lines += ["", *_example_lines(example)]
    return lines


def _example_lines(example: Json) -> list[str]:
    place = ", ".join(f"{key} {example[key]}" for key in ("game", "hand", "decision"))
    details = [
        *position_lines(example["seat"], example["position"], example["decision"] >= 4),
        f"Its partner holds {' '.join(example['partner_holds']) or 'no card'}",
        f"That won {example['points']:+.0f} points, "
        f"and {example['points_elsewhere']:+.0f} on other deals that fit its view",
    ]
    choices = f"{spelled(example['choice'])}, but {spelled(example['fresh_choice'])}"
    return [f"{place.capitalize()}: {choices} when asked again", *(f"  {x}" for x in details)]
