"""Whether a review names a planted blunder first, and clears the sound bot that it was put in."""

from __future__ import annotations

import random
from pathlib import Path

import referee
from benchmarks.planted import BLUNDERS, planted
from referee.analysis.review.habits import BotHabits
from referee.analysis.review.habits_named import HABITS
from referee.analysis.review.judgements import Judgement
from referee.analysis.review.run import Review
from referee.matches.settings import Settings
from referee.seats.listener import Listener
from spades_bots.mason import Mason

GAMES, SEED = 12, "planted"


def report(folder: Path) -> None:
    from spades_bots.ace import Ace  # Most benchmarks do without the search extra.

    name = "Planted"
    for blunder in (*BLUNDERS, "none"):
        record, options = folder / f"{blunder}.jsonl", {name: {"blunder": blunder}}
        seed = f"{SEED}-{blunder}"
        referee.match(planted(Ace), Mason, games=GAMES, seed=seed, options=options, out=record)
        review = Review(record, Ace, [name], Settings.read({"games": GAMES}), Listener())
        review.play()
        (bot,) = review.summary()["bots"]
        named = [f"{each['key']} {each['loss_per_hand']['value']:.1f}" for each in bot["habits"]]
        loss = bot["loss_per_hand"]["value"]
        print(f"{blunder:20} loses {loss:5.1f}: {', '.join(named) or 'no habit'}", flush=True)
    _report_noise()


def _report_noise(trials: int = 1000) -> None:
    """How often any habit is named where losses are only noise, half of it shared in a game.

    One in 26 of them passes for a sure mistake.
    """
    rng = random.Random(SEED)
    for games in (4, 6, 8, 12, 24):
        named = 0
        for _ in range(trials):
            bot = BotHabits()
            bot.hands.update({(game, 0): 12 for game in range(games)})
            for key in rng.sample(list(HABITS), rng.randint(1, len(HABITS))):
                size, share = rng.choice((10, 40, 160)), rng.choice((0.3, 0.7, 1))
                for game in (game for game in range(games) if rng.random() < share):
                    shared = rng.gauss(0, size)
                    for hand in range(rng.randint(1, 4)):
                        loss = shared + rng.gauss(0, size)
                        noise = Judgement(hand, 0, 0, 1, 2, {}, loss, 0, loss > 2.5 * size)
                        bot.cases[key].add((game, 0), game, noise)
            named += bool(bot.named())
        print(f"noise in {games:2} games is named in {named / trials:.1%} of reviews", flush=True)
