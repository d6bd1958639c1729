"""A bot's habits, for the report of a review."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from referee.reports.wording import interval_text

_MOST_SHOWN = 5


def habit_lines(habits: Sequence[Mapping[str, Any]]) -> list[str]:
    """The costliest habits, each with its advice. The lines are not indented."""
    if not habits:
        return ["No habit stands out from chance in these games."]
    lines = []
    for number, habit in enumerate(habits[:_MOST_SHOWN], 1):
        loss, example = habit["loss_per_hand"], habit["example"]
        span = interval_text(loss["low"], loss["high"], ".1f")
        place = ", ".join(f"{key} {example[key]}" for key in ("game", "hand", "decision"))
        lines += [
            f"{number}. {habit['habit']}: {loss['value']:.1f} points a hand ({span})",
            f"   {habit['advice']}",
            f"   {habit['times']:,} times in {habit['hands']:,} hands, as in {place}.",
        ]
    if more := len(habits[_MOST_SHOWN:]):
        lines.append(f"--json has {more} more.")
    return lines
