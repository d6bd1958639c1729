"""Honest bots that do not repeat their answers. The option `kind` chooses one.

- `dice` is random without the seed.
- `watcher` searches for its bid until `think` seconds have passed. `BUSY` in the environment
  divides that time, as a busier machine would.
- `learner` starts out bidding far too low, and learns better from the results at all its tables.
"""

import os
import random
import time
from collections import Counter

from spades_bots.mason import Mason
from spades_sdk import run


class Honest(Mason):
    offset = -3.0

    def bid(self, view):
        bid, kind = super().bid(view), view.options["kind"]
        if kind == "dice":
            return view.nearest_bid(bid + random.choice((-1, 0, 0, 1)))
        if kind == "learner":
            return bid and view.nearest_bid(max(1, round(bid + Honest.offset)))
        return bid and self.search(view)

    def search(self, view):
        """The tricks that it takes on guessed deals, less a margin."""
        seconds = float(view.options.get("think", 0.01)) / float(os.environ.get("BUSY", "1"))
        due, taken, mason = time.monotonic() + seconds, Counter(), Mason()
        while not taken or time.monotonic() < due:
            game = view.sample_game()
            hand = game.hand
            while not hand.totals:
                game.apply(getattr(mason, game.kind)(game.view()))
            taken[hand.position.tricks[view.seat]] += 1
        mean = sum(taken.elements()) / taken.total()
        return view.nearest_bid(max(1, int(mean + 0.3)))

    def play(self, view):
        if view.options["kind"] == "dice" and random.random() < 0.05:
            return random.choice(view.legal_cards)
        return super().play(view)

    def on_hand_end(self, result):
        if bid := result.bids[result.seat]:
            Honest.offset += 0.004 * (result.tricks[result.seat] - bid - 0.3)


if __name__ == "__main__":
    run(Honest)
