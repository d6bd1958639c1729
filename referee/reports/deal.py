"""What `referee deal` found, for people."""

from __future__ import annotations

import math

from referee.analysis.deal.search import Found
from referee.stats.intervals import Interval


def describe_deals(found: Found) -> list[str]:
    """Lines for the terminal, which also head the file."""
    share = found.share_of_deals.value
    assert share
    return [
        f"Of {found.shuffles:,} ordinary deals, with 95% intervals:",
        f"  {_share(found.share_of_hands)} of the seats' hands meet it",
        f"  {_share(found.share_of_deals)} of the deals have such a hand",
        "Play them with --deals, and with --rules naming a file that has max_hands = 1.",
        f"Points per hand there, times {_figures(share)}, is the gain per ordinary hand.",
    ]


def _share(share: Interval) -> str:
    value, low, high = (_figures(100 * (each or 0)) + "%" for each in share)
    return f"{value} ({low} to {high})"


def _figures(number: float) -> str:
    """Three of them, and no exponent."""
    return f"{number:.{2 - math.floor(math.log10(number))}f}" if number else "0"
