"""The next ladder match: who plays it, and how long it is.

`choose_pairing` is a pure function, so that a season can be simulated. It shares out time, not
matches: a pairing's chance is its share divided by its length.
"""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import compress

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from referee.ladder.ranking.opponents import Opponents, camp_of
from referee.ladder.ranking.ratings import ENOUGH_GAMES, SETTLED_MARGIN
from referee.ladder.settings import USUAL_GAMES, Settings
from referee.ladder.store import queries
from referee.ladder.store.tables import (
    Bot,
    BotKind,
    Match,
    MatchKind,
    MatchState,
    Pairing,
    Version,
    VersionState,
)
from referee.stats.ratings import ELO_PER_LOG_ODDS, UNKNOWN_MARGIN
from referee.stats.ratings.fit import Floats, expected_score

MATCH_SECONDS = 60.0
"""The thinking that a match is shortened to."""
SLOW_SECONDS_PER_GAME = 3.0

_FIRST_MATCH_GAMES = 4
_QUICK_SECONDS_PER_GAME = 1.5
"""For two sides together. Below it, the set-up costs more than a short match's thinking."""
_SET_UP_SECONDS, _REFEREE_SECONDS_PER_GAME = 4.0, 0.05
"""What a match of sandboxed Python bots costs however short it is, and each game more."""
_ANCHOR_PULL = 6.0
"""How much more a provisional player meets the anchor, whose doubt is part of every interval."""
_MARGIN_OF_ONE_GAME = 1.96 * 2 * ELO_PER_LOG_ODDS
"""A rating's margin after one game between equals. It shrinks with the root of the games."""
_LEAST_SHARE, _MOST_SLOW_SHARE = 0.2, 1.0
"""Bounds on a player's share of the time, as multiples of the median player's."""
_SHARPNESS = 4
"""How much a better choice is preferred. Without some chance, only neighbours would meet."""
_MAX_FALSE_STARTS = 3
"""After this many void matches, a new version waits its turn like any other."""


class Turns(Enum):
    """Whose turn it may be. Anybody may be the opponent."""

    ANYBODY = auto()
    PROVISIONAL = auto()
    PROVISIONAL_ENTRIES = auto()
    """Not the sample bots, whose ratings nobody waits for."""
    NEW = auto()


@dataclass(frozen=True)
class Candidate:
    id: int
    camp: int
    """Players of one camp never meet."""
    rating: float
    margin: float = UNKNOWN_MARGIN
    """Half the width of its interval; 0 for the anchor."""
    games: int = 0
    """Counting those that are queued or running."""
    seconds_per_game: float = 0.0
    """0 until it has been timed."""
    is_new: bool = False
    is_remote: bool = False
    is_free: bool = True
    """Whether it may start a match now."""
    has_turn: bool = True
    """If not, it plays only as an opponent."""
    to_meet: frozenset[int] = frozenset()
    """The ids of those from whom it needs another opponent."""


def match_length(seconds_per_game: Floats, most: int) -> Floats:
    """An even number of games, for the two players' thinking time together."""
    pairs = MATCH_SECONDS // np.maximum(2 * seconds_per_game, 1e-6)
    return np.asarray(np.clip(2 * pairs, 2, most))


