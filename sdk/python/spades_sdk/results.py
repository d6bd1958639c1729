"""What a bot is told when a hand or a game ends."""

from __future__ import annotations

from dataclasses import dataclass

from spades_sdk.cards import Card
from spades_sdk.game import Game
from spades_sdk.hand import Hand
from spades_sdk.outcome import GameEnd


@dataclass(frozen=True, slots=True, kw_only=True)
class HandResult:
    """A finished hand. `seat` is yours; `score` and `bags` are the totals after it."""

    seat: int
    dealer: int
    hand_number: int
    bids: list[int]
    blind_nils: list[bool]
    plays: list[Card]
    tricks: list[int]
    score: list[int]
    bags: list[int]


@dataclass(frozen=True, slots=True, kw_only=True)
class GameResult:
    """A finished game. `seat` is yours; `winner` is a team, or `None` for a draw."""

    seat: int
    winner: int | None
    end: GameEnd
    score: list[int]

    @property
    def won(self) -> bool:
        return self.winner == self.seat % 2


def hand_result(hand: Hand, seat: int) -> HandResult:
    assert hand.totals
    return HandResult(
        seat=seat,
        dealer=hand.dealer,
        hand_number=hand.number,
        bids=[bid or 0 for bid in hand.bids],
        blind_nils=hand.blind_nils[:],
        plays=hand.position.plays,
        tricks=hand.position.tricks[:],
        score=[*hand.totals.score],
        bags=[*hand.totals.bags],
    )


def game_result(game: Game, seat: int) -> GameResult:
    assert game.outcome
    winner, end = game.outcome
    return GameResult(seat=seat, winner=winner, end=end, score=[*game.totals.score])
