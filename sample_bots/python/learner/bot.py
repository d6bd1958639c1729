"""From nothing to a trained bot with NumPy alone: imitate mason, improve by play, then be judged.

`python bot.py train` writes weights.npz beside this file and plays a match. The folder is then
a bot like any other.
"""

import argparse
import sys
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from spades_sdk import Game, Rules, run
from spades_sdk.learn import ACTIONS, FIELDS, PolicyBot, VectorEnv, action_mask, action_of, encode

Floats = NDArray[np.float32]
Ints = NDArray[np.intp]
Masks = NDArray[np.bool_]

WEIGHTS = Path(__file__).resolve().with_name("weights.npz")
CARDS, CONTEXT = 52, slice(FIELDS["kind"].start, None)
# Multiplying a set of cards by these counts, for each card, those above it and those below it.
SAME_SUIT = np.kron(np.eye(4), np.ones((13, 13))).astype(np.float32)
ABOVE, BELOW = np.tril(SAME_SUIT, -1), np.triu(SAME_SUIT, 1)
# The networks learn faster if a trick is a step of about 0.3, not of 1/13.
SCALE = np.where(np.arange(FIELDS["hand_number"].stop) < FIELDS["bids"].start, 1, 4).astype("f4")
rng = np.random.default_rng(0)


class Network:
    """Dense layers with ReLU between them, trained by Adam."""

    def __init__(self, *sizes: int) -> None:
        self.weights: list[Floats] = []
        for inputs, outputs in pairwise(sizes):
            matrix = rng.standard_normal((inputs, outputs), np.float32) / inputs**0.5
            self.weights += [matrix, np.zeros(outputs, np.float32)]
        self.moments = [np.zeros((2, *each.shape), np.float32) for each in self.weights]
        self.steps = 0

    def __call__(self, values: Floats) -> Floats:
        self.inputs: list[Floats] = []
        for matrix, bias in zip(self.weights[::2], self.weights[1::2], strict=True):
            self.inputs.append(np.maximum(values, 0, out=values) if self.inputs else values)
            values = self.inputs[-1] @ matrix
            values += bias
        return values

    def learn(self, wish: Floats, rate: float) -> None:
        """Move the outputs of the last call in the direction of `wish`."""
        slopes: list[Floats] = []
        for layer, inputs in reversed(list(enumerate(self.inputs))):
            slopes[:0] = inputs.T @ wish, wish.sum(axis=0)
            if layer:
                wish = np.dot(wish, self.weights[2 * layer].T) * (inputs > 0)
        self.steps += 1
        rate *= (1 - 0.99**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        for weight, slope, (mean, square) in zip(self.weights, slopes, self.moments, strict=True):
            mean += 0.1 * (slope + 1e-12 - mean)
            square += 0.01 * (slope * slope + 1e-12 - square)
            weight += rate * mean / np.sqrt(square)


def summary(observations: Floats) -> Floats:
    """The hand with its side suits from short to long, and all that is not a set of cards."""
    suits = observations[:, FIELDS["hand"]].reshape(-1, 4, 13)
    order = (observations[:, FIELDS["lengths"]] + [0, 0, 0, 9]).argsort(axis=1, kind="stable")
    hand = suits[np.arange(len(suits))[:, None], order].reshape(-1, CARDS)
    winners = observations[:, FIELDS["masters"]].reshape(-1, 4, 13).sum(axis=2)
    context = observations[:, CONTEXT] * SCALE[CONTEXT]
    return np.hstack([hand, winners[:, 3:], winners.sum(axis=1, keepdims=True), context])


def card_features(observations: Floats) -> tuple[Ints, Ints, Floats]:
    """A row for each legal card, in terms that mean the same in every suit."""
    hand, legal, winning, masters, trick, played, voids = (
        observations[:, FIELDS[name]]
        for name in ("hand", "legal", "winning", "masters", "trick", "played", "voids")
    )
    rows, cards = np.nonzero(legal)
    suits = cards // 13
    unseen = 1 - hand - played.reshape(-1, 4, CARDS).sum(axis=1)
    above, below, ours_above, ours_below = (
        (held @ side)[rows, cards] for held in (unseen, hand) for side in (ABOVE, BELOW)
    )
    columns = [
        *(cards % 13 / 6, suits == 3, winning[rows, cards], masters[rows, cards]),
        *(above / 3, below / 3, above == 1, below == 0, above + below < 2),
        *(ours_above / 2, ours_below / 2, ours_above == 0, ours_below == 0),
        *((held @ SAME_SUIT)[rows, cards] for held in (masters, trick)),
        *(voids[rows, 4 * seat + suits] for seat in (1, 2, 3)),
        winning.max(axis=1)[rows],
        (winning @ BELOW)[rows, cards] == 0,
        (masters[:, 39:].sum(axis=1) / 2)[rows],
        # How many unseen cards beat the best one of the suit led.
        np.minimum((unseen * (trick @ BELOW > 0) * (trick @ ABOVE == 0)).sum(axis=1), 4)[rows] / 2,
    ]
    context = (observations[:, CONTEXT] * SCALE[CONTEXT])[rows]
    return rows, cards, np.hstack([np.array(columns, np.float32).T, context])


class Model:
    """One network scores each legal card, and another the bids."""

    def __init__(self) -> None:
        sample = encode(Game().view())[None]
        self.player = Network(card_features(sample)[2].shape[1], 96, 48, 1)
        self.bidder = Network(summary(sample).shape[1], 96, 48, ACTIONS - CARDS)
        self.weights = self.player.weights + self.bidder.weights

    def scores(self, observations: Floats) -> Floats:
        self.rows, self.cards, features = card_features(observations)
        self.bidding = observations[:, FIELDS["kind"]][:, 2] == 0
        scores = np.zeros((len(observations), ACTIONS), np.float32)
        scores[self.rows, self.cards] = self.player(features)[:, 0]
        scores[self.bidding, CARDS:] = self.bidder(summary(observations[self.bidding]))
        return scores

    def chances(self, observations: Floats, masks: Masks) -> Floats:
        scores = np.where(masks, self.scores(observations), -np.inf)
        odds: Floats = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -30)) * masks
        odds /= odds.sum(axis=1, keepdims=True)
        return odds

    def learn(
        self, observations: Floats, masks: Masks, actions: Ints, merits: Floats, rate: float
    ) -> None:
        """Make each action likelier in proportion to its merit."""
        wish = -self.chances(observations, masks)
        wish[np.arange(len(actions)), actions] += 1
        wish *= merits[:, None]
        if len(self.rows):
            self.player.learn(wish[self.rows, self.cards, None], rate)
        if self.bidding.any():
            self.bidder.learn(wish[self.bidding, CARDS:], rate)


