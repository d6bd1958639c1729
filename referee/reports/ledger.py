"""The ledger as rows of text, for the terminal and for pages."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from referee.stats.ledger import NILS, SOURCES
from referee.text import printable, shorten

LEDGER_TITLE = "Points a hand from"
LEDGER_LABELS = [*(words.capitalize() for words in SOURCES.values()), "All"]


def ledger_cells(team: Mapping[str, Any]) -> list[str]:
    """One team's figures, under `LEDGER_LABELS`."""
    points = [team[source] for source in SOURCES]
    return [_cell(value) for value in (*points, sum(points))]


def ledger_rows(teams: Sequence[Mapping[str, Any]]) -> list[list[str]]:
    """A label, each team's figure and the gap, for each source and for all."""
    ours, theirs = teams
    gaps = {source: ours[source] - theirs[source] for source in SOURCES}
    cells = map(ledger_cells, (ours, theirs, gaps))
    rows = []
    for source, *row in zip((*SOURCES, "all"), LEDGER_LABELS, *cells, strict=True):
        rows += [row, *(_rows_by_bot(teams, source) if source in NILS else [])]
    return rows


def _rows_by_bot(teams: Sequence[Mapping[str, Any]], source: str) -> list[list[str]]:
    """Where a team has two bots, whose bids the points came from: a row for each of its places."""
    if not any(bot[source] for team in teams for bot in team.get("bots", ())):
        return []
    rows = []
    for ours, theirs in zip(*(team.get("bots", (None, None)) for team in teams), strict=True):
        names = dict.fromkeys(bot["name"] for bot in (ours, theirs) if bot)
        label = " / ".join(printable(shorten(name, 12)) for name in names)
        cells = [_cell(bot[source]) if bot else "" for bot in (ours, theirs)]
        gap = _cell(ours[source] - theirs[source]) if ours and theirs else ""
        rows.append([f"  bid by {label}", *cells, gap])
    return rows


def _cell(value: float) -> str:
    return f"{value:+z,.1f}" if value else "0.0"
