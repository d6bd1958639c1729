"""A bot's worst hands, listed for a terminal."""

from __future__ import annotations

from pathlib import Path

from rich.console import Console

from referee.errors import InputError
from referee.records.reader import RecordReader
from referee.reports.commands import command_to_paste
from referee.text import printable, shorten
from referee.viewer.selection import Selection
from referee.viewer.worst import CAUSES

_SHOWN = 10


def print_worst(console: Console, record: Path, bot: str, typed_cause: str) -> None:
    cause = typed_cause.lower().replace("-", "_").replace(" ", "_")
    if cause not in CAUSES:
        raise InputError(f"--cause is one of {', '.join(CAUSES)}, not {shorten(typed_cause)!r}")
    with RecordReader(record) as reader:
        selection = Selection(reader.header, None)
        for line in reader:
            selection.add(line)
    selection.finish()
    worst = selection.worst
    if bot not in worst.bots:
        known = f"its bots are {', '.join(sorted(worst.bots))}" if worst.bots else "it has no games"
        raise InputError(f"{record} has no bot named {shorten(bot)!r}; {known}")
    found = worst.lists[bot, cause, False]
    console.print(printable(f"{bot} {worst.extent(bot, cause, False, _SHOWN)}"), style="bold")
    for listed in found.hands[:_SHOWN]:
        gap, side, ours, theirs = listed.cells()
        console.print(
            f"\n{gap:>6}  game {listed.game}, hand {listed.hand}, as {side}", style="bold"
        )
        console.print(f"        Its team: {ours}\n        The other: {theirs}", soft_wrap=True)
        for game in listed.group if cause == "swing" else (listed.game,):
            flags = ["--game", str(game), "--hand", str(listed.hand)]
            command = printable(command_to_paste("replay", [str(record)], flags))
            console.print(f"        {command}", style="dim", soft_wrap=True)
    if reader.torn_line:
        console.print(f"\nLine {reader.torn_line} of the record is torn and was left out.")
