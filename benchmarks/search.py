"""The search library's speed, and how well its deals foretell the hidden cards."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.running import referee
from spades_bots._charlie_guess import guess_holdings
from spades_bots._charlie_hands import as_masks
from spades_bots._charlie_rollout import play_out
from spades_bots.charlie import Charlie
from spades_bots.mason import Mason
from spades_bots.random import RandomBot
from spades_sdk import Bot, Card, Game, View

_DEALS = 1000
_HANDS_GUESSED, _GUESSES = 60, 200


def report(folder: Path) -> None:
    from spades_sdk import search

    games = [game.copy() for game in _positions(Mason, 20) if game.hand.decision in (4, 20, 36)]
    ours = hers = 0.0
    rollouts = 0
    for view in (game.view() for game in games if game.hand.decision == 4):
        deals, cards = search.sample(view, _DEALS), len(view.legal_cards)
        hands = np.tile(as_masks(guess_holdings(view, _DEALS)), cards)
        bids = np.repeat([[bid or 0] for bid in view.bids], hands.shape[1], axis=1)
        ours += _seconds(partial(search.evaluate, view, deals))
        hers += _seconds(partial(play_out, view.rules, hands, bids, [0] * 4, view.seat, False))
        rollouts += _DEALS * cards
    print(
        f"whole-hand rollouts a second: {rollouts / ours:,.0f}, against charlie's "
        f"{rollouts / hers:,.0f}; {hers / ours:.1f} times"
    )
    for decision in (4, 20, 36):
        views = [game.view() for game in games if game.hand.decision == decision]
        new = sum(_seconds(partial(search.sample, view, _DEALS)) for view in views)
        old = sum(_seconds(partial(_even_deals, view, _DEALS)) for view in views)
        each = 1e6 * new / len(views) / _DEALS
        print(
            f"trick {decision // 4}: a deal takes {each:.1f} µs; {old / new:.1f} times sample_hands"
        )
    check = ("check", "ace", "--option", "ace.effort=0.01", "--json")
    _, steps = (referee(folder, *check).summary["steps"] for _ in range(2))  # The first compiles.
    print(f"ace {steps[0]['detail']}")


def report_guesses(folder: Path) -> None:
    """The log loss on who holds each hidden card. No game here was fitted to."""
    from spades_bots.ace import Ace
    from spades_sdk import search

    for bot in (Mason, Charlie, Ace, RandomBot):
        losses = []
        for game in _positions(bot, _HANDS_GUESSED):
            if game.hand.decision in (4, 17, 30, 43):
                view = game.view()
                guesses = _even_deals(view, _GUESSES)
                masks = [[sum(1 << card for card in hand) for hand in deal] for deal in guesses]
                both = masks, search.sample(view, _GUESSES).tolist()
                losses.append([_log_loss(game, deals) for deals in both])
        even, weighed = np.mean(losses, axis=0)
        error = np.std(np.diff(losses)) / math.sqrt(len(losses))
        print(f"{bot.__name__}: even {even:.3f}, sample {weighed:.3f} ± {2 * error:.3f}")


def _positions(bot: type[Bot], hands: int) -> Iterator[Game]:
    for number in range(hands):
        game = Game(seed=f"benchmark {number}")
        while not game.hands[0].totals:
            if game.kind == "play":
                yield game
            view = game.view({"samples": "40", "effort": "0.1"})
            game.apply(getattr(bot(), view.kind)(view))


def _even_deals(view: View, count: int) -> list[list[list[Card]]]:
    return [view.sample_hands() for _ in range(count)]


def _log_loss(game: Game, deals: list[list[int]]) -> float:
    masks, holdings = np.array(deals), game.hand.position.holdings
    hits = [
        (masks[:, seat] >> card & 1).sum()
        for seat, held in enumerate(holdings)
        for card in held
        if seat != game.turn
    ]
    return float(-np.log((np.array(hits) + 1 / 3) / (len(deals) + 1)).mean())


def _seconds(work: Callable[[], object]) -> float:
    work()
    began = time.process_time()
    work()
    return time.process_time() - began
