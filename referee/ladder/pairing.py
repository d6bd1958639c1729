"""The next ladder match: who plays it, and how long it is."""

from __future__ import annotations

import random
from collections import Counter

import numpy as np
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from referee.ladder import queries
from referee.ladder.pairing_choice import (
    SLOW_SECONDS_PER_GAME,
    Player,
    choose_pairing,
    longest_match,
    match_length,
)
from referee.ladder.settings import Settings
from referee.ladder.store.tables import BotKind, Match, MatchState, Version, VersionState
from referee.stats.ratings import UNKNOWN_MARGIN

_MAX_FALSE_STARTS = 3
"""After this many void matches, a new version waits its turn like any other."""


def next_pairing(
    session: Session, rng: random.Random, *, hosted: bool = True
) -> tuple[Version, Version] | None:
    """A rated pairing that could start now, beside the matches that are queued or running.

    Without `hosted`, uploaded bots are left out.
    """
    active = select(Version).filter_by(state=VersionState.ACTIVE).order_by(Version.id)
    versions = {
        version.id: version
        for version in session.scalars(active)
        if queries.can_play(version) and (hosted or version.bot.kind is not BotKind.HOSTED)
    }
    busy, coming = _under_way(session)
    unplayed = {id for id, version in versions.items() if version.games + coming[id] == 0}
    new = unplayed - _false_starters(session, unplayed)
    players = [
        _player(version, coming[id], is_new=id in new, is_busy=id in busy)
        for id, version in versions.items()
    ]
    chosen = choose_pairing(players, rng)
    return (versions[chosen[0]], versions[chosen[1]]) if chosen else None


def games_for(first: Version, second: Version, settings: Settings) -> int:
    most = longest_match(min(first.games, second.games), settings.matches.games)
    seconds = (first.seconds_per_game or 0.0) + (second.seconds_per_game or 0.0)
    return int(match_length(np.array(seconds), most))


def _is_untried(version: Version) -> bool:
    """It may yet turn out to be slow."""
    is_unknown = version.seconds_per_game is None and not version.games
    return is_unknown and not queries.is_anchor(version)


def _under_way(session: Session) -> tuple[set[int], Counter[int]]:
    """The versions in unfinished matches, and the rated games that those will give each."""
    query = select(Match.first_id, Match.second_id, Match.games, Match.rated)
    unfinished = Match.state.in_(queries.UNPLAYED)
    coming: Counter[int] = Counter()
    for first, second, games, rated in session.execute(query.where(unfinished)):
        coming.update(dict.fromkeys((first, second), games if rated else 0))
    return set(coming), coming


def _false_starters(session: Session, versions: set[int]) -> set[int]:
    void = select(Match.first_id).filter_by(
        state=MatchState.VOID, season_id=queries.current_season(session).id
    )
    void = void.where(Match.first_id.in_(versions)).group_by(Match.first_id)
    return set(session.scalars(void.having(func.count() >= _MAX_FALSE_STARTS)))


def _player(version: Version, coming: int, *, is_new: bool, is_busy: bool) -> Player:
    bot, seconds = version.bot, version.seconds_per_game or 0.0
    is_anchor, is_remote = queries.is_anchor(version), bot.kind is BotKind.REMOTE
    margin = 0.0 if is_anchor else UNKNOWN_MARGIN
    if version.low is not None and version.high is not None:
        margin = (version.high - version.low) / 2
    plays_singly = is_remote or seconds > SLOW_SECONDS_PER_GAME or _is_untried(version)
    return Player(
        id=version.id,
        # The sample bots have one owner, but their games with each other are rated.
        camp=-bot.id if bot.kind is BotKind.SAMPLE else bot.owner_id,
        rating=queries.ANCHOR_RATING if version.rating is None else version.rating,
        margin=margin,
        games=version.games + coming,
        seconds_per_game=seconds,
        is_new=is_new and not is_anchor,
        is_remote=is_remote,
        is_free=not (is_busy and plays_singly),
    )
