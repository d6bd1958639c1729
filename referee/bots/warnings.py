"""Signs that the bots which were named are not what the user meant."""

from __future__ import annotations

import difflib
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations

from referee.bots.manifest import MANIFEST
from referee.bots.spec import BotSpec
from referee.text import quoted


def warnings_about(bots: Sequence[BotSpec]) -> Iterator[str]:
    """The warnings that a command gives before it uses these bots."""
    for bot in bots:
        yield from (f"{bot.name}: {warning}" for warning in bot.warnings)
    for one, other in combinations(bots, 2):
        # A bot that is named twice meets itself on purpose. With a revision, that is a surprise.
        is_same = (one.version, one.options) == (other.version, other.options)
        if is_same and (one.revision or other.revision):
            yield (
                f"{one.name} and {other.name} have identical sources, data and options; unless "
                "they use other files that differ, any gap between them is luck"
            )


def misspelt_option(key: str, declared: Collection[str]) -> tuple[str, ...]:
    """A warning, if the key is near a declared one. A bot may read keys that it never declares."""
    by_lower_case = {each.lower(): each for each in declared}
    close = difflib.get_close_matches(key.lower(), by_lower_case, n=1)
    if key in declared or not close:
        return ()
    likely = quoted(by_lower_case[close[0]])
    return (f"its {MANIFEST} declares no option {quoted(key)}; did you mean {likely}?",)
