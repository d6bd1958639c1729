"""Which games a version forfeited, and when that benches it.

A run of forfeits benches any upload. Frequent ones bench it only where an earlier version can
return: each is a lost game already, so nobody gains if its bot stops playing altogether.
"""

from __future__ import annotations

import logging
import math
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Sequence

from sqlalchemy.orm import Session

from referee.ladder.engine.admission import storable
from referee.ladder.entries.versions import activate, last_good
from referee.ladder.store.tables import BotKind, Match, MatchKind, Version, VersionState
from referee.matches.forfeits import BROKEN_AFTER, Forfeit
from referee.records.lines import GameLine
from referee.seats.faults import FaultKind
from referee.text import count_of, shorten

GAMES_TO_FORGIVE = 20
"""A forfeit is a strike, and so many other games take one away."""
_MOST_STRIKES = 10
# A comparison has the old version beside the new, on the same deals, so less evidence will do.
_MOST_STRIKES_IN_COMPARISON = 2
_LONGEST_DETAIL, _LONGEST_TRACE = 300, 2000

_log = logging.getLogger(__name__)


def forfeits_by_bot(lines: Iterable[GameLine]) -> defaultdict[str, list[Forfeit]]:
    """The games that each bot lost by a fault. One at a second table ends only that hand."""
    found: defaultdict[str, list[Forfeit]] = defaultdict(list)
    for line in lines:
        if (forfeit := Forfeit.of(line)) and not forfeit.second_table:
            found[forfeit.bot].append(forfeit)
    return found


def describe_last(match: Match, count: int, last: Forfeit) -> str:
    """For `Version.last_forfeit`."""
    detail = shorten(" ".join(last.detail.split()), _LONGEST_DETAIL).rstrip(".")
    trace = textwrap.indent(last.trace[-_LONGEST_TRACE:].rstrip(), "  | ")
    return (
        f"It forfeited {count:,} of {count_of(match.games, 'game')} in match {match.id}. "
        f"In game {last.game}, hand {last.hand}, at seat {last.seat}, it {detail}.\n{trace}"
    ).rstrip()


def follow_run(
    version: Version, games: Iterable[int], own: Sequence[Forfeit], others: Sequence[Forfeit]
) -> str:
    """Why the version is broken, if its run of forfeits has grown too long.

    A game that the opponent forfeited proves nothing: it neither ends nor adds to a run.
    """
    lost, won = ({forfeit.game for forfeit in each} for each in (own, others))
    longest = 0
    for game in sorted(set(games) - won):
        version.forfeit_streak = version.forfeit_streak + 1 if game in lost else 0
        longest = max(longest, version.forfeit_streak)
    return f"It forfeited {longest:,} games in a row." if longest >= BROKEN_AFTER else ""


def add_strikes(
    version: Version, kind: MatchKind, games: int, own: Sequence[Forfeit], others: Sequence[Forfeit]
) -> bool:
    """Whether it forfeits too often. This is a CUSUM test of the rate, over whole matches."""
    if all(any(each.kind == FaultKind.TIMEOUT for each in side) for side in (own, others)):
        # Where both sides ran out of time, the machine may have stalled.
        own = [each for each in own if each.kind != FaultKind.TIMEOUT]
    added = len(own) - (games - len(own) - len(others)) / GAMES_TO_FORGIVE
    version.strikes = max(0.0, version.strikes + added)
    if kind is MatchKind.COMPARISON and added - len(others) > _MOST_STRIKES_IN_COMPARISON:
        return True
    return bool(own) and version.strikes >= _MOST_STRIKES


def bench(session: Session, version: Version, reason: str, *, only_if_replaced: bool) -> None:
    if version.state is not VersionState.ACTIVE or version.bot.kind is BotKind.SAMPLE:
        return
    good = last_good(session, version, _MOST_STRIKES if only_if_replaced else math.inf)
    if only_if_replaced and not good:
        return
    why, newline, quote = storable(reason).partition("\n")
    _log.warning("%s is benched. %s", version.label, why)
    version.state = VersionState.BENCHED
    if good:
        version.set_aside = True
        activate(session, good)
        why += f"\nv{good.number} returned in its place."
        _log.info("%s plays again.", good.label)
    version.reason = why + newline + quote
