"""Ranks, for the pages, the API, the host's commands and the export alike."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from typing import Any

Row = dict[str, Any]


def with_ranks(rows: Iterable[Row], *, cut_short: bool = False) -> list[Row]:
    """The rows of a leaderboard or a final, which come best first, each with its `rank` or `None`.

    A rank is earned in games that count. A final that was cut short gives none, as its bots
    have not met the same field.
    """
    ranks = itertools.count(1)
    return [row | {"rank": next(ranks) if _counts(row) and not cut_short else None} for row in rows]


def ranked_first(rows: Iterable[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: row["rank"] is None)


def _counts(row: Row) -> bool:
    has_result = not row["withdrawn"] if "withdrawn" in row else row["rating"] is not None
    return has_result and row["games"] > 0
