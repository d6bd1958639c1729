"""The ledger as rows of text, for the terminal and for pages."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from referee.stats.ledger import SOURCES

LEDGER_TITLE = "Points a hand from"
LEDGER_LABELS = [*(words.capitalize() for words in SOURCES.values()), "All"]


def ledger_cells(team: Mapping[str, Any]) -> list[str]:
    """One team's figures, under `LEDGER_LABELS`."""
    points = [team[source] for source in SOURCES]
    return [f"{value:+z,.1f}" if value else "0.0" for value in (*points, sum(points))]


def ledger_rows(teams: Sequence[Mapping[str, Any]]) -> list[list[str]]:
    """A label, each team's figure and the gap, for each source and for all."""
    ours, theirs = teams
    gaps = {source: ours[source] - theirs[source] for source in SOURCES}
    cells = map(ledger_cells, (ours, theirs, gaps))
    return [list(row) for row in zip(LEDGER_LABELS, *cells, strict=True)]