def imitate(model: Model, games: int) -> None:
    from spades_bots.mason import Mason

    mason, seen = Mason(), []
    for seed in range(games):
        game = Game(seed=seed)
        while not game.outcome:
            view = game.view()
            choice = getattr(mason, view.kind)(view)
            if len(view.legal_cards) != 1:
                seen.append((encode(view), action_mask(view), action_of(view, choice)))
            game.apply(choice)
    observations, masks, actions = map(np.array, zip(*seen, strict=True))
    # Bids are few and each matters more, so they are shown more often.
    lessons = np.repeat(np.arange(len(seen)), np.where(masks[:, CARDS], 4, 1))
    for rate in (4e-3, 3e-3, 2e-3, 5e-4):
        for rows in np.array_split(rng.permutation(lessons), len(lessons) // 256 + 1):
            model.learn(
                observations[rows], masks[rows], actions[rows], np.ones(len(rows), "f4"), rate
            )
    print(f"imitated {len(seen):,} of mason's decisions", flush=True)


def improve(model: Model, rounds: int, tables: int = 256) -> None:
    """Actor-critic self-play. Without blind nil offers, a hand is 14 turns for every seat."""
    env = VectorEnv(tables, Rules(blind_nil=False), reward="hand")
    step, table = env.reset(seed=0), np.arange(tables)
    critic = Network(summary(step.observations).shape[1], 96, 48, 1)
    # By turn, seat and table.
    observations = np.empty((14, 4, *step.observations.shape), np.float32)
    masks = np.empty((14, 4, tables, ACTIONS), np.bool_)
    actions = np.empty((14, 4, tables), np.intp)
    for number in range(rounds):
        for move in range(56):
            totals = model.chances(step.observations, step.masks).cumsum(axis=1)
            chosen = (totals > rng.random((tables, 1)) * totals[:, -1:]).argmax(axis=1)
            at = move // 4, step.seats, table
            observations[at], masks[at], actions[at] = step.observations, step.masks, chosen
            step = env.step(chosen)
        seen, legal = observations.reshape(actions.size, -1), masks.reshape(actions.size, -1)
        summaries = summary(seen)
        values = critic(summaries).reshape(actions.shape)
        # A choice's merit is how much better things looked over the seat's next turns.
        merits = np.diff(values, axis=0, append=step.rewards.T[None])
        for turn in reversed(range(13)):
            merits[turn] += 0.75 * merits[turn + 1]
        targets, left = (values + merits).reshape(-1, 1), 1 - number / rounds
        for rows in np.array_split(rng.permutation(actions.size), 8):
            critic.learn(targets[rows] - critic(summaries[rows]), 2e-3 * left)
            rows = rows[legal[rows].sum(axis=1) > 1]
            if number >= rounds // 20:  # The critic learns first.
                model.learn(
                    seen[rows], legal[rows], actions.take(rows), merits.take(rows), 5e-4 * left
                )
    print(f"played {rounds * tables:,} hands against itself", flush=True)


@cache
def trained() -> Model:
    if not WEIGHTS.exists():
        sys.exit(f"{WEIGHTS} is missing; make it with: python {__file__} train")
    model = Model()
    with np.load(WEIGHTS) as stored:
        for number, weight in enumerate(model.weights):
            weight[:] = stored[f"arr_{number}"]
    return model


class Learner(PolicyBot):
    @classmethod
    def policy(cls, observations: Floats) -> Floats:
        return trained().scores(observations)


def train() -> None:
    import referee

    parser = argparse.ArgumentParser(description="Train the bot, then play it against mason.")
    parser.add_argument("command", choices=["train"])
    parser.add_argument("--watch", type=int, default=250, help="games of mason's to imitate")
    parser.add_argument("--rounds", type=int, default=220, help="rounds of 256 hands of self-play")
    parser.add_argument("--games", type=int, default=40, help="games in the match")
    given = parser.parse_args()
    if min(given.watch, given.games) < 1 or given.rounds < 0:
        parser.error("--watch and --games start at 1, and --rounds at 0")
    model = Model()
    imitate(model, given.watch)
    improve(model, given.rounds)
    # Renamed into place, so that neither a match nor a kill can meet half a file.
    np.savez(unfinished := WEIGHTS.with_suffix(".new.npz"), *model.weights)
    unfinished.replace(WEIGHTS)
    result = referee.match(WEIGHTS.parent, "mason", games=given.games, seed="1")
    print(f"against mason: won {result.teams[0].wins} of {result.games} games")


if __name__ == "__main__":
    if sys.argv[1:]:
        train()
    else:
        trained()
        run(Learner)
