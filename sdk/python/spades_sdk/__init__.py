"""Write a Spades bot in Python. The names exported here are the whole public interface."""

from spades_sdk.bot import Bot
from spades_sdk.cards import DECK, Card, Suit
from spades_sdk.game import Game
from spades_sdk.launch import run
from spades_sdk.outcome import GameEnd, Outcome, game_outcome
from spades_sdk.position import IllegalCardError, Position, beats, legal_cards, trick_winner
from spades_sdk.results import GameResult, HandResult
from spades_sdk.rules import Rules
from spades_sdk.scoring import Totals, score_hand
from spades_sdk.view import View

__all__ = [
    "DECK",
    "Bot",
    "Card",
    "Game",
    "GameEnd",
    "GameResult",
    "HandResult",
    "IllegalCardError",
    "Outcome",
    "Position",
    "Rules",
    "Suit",
    "Totals",
    "View",
    "beats",
    "game_outcome",
    "legal_cards",
    "run",
    "score_hand",
    "trick_winner",
]
