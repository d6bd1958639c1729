"""The season's ratings, from the sums of its rated matches."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import bindparam, delete, func, insert, select, update
from sqlalchemy.orm import Session

from referee.ladder.ladder import Ladder
from referee.ladder.ranking.opponents import Opponents
from referee.ladder.store import queries
from referee.ladder.store.tables import Bot, BotKind, Match, Pairing, RatingPoint, Version
from referee.stats.ratings import Rating, fit_ratings, rate_against

FEWEST_GAMES, SETTLED_MARGIN, ENOUGH_GAMES = 40, 75.0, 400
_CHART_STEP = 1.1
"""A chart keeps one point for each such growth in games: about 100 for 100,000 games."""


class _Season(NamedTuple):
    """All that a fit needs, as of one moment."""

    id: int
    anchor: int
    games: dict[int, int]
    """By version, of those that are entered or have played."""
    remote: set[int]
    results: Mapping[tuple[int, int], Sequence[int]]
    opponents: Opponents
    charted: dict[int, int]
    """The games at each version's newest chart point."""


def count_match(session: Session, match: Match) -> None:
    """Call it once, in the transaction that marks the match done."""
    if not (match.rated and match.pair_counts):
        return
    if match.season_id != queries.current_season(session).id:
        return
    ids, counts = (match.first_id, match.second_id), match.pair_counts
    if ids[0] > ids[1]:
        ids, counts = (ids[1], ids[0]), counts[::-1]
    pairing = session.get(Pairing, ids) or Pairing(first_id=ids[0], second_id=ids[1])
    pairing.add(counts)
    session.add(pairing)
    for version, opponent in ((match.first, match.second), (match.second, match.first)):
        if opponent.bot.kind is not BotKind.REMOTE:
            version.games += 2 * sum(counts)


def is_provisional(rating: Rating, games: int) -> bool:
    """No number of games narrows the interval of a bot that wins them all, so enough will do."""
    is_narrow = games >= FEWEST_GAMES and rating.high - rating.low <= 2 * SETTLED_MARGIN
    return not (rating.connected and (is_narrow or games >= ENOUGH_GAMES))


def refit(ladder: Ladder) -> None:
    """Rate every version afresh. It blocks its thread, but other writers only at the very end."""
    with ladder.db.read() as session:
        season = _read_season(session)
    ratings = _rate(season)
    with ladder.db.write() as session:
        if queries.current_season(session).id == season.id:
            _store(session, season, ratings)
            _extend_charts(session, season, ratings)


def _read_season(session: Session) -> _Season:
    # Plain rows: there may be 100,000, and objects would take ten times as long.
    rows = session.connection().execute
    remote = select(Version.id).join(Bot).where(Bot.kind == BotKind.REMOTE)
    rated = queries.IS_ENTERED | (Version.games > 0)
    charted = select(RatingPoint.version_id, func.max(RatingPoint.games))
    results = {(row[0], row[1]): row[2:] for row in rows(select(Pairing.__table__))}
    return _Season(
        id=queries.current_season(session).id,
        anchor=queries.sample_version(session, queries.ANCHOR).id,
        games=dict(rows(select(Version.id, Version.games).where(rated)).all()),
        remote=set(rows(remote).scalars()),
        results=results,
        opponents=Opponents(session, results),
        charted=dict(rows(charted.group_by(RatingPoint.version_id)).all()),
    )


def _rate(season: _Season) -> dict[int, Rating]:
    hosted = {}
    met: defaultdict[int, list[tuple[int, Sequence[int]]]] = defaultdict(list)
    for pairing, counts in season.results.items():
        first, second = pairing
        if first in season.remote:
            met[first].append((second, counts))
        elif second in season.remote:
            met[second].append((first, counts[::-1]))
        else:
            hosted[pairing] = counts
    anchor = (season.anchor, queries.ANCHOR_RATING)
    ratings = fit_ratings(season.games.keys() - season.remote, hosted, anchor)
    scale = {version: rating.value for version, rating in ratings.items() if rating.connected}
    for version in season.remote & season.games.keys():
        results = [(scale[other], counts) for other, counts in met[version] if other in scale]
        ratings[version] = rate_against(results, queries.ANCHOR_RATING)
    return ratings


def _store(session: Session, season: _Season, ratings: dict[int, Rating]) -> None:
    rows = []
    for version, rating in ratings.items():
        provisional = version != season.anchor and (
            is_provisional(rating, season.games.get(version, 0))
            or bool(season.opponents.still_to_meet(version))
        )
        rows.append({"id": version, "provisional": provisional, **_columns(rating)})
    session.execute(update(Version), rows)


def _extend_charts(session: Session, season: _Season, ratings: dict[int, Rating]) -> None:
    """A new point replaces the one before it, if that was in the same step."""
    points, replaced = [], []
    for version, games in season.games.items():
        if games > season.charted.get(version, 0) and ratings[version].connected:
            points.append({"version_id": version, "games": games, **_columns(ratings[version])})
            step_start = _CHART_STEP ** math.floor(math.log(games, _CHART_STEP))
            replaced.append({"version": version, "since": min(games, step_start)})
    if points:
        older = delete(RatingPoint).where(
            RatingPoint.version_id == bindparam("version"), RatingPoint.games >= bindparam("since")
        )
        session.connection().execute(older, replaced)
        session.execute(insert(RatingPoint), points)


def _columns(rating: Rating) -> dict[str, float]:
    """Rounded, or the fit's last digits, which differ by processor, would rank equal bots."""
    columns = {"rating": rating.value, "low": rating.low, "high": rating.high}
    return {name: round(value, 5) for name, value in columns.items()}
