"""Guesses at the hidden hands that agree with the voids, the bids and the play so far."""

from collections.abc import Iterable

import numpy as np

from spades_bots._charlie_hands import bid_likelihood
from spades_bots._charlie_masks import Floats, Ints
from spades_sdk import DECK, Card, Suit, View, beats
from spades_sdk.history import spade_counts
from spades_sdk.rules import COUNTS, why_barred

DEALS_PER_SAMPLE = 8
# The odds left on a card that a sound player would have chosen over the one played.
UNLIKELY = 0.15
DOUBTFUL = 0.4


def holdings_of(cards: Iterable[Card]) -> Ints:
    holdings = [0, 0, 0, 0]
    for card in cards:
        holdings[card.suit] |= 1 << card.rank - 2
    return np.array(holdings, dtype=np.int64)


def guess_holdings(view: View, samples: int) -> Ints:
    """Holdings by suit, seat and sample: many deals are made, and kept by how well they fit."""
    rng = np.random.default_rng(view.seed)
    plays = list(zip(view.played_by, view.plays, strict=True))
    holdings, weights = _deal(view, plays, samples * DEALS_PER_SAMPLE, rng)
    earlier: list[int] = []
    made = [-1 if bid is None else bid for bid in view.bids]
    counts = spade_counts(made, view.dealer, view.rules)
    for seat in ((view.dealer + step) % 4 for step in (1, 2, 3, 4)):
        if (bid := view.bids[seat]) is None:
            continue
        if seat != view.seat and not view.blind_nils[seat]:
            played = holdings_of(card for player, card in plays if player == seat)
            dealt = holdings[:, seat] | played[:, None]
            if len(counts[seat]) < len(COUNTS):  # The bid is a count of spades.
                weights *= np.isin(np.bitwise_count(dealt[Suit.SPADES]), counts[seat])
            elif not is_forced(view, seat):
                weights *= bid_likelihood(dealt, bid, earlier)
        earlier.append(bid)
    if not weights.any():
        hands = np.stack([holdings_of(hand) for hand in view.sample_hands()], axis=1)
        return np.repeat(hands[:, :, None], samples, axis=2)
    # Evenly spaced draws repeat a deal less often than independent ones.
    total = weights.cumsum()
    return holdings[:, :, total.searchsorted((np.arange(samples) + 0.5) * total[-1] / samples)]


def is_forced(view: View, seat: int) -> bool:
    """Whether house rules left the seat little choice, so that its bid says little."""
    partner_bid = view.bids[seat ^ 2] if (seat - view.dealer - 1) % 4 >= 2 else None
    bid, rules = view.bids[seat] or 0, view.rules
    if bid == 0:
        return rules.bidding == "suicide" and partner_bid is not None
    return why_barred(rules, bid - 1, partner_bid, 0) is not None


def _deal(
    view: View, plays: list[tuple[int, Card]], size: int, rng: np.random.Generator
) -> tuple[Ints, Floats]:
    """Deal card by card. The weights undo the bias of that, and are 0 after a dead end."""
    hand, odds = view.hand, _read_plays(view, plays)
    holdings = np.zeros((4, 4, size), dtype=np.int64)
    holdings[:, view.seat] = holdings_of(hand)[:, None]
    room = np.full((4, size), 13.0)
    room[view.seat] -= len(hand)
    room -= np.bincount([seat for seat, _ in plays], minlength=4)[:, None]
    seen = {*hand, *view.plays}
    unseen = [card for card in DECK if card not in seen]
    unseen.sort(key=lambda card: float(odds[card].sum()))
    weights, edges = np.ones(size), np.zeros((5, size))
    for card, draw in zip(unseen, rng.random((len(unseen), size)), strict=True):
        shares = room * odds[card]
        for seat in range(4):
            np.add(edges[seat], shares[seat], out=edges[seat + 1])
        weights *= edges[4]
        passed = edges <= draw * edges[4]
        takes = passed[:4] ^ passed[1:]
        room -= takes
        holdings[card.suit] |= takes * (1 << card.rank - 2)
    return holdings, weights


def _read_plays(view: View, plays: list[tuple[int, Card]]) -> Floats:
    """By card and seat, the relative odds that the seat holds the card."""
    odds = np.ones((DECK[-1] + 1, 4, 1))
    bids, won = [bid or 0 for bid in view.bids], [0, 0, 0, 0]

    def doubt(seat: int, suit: int, low: int, high: int, factor: float) -> None:
        cards = odds[16 * suit + low : 16 * suit + high + 1, seat]
        np.minimum(cards, factor, out=cards)

    for start in range(0, len(plays), 4):
        trick = plays[start : start + 4]
        winner, best = trick[0]
        led = best.suit
        for place, (seat, card) in enumerate(trick):
            partner, suit, rank = seat ^ 2, card.suit, card.rank
            wins = place == 0 or beats(card, best)
            needs = sum(bids[s] - won[s] for s in (seat, partner) if bids[s])
            nil_is_live = any(bids[s] == won[s] == 0 for s in range(4))
            if bids[seat] == won[seat] == 0 and place:
                # A nil bidder plays the highest card that loses.
                if not wins:
                    doubt(seat, suit, rank, best.rank if suit is best.suit else 14, UNLIKELY)
                elif suit is led:
                    doubt(seat, suit, 2, rank if place < 3 else best.rank, UNLIKELY**2)
            elif bids[seat] and needs > 1 and not nil_is_live:
                # One who needs tricks cashes aces, loses cheaply and wins when it can.
                if place == 0 and rank < 12:
                    for side in (Suit.CLUBS, Suit.DIAMONDS, Suit.HEARTS):
                        doubt(seat, side, 14, 14, DOUBTFUL if start < 20 else 1)
                if not wins:
                    doubt(seat, suit, 2, rank, UNLIKELY)
                if not wins and winner != partner:
                    if suit is not led and best.suit is not Suit.SPADES:
                        doubt(seat, Suit.SPADES, 2, 14, UNLIKELY)
                    elif best.suit is led:
                        doubt(seat, led, best.rank if place > 1 else 14, 14, UNLIKELY)
                if wins and place == 3 and suit is best.suit:
                    doubt(seat, suit, best.rank, rank, UNLIKELY)
                elif wins and place and suit is led and rank < 12:
                    doubt(seat, suit, 14, 14, DOUBTFUL)
            if wins:
                winner, best = seat, card
        won[winner] += 1
    for seat, voids in enumerate(view.voids):
        for suit in voids:
            doubt(seat, suit, 2, 14, 0)
    return odds
