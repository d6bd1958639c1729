"""`referee deal`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from referee.cli import options as opt
from referee.game.deal_file import MAX_DEALS, check_new_file, save_deals
from referee.text import count_of, printable


def deal(
    where: Annotated[str, opt.text("--where", "CONDITION", "What one seat's hand must meet.")],
    out: Annotated[Path, opt.text("--out", "FILE", "The deal file to write.")],
    count: Annotated[int, opt.number("--count", MAX_DEALS, "Deals to write.")] = 500,
    seed: opt.Seed = None,
) -> None:
    """Write deals in which one seat, taken in turn, meets a condition.

    It is a Python expression, such as "'SA' in hand and spades <= 2", over these names:

    \b
      hand                              Its cards: 'SA', 'HT', 'C2'. Each has a
                                        .rank, 2 to 14, and a .suit, like Suit.SPADES
      spades, hearts, diamonds, clubs   Each suit's length
      hcp                               4 for an ace, 3 a king, 2 a queen, 1 a jack
      abs, all, any, len, max, min, set, sorted, str, sum
    """
    settings = opt.settings_from({"seed": seed})
    from referee.analysis.deal.condition import Condition
    from referee.analysis.deal.search import find_deals
    from referee.reports.deal import describe_deals
    from referee.reports.progress import ProgressDisplay
    from spades_sdk.deals import random_seed

    condition, seed = Condition(where), settings.seed or random_seed()
    check_new_file(out)
    found = find_deals(condition, count, seed, ProgressDisplay())
    title = printable(f"{count_of(count, 'deal')} in which a seat has {condition.text}")
    lines = describe_deals(found)
    save_deals(out, found.deals, [title, f"Seed: {seed}", *lines])
    print(f"{printable(str(out))}: {title}", *lines, sep="\n")