def planned_games(
    games_played: int, seconds_per_game: float | None, most: int, most_quick: int
) -> int:
    """A match's length, from the newer side's games and the two sides' thinking time, if known.

    While a rating is rough, short matches against many opponents teach more than a long one. But
    quick bots play a hundred games in about twice the time of ten, as one turn serves all tables.
    """
    if seconds_per_game is not None and seconds_per_game <= _QUICK_SECONDS_PER_GAME:
        games = most_quick
    else:
        games = min(most, max(_FIRST_MATCH_GAMES, games_played // 8 * 2))
    return int(match_length(np.array(seconds_per_game or 0.0), games))


def choose_pairing(players: Sequence[Candidate], rng: random.Random) -> tuple[int, int] | None:
    """The ids of the player whose turn it is and of its opponent."""
    if len(players) < 2:
        return None
    allowed = _allowed(players)
    if not allowed.any():
        return None
    needs = _needs(players)
    seconds = np.array([player.seconds_per_game for player in players])
    both = seconds[:, None] + seconds
    lengths = _SET_UP_SECONDS + (both + _REFEREE_SECONDS_PER_GAME) * match_length(both, USUAL_GAMES)
    shares = _shares(needs, seconds)
    slowness = np.maximum(1, seconds / SLOW_SECONDS_PER_GAME)
    opponents = allowed * _evenness(players) ** _SHARPNESS * shares / slowness
    opponents *= _anchor_pull(players)
    opponents /= np.maximum(opponents.sum(axis=1, keepdims=True), 1e-300)
    chances = shares[:, None] * opponents / lengths
    waiting = [row for row, player in enumerate(players) if player.is_new and allowed[row].any()]
    if waiting:
        row = min(waiting, key=lambda row: players[row].id)
        # A long first match ties the rating to the anchor, which narrows every later interval.
        is_quick = allowed[row] & (both[row] <= _QUICK_SECONDS_PER_GAME) & (seconds[row] > 0)
        for opponent in compress(players, is_quick):
            if opponent.margin == 0:
                return players[row].id, opponent.id
    else:
        row = _draw(chances.sum(axis=1), rng)
    return players[row].id, players[_draw(chances[row], rng)].id


def _allowed(players: Sequence[Candidate]) -> NDArray[np.bool_]:
    """Whether the column's player may be the opponent in the turn of the row's."""
    camps = np.array([player.camp for player in players])
    is_free = np.array([player.is_free for player in players])
    # A game against a remote bot says nothing about its opponent.
    allowed = (camps[:, None] != camps) & ~np.array([player.is_remote for player in players])
    # An opponent that games tie to the anchor ties this player to it too.
    on_scale = np.array([player.margin < UNKNOWN_MARGIN - 1 for player in players])
    unmet = np.zeros_like(allowed)
    for row, player in enumerate(players):
        if player.to_meet:
            unmet[row] = [other.id in player.to_meet for other in players]
    allowed = _preferring(allowed, on_scale | (unmet & on_scale[:, None]))
    has_turn = is_free & np.array([player.has_turn for player in players])
    return _preferring(allowed & is_free & has_turn[:, None], unmet)


def _preferring(allowed: NDArray[np.bool_], wanted: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """In each row only the wanted, if it has any."""
    both = allowed & wanted
    return np.where(both.any(axis=1, keepdims=True), both, allowed)


def _needs(players: Sequence[Candidate]) -> Floats:
    """How unsure each rating is, as a squared margin."""
    margins = np.array([player.margin for player in players])
    usual = _MARGIN_OF_ONE_GAME**2 / np.array([player.games + 2 for player in players])
    # Every interval holds the doubt about where the anchor stands, so it needs games as others do.
    # The interval of a bot that wins or loses every game never narrows, so games bound the need.
    return np.asarray(np.where(margins == 0, usual, np.clip(margins**2, usual / 2, usual * 2)))


def _shares(needs: Floats, seconds: Floats) -> Floats:
    most = np.where(seconds > SLOW_SECONDS_PER_GAME, _MOST_SLOW_SHARE, len(needs))
    return np.asarray(np.clip((needs / np.median(needs)) ** _SHARPNESS, _LEAST_SHARE, most))


def _anchor_pull(players: Sequence[Candidate]) -> Floats:
    is_unsure = [p.margin > SETTLED_MARGIN and 0 < p.games < ENOUGH_GAMES for p in players]
    is_anchor = [player.margin == 0 for player in players]
    return np.where(np.outer(is_unsure, is_anchor), _ANCHOR_PULL, 1.0)


def _evenness(players: Sequence[Candidate]) -> Floats:
    """What a game teaches, from 1 between equals to almost 0 when the winner is certain."""
    ratings = np.array([player.rating for player in players]) / ELO_PER_LOG_ODDS
    expected = expected_score(ratings[:, None] - ratings)
    return np.asarray(np.maximum(4 * expected * (1 - expected), 1e-3))


def _draw(weights: Floats, rng: random.Random) -> int:
    possible = np.flatnonzero(weights)
    return int(rng.choices(possible.tolist(), weights[possible].tolist())[0])


def next_pairing(
    session: Session,
    rng: random.Random,
    *,
    hosted: bool = True,
    long: bool = True,
    turns: Turns = Turns.ANYBODY,
) -> tuple[Version, Version] | None:
    """A rated pairing that could start now, beside the matches that are queued or running.

    Without `hosted`, uploaded bots are left out. Without `long`, so are those whose
    matches cannot be cut to `MATCH_SECONDS`.
    """
    active = select(Version).filter_by(state=VersionState.ACTIVE).order_by(Version.id)
    provisional = active.filter_by(provisional=True)
    due = {
        Turns.ANYBODY: active,
        Turns.PROVISIONAL: provisional,
        Turns.PROVISIONAL_ENTRIES: provisional.where(Version.bot.has(Bot.kind != BotKind.SAMPLE)),
        Turns.NEW: active.filter_by(games=0),
    }[turns]
    # The engine asks twice a second, and on a settled ladder this is all that it costs.
    if not (has_turn := set(session.scalars(due.with_only_columns(Version.id)))):
        return None
    versions = {
        version.id: version
        for version in session.scalars(active)
        if queries.can_play(version) and (hosted or version.bot.kind is not BotKind.HOSTED)
    }
    busy, coming = _under_way(session)
    unplayed = {id for id, version in versions.items() if version.games + coming[id] == 0}
    new = unplayed - _false_starters(session, unplayed)
    if turns is Turns.NEW:
        has_turn = {id for id in new if not queries.is_anchor(versions[id])}
    unsure = {id for id in has_turn & versions.keys() if versions[id].provisional}
    opponents = Opponents(session, _pairs_with(session, unsure)) if unsure else None
    players = [
        replace(
            _candidate(version, coming[id], is_new=id in new, is_busy=id in busy),
            has_turn=id in has_turn,
            to_meet=opponents.still_to_meet(id) if opponents and id in unsure else frozenset(),
        )
        for id, version in versions.items()
        if long or 2 * pace_of(version, version) <= MATCH_SECONDS
    ]
    chosen = choose_pairing(players, rng)
    return (versions[chosen[0]], versions[chosen[1]]) if chosen else None


def games_for(first: Version, second: Version, settings: Settings, partner_pace: float = 0) -> int:
    played = min(first.games, second.games)
    most, most_quick = settings.matches.games, settings.matches.most_games
    is_timed = all(v.seconds_per_game is not None or queries.is_anchor(v) for v in (first, second))
    pace = pace_of(first, second) + partner_pace
    return planned_games(played, pace if is_timed else None, most, most_quick)


def pace_of(first: Version, second: Version) -> float:
    """The seconds that two versions think in a game, as far as that is known."""
    return (first.seconds_per_game or 0.0) + (second.seconds_per_game or 0.0)


def _is_untried(version: Version) -> bool:
    """Whether a version has played no match, and so may be slower than its check suggests."""
    return not version.games and not queries.is_anchor(version)


def _under_way(session: Session) -> tuple[set[int], Counter[int]]:
    """The versions in unfinished matches, and the rated games that those will give each."""
    query = select(Match.first_id, Match.second_id, Match.games, Match.rated)
    # A queued comparison waits for its version's first rated match, so it must not hold that up.
    waits = (Match.kind == MatchKind.COMPARISON) & (Match.state == MatchState.QUEUED)
    unfinished = Match.state.in_(queries.UNPLAYED) & ~waits
    coming: Counter[int] = Counter()
    for first, second, games, rated in session.execute(query.where(unfinished)):
        coming.update(dict.fromkeys((first, second), games if rated else 0))
    return set(coming), coming


def _pairs_with(session: Session, versions: set[int]) -> list[tuple[int, int]]:
    """The rated pairings of these versions, with those that are queued or running."""
    played = select(Pairing.first_id, Pairing.second_id).where(
        Pairing.first_id.in_(versions) | Pairing.second_id.in_(versions)
    )
    coming = select(Match.first_id, Match.second_id).where(Match.state.in_(queries.UNPLAYED))
    rows = session.execute(played.union(coming.where(Match.rated)))
    return [(first, second) for first, second in rows]


def _false_starters(session: Session, versions: set[int]) -> set[int]:
    void = select(Match.first_id).filter_by(
        state=MatchState.VOID, season_id=queries.current_season(session).id
    )
    void = void.where(Match.first_id.in_(versions)).group_by(Match.first_id)
    return set(session.scalars(void.having(func.count() >= _MAX_FALSE_STARTS)))


def _candidate(version: Version, coming: int, *, is_new: bool, is_busy: bool) -> Candidate:
    bot, seconds = version.bot, version.seconds_per_game or 0.0
    is_anchor, is_remote = queries.is_anchor(version), bot.kind is BotKind.REMOTE
    margin = 0.0 if is_anchor else UNKNOWN_MARGIN
    if version.low is not None and version.high is not None:
        margin = (version.high - version.low) / 2
    plays_singly = is_remote or seconds > SLOW_SECONDS_PER_GAME or _is_untried(version)
    return Candidate(
        id=version.id,
        camp=camp_of(bot.kind, bot.id, bot.owner_id),
        rating=queries.ANCHOR_RATING if version.rating is None else version.rating,
        margin=margin,
        games=version.games + coming,
        seconds_per_game=seconds,
        is_new=is_new and not is_anchor,
        is_remote=is_remote,
        is_free=not (is_busy and plays_singly),
    )
