"""A choice beside the coach's, described from what the seat knew."""

from __future__ import annotations

from typing import NamedTuple

from referee.analysis.diff.differences import Kind, Situation, kind_of, situation_of
from spades_sdk import Card, Game, Suit, trick_winner
from spades_sdk.moves import Bid
from spades_sdk.scoring import settle_contract


class Bids(NamedTuple):
    chosen: Bid
    better: Bid
    spades: list[int]
    """The ranks held."""

    @property
    def excess(self) -> int:
        """How much higher the bid is than the coach's, if both are numbers."""
        chosen, better = self.chosen, self.better
        return chosen - better if isinstance(chosen, int) and isinstance(better, int) else 0


class Play(NamedTuple):
    """One card that the seat could play."""

    card: Card
    wins: bool
    """Whether it beats the cards that are in the trick so far."""
    is_master: bool
    """Whether no higher card of its suit is out."""

    @property
    def is_spade(self) -> bool:
        return self.card.suit is Suit.SPADES

    @property
    def height(self) -> int:
        return self.card.rank + 13 * self.is_spade


class Plays(NamedTuple):
    chosen: Play
    better: Play
    kind: Kind
    situation: Situation
    has_made_bid: bool
    is_their_bid_open: bool
    """Whether the opponents have not made their bid yet."""
    is_partner_winning: bool
    is_nil_winning: bool
    is_nil_to_play: bool
    """This and the last are about the nil that the seat covers, or else attacks."""

    @property
    def is_lead(self) -> bool:
        return self.kind is Kind.LEAD

    @property
    def takes(self) -> bool:
        """Whether it goes for a trick that the coach would let go."""
        if self.is_lead:
            return self.chosen.is_master and not self.better.is_master
        return self.chosen.wins and not self.better.wins

    @property
    def ducks(self) -> bool:
        return self._replace(chosen=self.better, better=self.chosen).takes

    @property
    def both_win(self) -> bool:
        return not self.is_lead and self.chosen.wins and self.better.wins

    @property
    def both_lose(self) -> bool:
        return not (self.chosen.wins or self.better.wins)

    @property
    def is_higher(self) -> bool:
        return self.chosen.height > self.better.height

    @property
    def is_lower(self) -> bool:
        return self.chosen.height < self.better.height

    @property
    def is_stronger(self) -> bool:
        """Whether it is likelier than the coach's card to take this trick."""
        return self.takes or (not self.ducks and self.chosen.wins and self.is_higher)

    @property
    def is_weaker(self) -> bool:
        return self._replace(chosen=self.better, better=self.chosen).is_stronger


def bids_at(game: Game, chosen: Bid, better: Bid) -> Bids:
    held = game.hand.position.hand(game.turn)
    return Bids(chosen, better, [card.rank for card in held if card.suit is Suit.SPADES])


def plays_at(game: Game, chosen: Card, better: Card) -> Plays:
    seat, position, situation = game.turn, game.hand.position, situation_of(game)
    bids, trick, leader = [bid or 0 for bid in game.hand.bids], position.trick, position.leader
    seen = position.holdings[seat] + position.played[: len(position.played) - len(trick)]

    def play(card: Card) -> Play:
        higher = range(card + 1, Card.of(card.suit, 14) + 1)
        wins = trick_winner([*trick, card], leader) == seat
        return Play(card, wins, all(each in seen for each in higher))

    watched = [seat ^ 2] if situation is Situation.COVERING_NIL else [seat ^ 1, seat ^ 3]
    nils = [each for each in watched if not bids[each] and not position.tricks[each]]
    winner = trick_winner(trick, leader)
    return Plays(
        play(chosen),
        play(better),
        kind_of(trick, chosen, better),
        situation,
        has_made_bid=settle_contract(game.rules, seat % 2, bids, position.tricks)[1],
        is_their_bid_open=not settle_contract(game.rules, 1 - seat % 2, bids, position.tricks)[1],
        is_partner_winning=winner == seat ^ 2,
        is_nil_winning=winner in nils,
        is_nil_to_play=any((each - leader) % 4 > len(trick) for each in nils),
    )
