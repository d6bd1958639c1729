"""What one seat knows at one decision."""

from __future__ import annotations

import math
from collections.abc import Mapping
from random import Random
from typing import TYPE_CHECKING

from spades_sdk.cards import BY_NUMBER, Card, Suit
from spades_sdk.deals import Deal, Dealer
from spades_sdk.facts import KINDS, Facts, Kind
from spades_sdk.hand import Choice, Hand
from spades_sdk.history import known_voids, seats_of_plays, spade_counts
from spades_sdk.moves import apply_move, pass_offer
from spades_sdk.position import Position
from spades_sdk.rules import Rules, nearest
from spades_sdk.sampling import HandSampler
from spades_sdk.scoring import Totals

if TYPE_CHECKING:
    from os import PathLike

    from spades_sdk.game import Game
    from spades_sdk.v1 import spades_pb2 as pb

_MADE = ("_estimates", "_note", "_rng")


class View:
    """A seat's knowledge. Seats are 0 to 3 for N, E, S, W; teams are 0 for N/S and 1 for E/W.

    Each list is decoded when you read it and is yours to change. In a hot loop, read it once.
    """

    __slots__ = {
        "_decision": None,
        "_estimates": None,
        "_note": None,
        "_rng": None,
        "_sampler": None,
        "options": "Your settings, from `[options]` in `bot.toml`. Each value is text.",
        "rules": "The rules, with a rules file's keys as attributes: `view.rules.target`.",
    }

    def __init__(
        self, decision: Facts | pb.Decision, rules: Rules, options: Mapping[str, str]
    ) -> None:
        self._decision = decision
        self._note = ""
        self._estimates: dict[Choice, tuple[float | None, float | None]] | None = None
        self._rng: Random | None = None
        self._sampler: HandSampler | None = None
        self.rules = rules
        self.options = options

    # These three serve tests, so a playing bot is spared their imports.
    @staticmethod
    def from_text(text: str) -> View:
        """The position in a few lines, as `str(view)` and `referee ask` write them.

        Write `key: value` on each line, or several with `;` between them, in any order and
        either letter case. A line without a key continues the one before, and `#` starts a
        comment. Only `hand` is required.

        - `hand`: all the cards still held, as `SA SK 10h`, `SAK3 H72`, `a♠` or PBN's
          `AK3.72.J9854.QT2`, or `unseen` for the blind nil offer.
        - `bids`: `N 3, E nil, S blind nil`. Any other seat that must have bid has bid 3,
          or the legal bid nearest to that.
        - `plays`, `trick`: the cards of the earlier tricks and of the current one, in order.
        - `seat`, `dealer`: `S` or `south`. By default they are what the rest implies, with
          South on turn if that fits.
        - `score`, `bags`: `NS 120, EW -40` or `120 -40`. The default is 0.
        - `hand_number`, `seed`: a number. The default is 0.
        - `rules`: changes to the standard rules, as `target=300 cap_team_bid=true`.
        - `options`: `boldness=2 model=my%20net`, with percent-encoding.

        The view asks for a card once a card is played or all four seats have bid, and otherwise
        for a bid. Its clock is off. Raises `ValueError`, with the reason, for a position that
        cannot arise or a text of over a million characters.
        """
        from spades_sdk.notation import read_situation

        situation = read_situation(text)
        return View(situation.facts(), situation.rules, situation.options)

    @staticmethod
    def from_record(
        path: str | PathLike[str], *, game: int, hand: int, decision: int, unseen: bool = False
    ) -> View:
        """A recorded decision, with its seed and options. `unseen` gives a bid's blind nil offer.

        The record may be gzipped, and the view's clock is off.
        Raises `ValueError` if the record is damaged or has no such decision. For many
        decisions, `referee.read_record` is much quicker.
        """
        from pathlib import Path

        from spades_sdk.recorded import find_decision

        found, options = find_decision(Path(path), game, hand, decision, unseen)
        return View(found.facts(), found.rules, options)

    def __str__(self) -> str:
        from spades_sdk.notation import write_facts

        return write_facts(Facts.copied_from(self._decision), self.rules, self.options)

    def __reduce__(self) -> tuple[object, ...]:
        arguments = Facts.copied_from(self._decision), self.rules, dict(self.options)
        return View, arguments, (None, {name: getattr(self, name) for name in _MADE})

    @property
    def kind(self) -> Kind:
        """What is asked: `"blind_nil"`, `"bid"` or `"play"`."""
        return KINDS[self._decision.kind]

    @property
    def seat(self) -> int:
        """Your seat."""
        return self._decision.seat

    @property
    def partner(self) -> int:
        """Your partner's seat."""
        return self._decision.seat ^ 2

    @property
    def team(self) -> int:
        """Your index into `score` and `bags`."""
        return self._decision.seat & 1

    @property
    def dealer(self) -> int:
        """The seat that dealt this hand."""
        return self._decision.dealer

    @property
    def leader(self) -> int:
        """The seat that led the current trick, or is about to."""
        return self._decision.leader

    @property
    def hand_number(self) -> int:
        """How many hands of this game came before this one."""
        return self._decision.hand_number

    @property
    def hand(self) -> list[Card]:
        """Your cards, by suit and then rank. Empty while blind nil is on offer."""
        return [BY_NUMBER[number] for number in self._decision.hand[:]]

    @property
    def legal_bids(self) -> list[int]:
        """The bids to choose from, sorted; 0 is nil. Empty unless a bid is asked."""
        return self._decision.legal_bids[:]

    @property
    def legal_cards(self) -> list[Card]:
        """The cards to choose from, sorted. Empty unless a card is asked."""
        return [BY_NUMBER[number] for number in self._decision.legal_cards[:]]

    @property
    def bids(self) -> list[int | None]:
        """By seat: `None` until made, 0 for either nil."""
        return [None if bid < 0 else bid for bid in self._decision.bids[:]]

    @property
    def blind_nils(self) -> list[bool]:
        """By seat: whether the bid was blind nil."""
        return self._decision.blind_nils[:]

    @property
    def plays(self) -> list[Card]:
        """All of this hand's cards so far, in order."""
        return [BY_NUMBER[number] for number in self._decision.plays[:]]

    @property
    def played_by(self) -> list[int]:
        """The seat that played each card of `plays`."""
        return seats_of_plays(self._decision.plays[:], self.dealer)

    @property
    def trick(self) -> list[Card]:
        """The cards of the current trick, in order."""
        plays = self._decision.plays
        return [BY_NUMBER[number] for number in plays[len(plays) & ~3 :]]

    @property
    def tricks(self) -> list[int]:
        """By seat: the tricks won in this hand."""
        return self._decision.tricks[:]

    @property
    def spades_broken(self) -> bool:
        """Whether spades are broken, so that anybody may lead one."""
        return self._decision.spades_broken

    @property
    def voids(self) -> list[set[Suit]]:
        """By seat: the suits that the play has shown it to be out of."""
        return known_voids(self._decision.plays[:], self._decision.dealer, self.rules)

    @property
    def score(self) -> list[int]:
        """By team: the score before this hand."""
        return self._decision.score[:]

    @property
    def bags(self) -> list[int]:
        """By team: the bags before this hand."""
        return self._decision.bags[:]

    @property
    def time_left(self) -> float:
        """Seconds of move time and bank for this decision; infinite when the clock is off."""
        return self._decision.time_left_ms / 1000 or math.inf

    @property
    def seed(self) -> int:
        """32 random bits that are the same whenever this decision is asked."""
        return self._decision.seed

    @property
    def rng(self) -> Random:
        """A generator started from `seed`. Use no other, and your games can be replayed."""
        if self._rng is None:
            self._rng = Random(self._decision.seed)
        return self._rng

    def nearest_bid(self, bid: float) -> int:
        """The legal bid nearest to this one, or the lower of two. Nil only if asked for, or forced.

        Under house rules, a bid that is worked out may not be legal.
        """
        if not (legal := self.legal_bids):
            raise ValueError(f"nearest_bid is for a bid, but this view's kind is {self.kind!r}")
        return nearest(legal, bid)

    def note(self, text: object) -> None:
        """Attach a remark to this decision, for the replay. A later call replaces it."""
        self._note = str(text)

    @property
    def last_note(self) -> str:
        """What `note` was last given, or an empty string."""
        return self._note

    def report(self, choice: Choice, points: float | None = None, win: float | None = None) -> None:
        """Say what you think one legal choice is worth, for the record. No other bot sees it.

        `points` is your team's gain over the other in this hand, with bags charged, and `win` its
        chance of winning the game, from 0 to 1. A later call for the same choice replaces it.
        """
        legal: list[Choice] = [*self.legal_cards, *self.legal_bids] or [False, True]
        if choice not in legal:
            raise ValueError(f"report takes a legal choice, not {choice!r}; legal: {legal}")
        if not (math.isfinite(points or 0) and 0 <= (win or 0) <= 1):
            raise ValueError(f"points is a number and win is 0 to 1, not {points} and {win}")
        if self._estimates is None:
            self._estimates = {}
        self._estimates[legal[legal.index(choice)]] = points, win

    def sample_hands(self) -> list[list[Card]]:
        """Guess all four hands, evenly among the layouts in which every move so far was legal."""
        if self._sampler is None:
            plays = list(zip(self.played_by, self.plays, strict=True))
            counts = spade_counts(self._decision.bids[:], self.dealer, self.rules)
            self._sampler = HandSampler(self.seat, self.hand, plays, self.voids, counts)
        return self._sampler.sample(self.rng)

    def sample_position(self) -> Position:
        """The present moment with guessed hands, ready to be played on."""
        position = Position(self._sample_deal(), (self.dealer + 1) % 4, self.rules)
        for card in self._decision.plays[:]:
            position.play(card)
        return position

    def sample_game(self) -> Game:
        """The whole game at this decision, with guessed hands and fresh deals to follow.

        Any bot can play it on, from the views that it gives.
        """
        from spades_sdk.game import game_from

        deal, seed = self._sample_deal(), str(self.rng.getrandbits(64))
        (ns, ew), (ns_bags, ew_bags) = self.score, self.bags
        seeds, before = Dealer(seed).bot_seeds(0, 0), Totals((ns, ew), (ns_bags, ew_bags))
        hand = Hand(self.rules, self.hand_number, self.dealer, deal, seeds, before)
        bids, blind_nils = self.bids, self.blind_nils
        while hand.kind != "play" and (bid := bids[hand.turn]) is not None:
            apply_move(hand, "blind_nil" if blind_nils[hand.turn] else bid)
        for card in self.plays:
            hand.apply(card)
        if self.kind == "bid":
            pass_offer(hand)
        return game_from(hand, seed, sequence=1)

    def _sample_deal(self) -> Deal:
        hands = self.sample_hands()
        for seat, card in zip(self.played_by, self.plays, strict=True):
            hands[seat].append(card)
        return tuple(bytes(sorted(cards)) for cards in hands)
