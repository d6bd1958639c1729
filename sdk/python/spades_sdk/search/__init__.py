"""Guess the hidden hands and play them out, at the speed of compiled code.

    deals = search.sample(view, 1000)
    results = search.evaluate(view, deals)
    best = max(results, key=lambda choice: results[choice].win)

A set of cards is a mask: an integer with bit `int(card)` for each. The first import compiles
the library, which takes a while, and later ones load it from a cache.
"""

try:
    import numba  # noqa: F401
except ImportError as error:
    raise ImportError(
        "spades_sdk.search needs Numba; install the extra: pip install 'spades-referee[search]'. "
        "A bot with a requirements file lists numba there"
    ) from error

from spades_sdk.search.bits import SUITS, count, highest, lowest
from spades_sdk.search.default import default_policy
from spades_sdk.search.rollouts import policy
from spades_sdk.search.sampling import sample
from spades_sdk.search.table import Turn
from spades_sdk.search.values import Result, evaluate, turn_of, win_chance

__all__ = [
    "SUITS",
    "Result",
    "Turn",
    "count",
    "default_policy",
    "evaluate",
    "highest",
    "lowest",
    "policy",
    "sample",
    "turn_of",
    "win_chance",
]
