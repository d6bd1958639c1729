"""`VectorEnv` plays the same game as `Game`."""

from random import Random
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from spades_sdk import DECK, Game, Rules
from spades_sdk.learn import VectorEnv, action_mask, choice_of, encode, tables
from tests.sdk.table import any_rules, lopsided_deal, redeal


def random_actions(step, rng):
    """Bids near 3, so that contracts are made as well as set, and some of each nil."""
    liking = np.r_[np.ones(52), 1, 1, 1.3, 1.3, 1, np.full(9, 0.7), 2, 0.7]
    return (rng.random(step.masks.shape) * liking + step.masks * 9).argmax(axis=1)


def lopsided_deals(seed):
    rng = Random(seed)

    def as_set(hand):
        return sum(1 << DECK.index(card) for card in hand)

    return lambda _, count: [[*map(as_set, lopsided_deal(rng))] for _ in range(count)]


def copy_deal(env, table, game):
    hands = env._state.hands[table].tolist()
    redeal(
        game, [bytes(card for at, card in enumerate(DECK) if cards >> at & 1) for cards in hands]
    )


def expected_reward(game, hand, reward):
    """North's, after a choice in this hand."""
    if reward == "game":
        return {0: 1, 1: -1, None: 0}[game.outcome.winner] if game.outcome else 0
    if not hand.totals:
        return 0
    share = game.rules.bag_penalty / game.rules.bag_limit
    before, after = (
        score[0] - score[1] - share * (bags[0] - bags[1])
        for score, bags in (hand.before, hand.totals)
    )
    return (after - before) / 100


@pytest.mark.slow
@settings(max_examples=25, deadline=None, derandomize=True)
@given(any_rules, st.sampled_from(["game", "hand"]), st.integers(0, 2**32))
@example(Rules(), "hand", 0)
def test_every_step_equals_the_game(rules, reward, seed):
    rng, env = np.random.default_rng(seed), VectorEnv(5, rules, reward=reward)
    games = [Game(rules) for _ in range(env.tables)]
    with patch.object(tables, "shuffled", lopsided_deals(seed)):
        step = env.reset(seed)
        for table, game in enumerate(games):
            copy_deal(env, table, game)
        for _ in range(250):
            views = [game.view() for game in games]
            assert np.array_equal(step.observations, [encode(view) for view in views])
            assert np.array_equal(step.masks, [action_mask(view) for view in views])
            assert step.seats.tolist() == [game.turn for game in games]
            assert np.abs(step.observations).max() <= 1
            actions = random_actions(step, rng)
            step = env.step(actions)
            rewards = []
            for table, game in enumerate(games):
                hand = game.hand
                game.apply(choice_of(views[table], actions[table]))
                rewards.append(expected_reward(game, hand, reward))
                assert step.done[table] == bool(game.outcome)
                if game.outcome:
                    games[table] = Game(rules)
                if hand.totals:
                    copy_deal(env, table, games[table])
            assert np.abs(step.rewards - np.outer(rewards, [1, -1, 1, -1])).max() < 1e-6


@pytest.mark.parametrize(("max_hands", "is_over"), [(1, True), (2, False)])
def test_a_tie_at_the_target_goes_on_until_the_last_hand(max_hands, is_over):
    state = tables.Tables(1, Rules(max_hands=max_hands), np.random.default_rng(0))
    state.score[:], state.hand_number[:] = 510, 1
    assert state.are_over(state.rows).tolist() == [is_over]


def test_deals_are_whole_and_even_and_follow_the_seed():
    deals = tables.shuffled(np.random.default_rng(0), 4000)
    held = deals[:, :, None] >> np.arange(52) & 1
    assert (held.sum(axis=1) == 1).all()
    assert (held.sum(axis=2) == 13).all()
    assert np.abs(held.mean(axis=0) - 0.25).max() < 0.03
    env = VectorEnv(3, Rules(blind_nil=False))
    first, again, other = (env.reset(seed).observations for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_refusals_and_writes_to_a_step_change_nothing_and_steps_are_kept():
    rng, env, twin = np.random.default_rng(0), VectorEnv(4), VectorEnv(4)
    step, kept = env.reset(1), [twin.reset(1)]
    copies = []
    for _ in range(70):
        copies.append([array.copy() for array in step])
        actions = random_actions(step, rng)
        illegal = step.masks[3].argmin()
        for array in step:
            array[:] = 1
        for wrong in (illegal, -1, 68, actions[3] - 68):
            with pytest.raises(ValueError, match=f"action {wrong} is illegal at table 3; legal"):
                env.step([*actions[:3], wrong])
        step = env.step(actions)
        kept.append(twin.step(actions.astype(np.uint8)))
    for copy, original in zip(copies, kept, strict=False):
        assert all(map(np.array_equal, copy, original))


def test_illegal_actions_are_replaced_on_request():
    env, twin = (VectorEnv(50, illegal="random") for _ in range(2))
    step, _ = env.reset(1), twin.reset(1)
    strict = VectorEnv(50)
    first = strict.reset(1)
    with pytest.raises(ValueError, match="action 68 is illegal at table 0"):
        env.step(np.full(50, 68))
    for _ in range(60):
        actions = step.masks.argmin(axis=1)
        actions[0] = step.masks[0].argmax()
        step = env.step(actions)
        assert all(map(np.array_equal, step, twin.step(actions)))
        if not env._state.hand_number.any():
            first = strict.step(first.masks.argmax(axis=1))
            assert (step.observations[0] == first.observations[0]).all()
    assert (env._state.hand_number == 1).all() and len(np.unique(env._state.score)) > 10


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda _: VectorEnv(0), "tables is a whole number"),
        (lambda _: VectorEnv(2.5), "tables is a whole number"),
        (lambda _: VectorEnv(1, "rules.toml"), "rules is a spades_sdk.Rules"),
        (lambda _: VectorEnv(1, reward="trick"), '"game" or "hand"'),
        (lambda _: VectorEnv(1).step([66]), "call reset"),
        (lambda env: env.step([66]), "one action a table"),
        (lambda env: env.step([66.0, 66.0]), "whole numbers"),
    ],
)
def test_misuse_is_explained(misuse, message):
    env = VectorEnv(2)
    env.reset()
    with pytest.raises((TypeError, ValueError), match=message):
        misuse(env)
