"""A match's summary, for people and for scripts."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from referee.bots.faults import FaultKind
from referee.stats.tally import MatchTally
from referee.text import count_of, printable


def print_summary(tally: MatchTally, record: Path, logs: Mapping[str, Path], as_json: bool) -> None:
    if as_json:
        teams = [
            {"name": name, "wins": wins, "faults": {kind: faults[kind] for kind in FaultKind}}
            for name, wins, faults in zip(tally.names, tally.wins, tally.faults, strict=True)
        ]
        summary = {
            "record": str(record),
            "seed": tally.header.seed,
            "games": tally.games,
            "draws": tally.draws,
            "hands": tally.hands,
            "decisions": tally.decisions,
            "seconds": tally.seconds,
            "teams": teams,
            "logs": {name: str(path) for name, path in logs.items()},
        }
        print(json.dumps(summary))
        return
    table = Table("Team", "Wins", "Faults", box=box.SIMPLE_HEAD)
    for name, wins, faults in zip(tally.names, tally.wins, tally.faults, strict=True):
        table.add_row(Text(printable(name)), str(wins), str(faults.total()))
    Console().print(table)
    print(f"{count_of(tally.games, 'game')}, {tally.hands:,} hands in {tally.seconds:.1f} s")
    print(printable(f"Record: {record}"))
    for name, path in logs.items():
        print(printable(f"Log of {name}: {path}"))
