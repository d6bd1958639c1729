"""Who plays next, as a pure function, so that a season can be simulated.

What is shared out is time, not matches: a pairing's chance is its share divided by its length.
"""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from referee.stats.ratings import ELO_PER_LOG_ODDS, UNKNOWN_MARGIN
from referee.stats.ratings_fit import Floats, expected_score

MATCH_SECONDS = 60.0
"""The thinking that a match is shortened to."""
SLOW_SECONDS_PER_GAME = 3.0

_FIRST_MATCH_GAMES, _USUAL_GAMES = 4, 20
_SET_UP_SECONDS = 5.0
_MARGIN_OF_ONE_GAME = 1.96 * 2 * ELO_PER_LOG_ODDS
"""Between equals. It shrinks with the root of the games."""
_LEAST_SHARE, _MOST_SLOW_SHARE = 0.2, 1.0
"""Of the time, as multiples of the median player's."""
_SHARPNESS = 4
"""How much a better choice is preferred. Without some chance, only neighbours would meet."""


@dataclass(frozen=True)
class Player:
    id: int
    camp: int
    """Players of one camp never meet."""
    rating: float
    margin: float = UNKNOWN_MARGIN
    """Half the width of its interval; 0 for the anchor."""
    games: int = 0
    """Counting those that are queued or running."""
    seconds_per_game: float = 0.0
    is_new: bool = False
    is_remote: bool = False
    is_free: bool = True
    """Whether it may start a match now."""


def match_length(seconds_per_game: Floats, most: int) -> Floats:
    """An even number of games, for the two players' thinking time together."""
    pairs = MATCH_SECONDS // np.maximum(2 * seconds_per_game, 1e-6)
    return np.asarray(np.clip(2 * pairs, 2, most))


def longest_match(games_played: int, most: int) -> int:
    """While a rating is rough, short matches against many opponents teach more than a long one."""
    return min(most, max(_FIRST_MATCH_GAMES, games_played // 8 * 2))


def choose_pairing(players: Sequence[Player], rng: random.Random) -> tuple[int, int] | None:
    """The ids of the player whose turn it is and of its opponent."""
    if len(players) < 2:
        return None
    allowed = _allowed(players)
    if not allowed.any():
        return None
    needs = _needs(players)
    seconds = np.array([player.seconds_per_game for player in players])
    both = seconds[:, None] + seconds
    lengths = _SET_UP_SECONDS + both * match_length(both, _USUAL_GAMES)
    shares = _shares(needs, seconds)
    slowness = np.maximum(1, seconds / SLOW_SECONDS_PER_GAME)
    opponents = allowed * _evenness(players) ** _SHARPNESS * shares / slowness
    opponents /= np.maximum(opponents.sum(axis=1, keepdims=True), 1e-300)
    chances = shares[:, None] * opponents / lengths
    waiting = [row for row, player in enumerate(players) if player.is_new and allowed[row].any()]
    if waiting:
        row = min(waiting, key=lambda row: players[row].id)
    else:
        row = _draw(chances.sum(axis=1), rng)
    return players[row].id, players[_draw(chances[row], rng)].id


def _allowed(players: Sequence[Player]) -> NDArray[np.bool_]:
    """Whether the column's player may be the opponent in the turn of the row's."""
    camps = np.array([player.camp for player in players])
    is_free = np.array([player.is_free for player in players])
    # A game against a remote bot says nothing about its opponent.
    allowed = (camps[:, None] != camps) & ~np.array([player.is_remote for player in players])
    # An opponent that games tie to the anchor ties this player to it too.
    on_scale = allowed & np.array([player.margin < UNKNOWN_MARGIN - 1 for player in players])
    allowed = np.where(on_scale.any(axis=1, keepdims=True), on_scale, allowed)
    return np.asarray(allowed & is_free & is_free[:, None])


def _needs(players: Sequence[Player]) -> Floats:
    """How unsure each rating is, as a squared margin."""
    margins = np.array([player.margin for player in players])
    usual = _MARGIN_OF_ONE_GAME**2 / np.array([player.games + 2 for player in players])
    # Every interval holds the doubt about where the anchor stands, so it needs games as others do.
    # The interval of a bot that wins or loses every game never narrows, so games bound the need.
    return np.asarray(np.where(margins == 0, usual, np.clip(margins**2, usual / 2, usual * 2)))


def _shares(needs: Floats, seconds: Floats) -> Floats:
    most = np.where(seconds > SLOW_SECONDS_PER_GAME, _MOST_SLOW_SHARE, len(needs))
    return np.asarray(np.clip((needs / np.median(needs)) ** _SHARPNESS, _LEAST_SHARE, most))


def _evenness(players: Sequence[Player]) -> Floats:
    """What a game teaches, from 1 between equals to almost 0 when the winner is certain."""
    ratings = np.array([player.rating for player in players]) / ELO_PER_LOG_ODDS
    expected = expected_score(ratings[:, None] - ratings)
    return np.asarray(np.maximum(4 * expected * (1 - expected), 1e-3))


def _draw(weights: Floats, rng: random.Random) -> int:
    possible = np.flatnonzero(weights)
    return int(rng.choices(possible.tolist(), weights[possible].tolist())[0])
