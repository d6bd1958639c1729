"""Moves as a record has them, where a blind nil offer and the bid after it are one."""

from __future__ import annotations

from typing import Literal, Protocol

from spades_sdk.cards import Card
from spades_sdk.facts import Kind
from spades_sdk.hand import Choice, Hand, IllegalBidError

Bid = int | Literal["nil", "blind_nil"]
Move = Bid | Card


class _Playable(Protocol):
    """A game, or one hand of it."""

    @property
    def kind(self) -> Kind: ...
    def apply(self, choice: Choice) -> None: ...


def pass_offer(game: _Playable) -> None:
    """Decline blind nil, if it is on offer."""
    if game.kind == "blind_nil":
        game.apply(False)


def choice_in(move: Move) -> Choice:
    """The choice that makes a move, once any offer before it is declined."""
    if isinstance(move, str):
        return True if move == "blind_nil" else 0
    return move


def apply_move(game: _Playable, move: Move) -> None:
    if move != "blind_nil":
        pass_offer(game)
    elif game.kind != "blind_nil":
        raise IllegalBidError("bid blind nil, which the rules do not allow here")
    game.apply(choice_in(move))


def bid_of(hand: Hand, seat: int) -> Bid:
    """The bid of a seat that has made one."""
    return hand.bids[seat] or ("blind_nil" if hand.blind_nils[seat] else "nil")
