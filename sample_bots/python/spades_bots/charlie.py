"""The bot to beat. She guesses the hidden hands and plays each choice out on every guess.

`_charlie_guess` deals the guesses, `_charlie_rollout` plays them and `_charlie_value` scores them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spades_bots._charlie_guess import guess_holdings
from spades_bots._charlie_hands import (
    as_masks,
    expected_tricks,
    likely_bids,
    nearest_bids,
    nil_chance,
)
from spades_bots._charlie_masks import BIT, Ints
from spades_bots._charlie_rollout import play_out
from spades_bots._charlie_value import POINT_VALUE, evaluate
from spades_sdk import DECK, Bot, Card, View, run

DEFAULT_SAMPLES = 300
MAX_SAMPLES = 10_000
# A bid is made once a hand and matters most, so it gets more samples than a card.
BID_EFFORT = 2
BLIND_NIL_DEFICIT = 100
# With her cards in view she could also choose nil or a better bid, which the simulation omits.
BLIND_NIL_MARGIN = 0.02


class Result(NamedTuple):
    """One choice's averages over the samples."""

    value: float
    points: float
    tricks: float


class Charlie(Bot):
    def blind_nil(self, view: View) -> bool:
        samples = sample_count(view) * BID_EFFORT
        behind = view.score[1 - view.team] - view.score[view.team]
        if behind < BLIND_NIL_DEFICIT or view.bids[view.partner] == 0:
            return False
        holdings = guess_holdings(view, samples)
        seen = likely_bids(holdings[:, view.seat])
        blind, sighted = try_bids(view, holdings, [np.zeros_like(seen), seen], blind=True)
        if blind.value <= sighted.value + BLIND_NIL_MARGIN:
            return False
        view.note(f"{behind} behind, and blind nil wins the game more often than looking first")
        return True

    def bid(self, view: View) -> int:
        samples = sample_count(view) * BID_EFFORT
        holdings = guess_holdings(view, samples)
        bids = bids_worth_trying(view, holdings[:, view.seat, :1])
        results = try_bids(view, holdings, [np.full(samples, bid) for bid in bids])
        return bids[choose(view, [str(bid or "nil") for bid in bids], results, samples)]

    def play(self, view: View) -> Card:
        samples, cards = sample_count(view), distinct_cards(view)
        if len(cards) == 1:
            view.note("forced" if len(view.legal_cards) == 1 else "all her choices are equal")
            return cards[0]
        hands = np.tile(as_masks(guess_holdings(view, samples)), len(cards))
        size = hands.shape[1]
        choices = np.repeat([BIT[card] for card in cards], samples)
        hands[view.seat] ^= choices
        opening = [*(np.full(size, BIT[card]) for card in view.trick), choices]
        bids = np.repeat([[bid or 0] for bid in view.bids], size, axis=1)
        blind = np.array(view.blind_nils, dtype=np.int64)[:, None]
        results = simulate(view, hands, bids, blind, len(cards), opening)
        return cards[choose(view, [str(card) for card in cards], results, samples)]


def sample_count(view: View) -> int:
    text = view.options.get("samples", str(DEFAULT_SAMPLES)).strip()
    if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= MAX_SAMPLES):
        raise ValueError(
            f"the option samples must be a whole number from 1 to {MAX_SAMPLES}, not {text[:20]!r}"
        )
    return int(text)


def distinct_cards(view: View) -> list[Card]:
    """The legal cards, with each run of equals cut to its lowest."""
    legal = view.legal_cards
    gone = set(view.plays) - set(view.trick)
    live = [card for card in DECK if card not in gone]
    below = dict(zip(live[1:], live, strict=False))
    return [c for c in legal if below.get(c) not in legal or below[c].suit is not c.suit]


def bids_worth_trying(view: View, holdings: Ints) -> list[int]:
    most = min(view.legal_bids[-1], max(1, 13 - (view.bids[view.partner] or 0)))
    near = int(expected_tricks(holdings)[0])
    bids = {view.nearest_bid(min(max(1, bid), most)) for bid in range(near - 1, near + 3)}
    if nil_chance(holdings)[0] > 0.05 or min(bids) > near + 1:
        bids.add(view.nearest_bid(0))
    return sorted(bids)


def try_bids(view: View, holdings: Ints, own: list[Ints], blind: bool = False) -> list[Result]:
    """Play out each of her bids. With `blind`, the first is a blind nil."""
    samples, made = holdings.shape[2], view.bids
    bids = np.tile(likely_bids(holdings), len(own))
    bids[view.seat] = np.concatenate(own)
    for seat, bid in enumerate(made):
        if bid is not None:
            bids[seat] = bid
    spades = np.tile(np.bitwise_count(holdings[3]), len(own))
    for place in range(4):
        seat = (view.dealer + 1 + place) % 4
        if made[seat] is None and seat != view.seat:
            partner = bids[seat ^ 2] if place >= 2 else -1
            # Nobody joins a partner's nil.
            wanted = np.maximum(bids[seat], partner == 0)
            bids[seat] = nearest_bids(view.rules)[partner, spades[seat], wanted]
    blinds = np.zeros_like(bids) + np.array(view.blind_nils)[:, None]
    blinds[view.seat, :samples] = blind
    return simulate(view, np.tile(as_masks(holdings), len(own)), bids, blinds, len(own))


def simulate(
    view: View, hands: Ints, bids: Ints, blind: Ints, choices: int, opening: Sequence[Ints] = ()
) -> list[Result]:
    """Every choice has a block of columns with the same guesses, so that luck cancels out."""
    leader = view.leader if opening else (view.dealer + 1) % 4
    tricks = play_out(view.rules, hands, bids, view.tricks, leader, view.spades_broken, opening)
    value, points = evaluate(view, bids, tricks, blind)
    means = np.stack([value, points, tricks[view.seat]]).reshape(3, choices, -1).mean(axis=2)
    return [Result(*column) for column in means.T.tolist()]


def choose(view: View, names: list[str], results: list[Result], samples: int) -> int:
    """The index of the best result. The note compares it with the runner-up."""
    # Rounding keeps a tie from being settled by a last bit that differs between machines.
    best, *rest = sorted(range(len(results)), key=lambda i: -round(results[i].value, 9))

    def outlook(index: int) -> str:
        value, points, tricks = results[index]
        chance = abs(value - POINT_VALUE * points)
        return f"{names[index]}: {tricks:.1f} tricks, {points:+.0f} points, {chance:.1%} to win"

    view.note("; next best ".join(map(outlook, [best, *rest[:1]])) + f" ({samples} deals)")
    return best


if __name__ == "__main__":
    run(Charlie)
