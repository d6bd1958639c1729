"""What one answer wins over another, on the real deal and on others like it.

`mason` plays all four seats on from there. So the audited bot has no say in what its answers are
worth, and the record's other bots are not needed.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from importlib import import_module
from random import Random

from referee.analysis.audit.evidence import Swing
from referee.analysis.audit.replay import Fork
from referee.analysis.branches import points_gained
from referee.bots.spec import BUILT_INS
from referee.records.header import Header
from referee.records.lines import GameLine
from referee.records.rerun import Rerun
from spades_sdk import Bot, Card, Rules, View
from spades_sdk.cards import count_spades
from spades_sdk.deals import Deal
from spades_sdk.facts import Facts
from spades_sdk.hand import Choice, Hand
from spades_sdk.history import spade_counts
from spades_sdk.moves import apply_move, bid_of, pass_offer
from spades_sdk.spelling import SEATS

# Bids are few, and their swings are large, so they repay more deals.
_DEALS_FOR_A_BID, _DEALS_FOR_A_CARD = 6, 2
_MOST_TRIES = 1000
# Before its own bids are counted, a bot is taken to have bid as mason does this many times.
_LIKE_MASON = 2


class Valuer:
    """Bids tell of the cards. So it learns from these games how each bot's follow mason's."""

    def __init__(self, header: Header, lines: Iterable[GameLine]) -> None:
        self._mason: Bot = import_module(BUILT_INS["mason"]).Mason()
        self._rules: Rules = header.rules
        self._bids: dict[tuple[str, bool, int], Counter[int]] = defaultdict(Counter)
        """The bids made, by the bot, whether its partner had bid, and what mason would bid."""
        for line in lines:
            for hand in Rerun(line, header).finish().hands:
                for facts, bid in _seen_bids(hand):
                    self._bids[*_bidder(line, facts), self._masons_bid(facts, facts.hand)][bid] += 1

    def swing(self, line: GameLine, fork: Fork, rng: Random) -> Swing:
        def on(hand: Hand) -> float:
            return self._points(hand, fork.recorded) - self._points(hand, fork.fresh)

        hand = fork.before
        beside = self.other_hands(line, hand, rng, same_partner=True) if hand.kind == "bid" else ()
        elsewhere = self.other_hands(line, hand, rng)
        return Swing(on(hand), tuple(map(on, elsewhere)), tuple(map(on, beside)))

    def other_hands(
        self, line: GameLine, hand: Hand, rng: Random, *, same_partner: bool = False
    ) -> list[Hand]:
        """The same view on other deals, each drawn as often as it would give the bids so far.

        `same_partner` is for a bid, and deals only the opponents' cards anew.
        """
        view = View(hand.facts()._replace(seed=rng.getrandbits(64)), self._rules, {})
        played: list[list[Card]] = [[], [], [], []]
        for seat, card in zip(view.played_by, view.plays, strict=True):
            played[seat].append(card)
        kept = {hand.turn, hand.turn ^ 2 * same_partner}
        # A nil is the rarest, so it turns most deals down soonest.
        bidders = [
            (facts, self._fits(line, facts, bid))
            for facts, bid in sorted(_seen_bids(hand), key=lambda seen: seen[1] > 0)
            if facts.seat not in kept
        ]

        def draw() -> Deal:
            for _ in range(_MOST_TRIES):
                if not (held := _new_opponents(hand, rng) if same_partner else view.sample_hands()):
                    continue
                deal = tuple(bytes(sorted(held[seat] + played[seat])) for seat in range(4))
                if all(rng.random() < fit[self._masons_bid(x, deal[x.seat])] for x, fit in bidders):
                    return deal
            return hand.deal  # This errs on the bot's side.

        count = _DEALS_FOR_A_CARD if hand.kind == "play" else _DEALS_FOR_A_BID
        return [_with_deal(hand, draw()) for _ in range(count)]

    def _fits(self, line: GameLine, facts: Facts, bid: int) -> list[float]:
        """For each bid of mason's, how readily this bidder makes that bid, with 1 for the most."""
        chances = []
        for masons in range(14):
            made = self._bids[*_bidder(line, facts), masons]
            count = made[bid] + _LIKE_MASON * (masons == bid)
            chances.append(count / (made.total() + _LIKE_MASON))
        return [chance / max(chances) for chance in chances]

    def _masons_bid(self, facts: Facts, cards: bytes) -> int:
        return self._mason.bid(View(facts._replace(hand=cards), self._rules, {}))

    def _points(self, before: Hand, choice: Choice) -> float:
        hand = before.copy()
        hand.apply(choice)
        while not hand.totals:
            pass_offer(hand)
            if hand.kind == "bid":
                hand.apply(self._mason.bid(View(hand.facts(), self._rules, {})))
            elif len(legal := hand.position.legal) == 1:
                hand.apply(Card(legal[0]))
            else:
                hand.apply(self._mason.play(View(hand.facts(), self._rules, {})))
        return points_gained(hand, before.turn % 2)


def _new_opponents(hand: Hand, rng: Random) -> list[list[Card]] | None:
    """The four hands before the play, unless a bid that was made would be illegal with them."""
    held = [hand.position.hand(seat) for seat in range(4)]
    left, right = hand.turn ^ 1, hand.turn ^ 3
    cards = rng.sample(held[left] + held[right], 26)
    held[left], held[right] = cards[:13], cards[13:]
    legal = spade_counts(hand.facts().bids, hand.dealer, hand.rules)
    return held if all(count_spades(bytes(held[x])) in legal[x] for x in (left, right)) else None


def _bidder(line: GameLine, facts: Facts) -> tuple[str, bool]:
    return line["seats"][SEATS[facts.seat]], facts.bids[facts.seat ^ 2] >= 0


def _seen_bids(hand: Hand) -> Iterator[tuple[Facts, int]]:
    """Each bid so far that was not blind, after what its bidder knew."""
    again = hand.afresh()
    for _ in range(hand.bids_made):
        seat = again.turn
        if not hand.blind_nils[seat]:
            pass_offer(again)
            yield again.facts(), hand.bids[seat] or 0
        apply_move(again, bid_of(hand, seat))


def _with_deal(hand: Hand, deal: Deal) -> Hand:
    """The same decision, after the same moves."""
    twin = Hand(hand.rules, hand.number, hand.dealer, deal, hand.seeds, hand.before)
    for _ in range(hand.bids_made):
        apply_move(twin, bid_of(hand, twin.turn))
    for card in hand.position.plays:
        twin.apply(card)
    if hand.kind == "bid":
        pass_offer(twin)
    return twin
