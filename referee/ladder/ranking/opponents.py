"""Who may be rated against whom, and whether a version has met enough of them.

Against one opponent, a rating measures only how well a bot suits that one.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.ladder.store.tables import Bot, BotKind, Version, VersionState

FEWEST_OPPONENTS = 3


def camp_of(kind: BotKind, bot_id: int, owner_id: int) -> int:
    """No game within a camp is rated: an owner could throw it. Nobody steers the sample bots."""
    return -bot_id if kind is BotKind.SAMPLE else owner_id


class _Player(NamedTuple):
    bot: int
    camp: int
    is_remote: bool


class Opponents:
    """The bots that each version has met, from pairs of versions' ids. Remote ones do not count."""

    def __init__(self, session: Session, pairs: Iterable[tuple[int, int]]) -> None:
        query = select(Version.id, Version.state, Bot.kind, Bot.id, Bot.owner_id).join(Bot)
        self._players: dict[int, _Player] = {}
        self._active: list[int] = []
        for id, state, kind, bot, owner in session.connection().execute(query):
            self._players[id] = _Player(bot, camp_of(kind, bot, owner), kind is BotKind.REMOTE)
            if state is VersionState.ACTIVE and kind is not BotKind.REMOTE:
                self._active.append(id)
        self._met: defaultdict[int, set[int]] = defaultdict(set)
        for pair in pairs:
            for version, other in (pair, pair[::-1]):
                if not self._players[other].is_remote:
                    self._met[version].add(self._players[other].bot)

    def still_to_meet(self, version: int) -> frozenset[int]:
        """The active versions from which it needs another opponent. Empty if it needs none."""
        met, camp = self._met[version], self._players[version].camp
        if len(met) >= FEWEST_OPPONENTS:
            return frozenset()
        players = ((id, self._players[id]) for id in self._active)
        return frozenset(id for id, other in players if other.camp != camp and other.bot not in met)
