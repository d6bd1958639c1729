"""Whether a review names a planted blunder first, and clears the sound bot that it was put in."""

from __future__ import annotations

from pathlib import Path

import referee
from referee.analysis.review.run import Review
from referee.matches.settings import Settings
from referee.seats.listener import Listener
from spades_bots.mason import Mason

GAMES, SEED = 12, "habits"


def report(folder: Path) -> None:
    # These need the search extra, which the other benchmarks do without.
    from benchmarks.planted import BLUNDERS, PlantedAce
    from spades_bots.ace import Ace

    name = PlantedAce.__name__
    for blunder in (*BLUNDERS, "none"):
        record, options = folder / f"{blunder}.jsonl", {name: {"blunder": blunder}}
        seed = f"{SEED}-{blunder}"
        referee.match(PlantedAce, Mason, games=GAMES, seed=seed, options=options, out=record)
        review = Review(record, Ace, [name], Settings.read({"games": GAMES}), Listener())
        review.play()
        (bot,) = review.summary()["bots"]
        named = [f"{each['key']} {each['loss_per_hand']['value']:.1f}" for each in bot["habits"]]
        loss = bot["loss_per_hand"]["value"]
        print(f"{blunder:20} loses {loss:5.1f}: {', '.join(named) or 'no habit'}", flush=True)
