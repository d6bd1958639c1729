"""The PettingZoo and Gymnasium environments, against their own checkers, `Game` and a match."""

import copy
import pickle
import random
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import referee
from spades_bots.mason import Mason
from spades_bots.random import RandomBot
from spades_sdk import DECK, Bot, Game, Rules, learn
from spades_sdk.learn import FIELDS, action_mask, action_of, choice_of, encode
from spades_sdk.learn.episodes import Episodes
from spades_sdk.learn.rewards import hand_reward
from spades_sdk.scoring import Totals

SHORT = Rules(max_hands=2)
needs_pettingzoo = pytest.mark.skipif(sys.version_info >= (3, 15), reason="no PettingZoo for it")


@needs_pettingzoo
@pytest.mark.filterwarnings("ignore:Observation space for each", "ignore:Action mask .* all zeros")
@pytest.mark.parametrize("reward", ["game", "hand"])
def test_pettingzoo_accepts_its_environment(reward):
    from pettingzoo.test import api_test, seed_test

    api_test(learn.env(SHORT, reward=reward, render_mode=None), num_cycles=100)
    seed_test(lambda: learn.env(SHORT, reward=reward))


@pytest.mark.parametrize("reward", ["game", "hand"])
def test_gymnasium_accepts_its_environment(reward):
    env = learn.gym_env(Mason, RandomBot, reward=reward, render_mode=None)
    check_env(env, skip_render_check=True)


def test_gymnasiums_autoreset_always_has_an_action_to_take():
    envs = gymnasium.vector.SyncVectorEnv([lambda: learn.gym_env(Mason, Mason, rules=SHORT)] * 2)
    _, info = envs.reset(seed=1)
    ended = 0
    for _ in range(70):
        actions = [np.flatnonzero(mask)[-1] for mask in info["action_mask"]]
        *_, is_over, _, info = envs.step(actions)
        ended += is_over.sum()
    assert ended == 4


class Keeper(Mason):
    def bid(self, view):
        self.kept = view, view.options
        return super().bid(view)


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_in_mid_game_plays_on_alike_and_apart(copied):
    env = learn.gym_env(Keeper, RandomBot, rules=SHORT, seat=3, options={"RandomBot": {"a": 1}})
    env.reset(seed=1)
    env.action_space.seed(1)
    games = [[], []]
    for each, steps in zip((copied(env), env), games, strict=True):
        is_over = False
        while not is_over:
            seen, reward, is_over, _, info = each.step(int(each.action_space.sample()))
            steps.append((seen.tolist(), reward, info["action_mask"].tolist()))
    assert games[0] == games[1] and len(games[0]) >= 28


def test_a_bag_costs_its_share_of_the_penalty_once():
    assert hand_reward(Rules(), Totals(), Totals((42, -50), (2, 0)), 0) == pytest.approx(0.72)
    before, after = Totals((9, 0), (9, 0)), Totals((-49, -50), (1, 0))
    assert hand_reward(Rules(), before, after, 1) == pytest.approx(-0.72)


@needs_pettingzoo
@pytest.mark.parametrize("reward", ["game", "hand"])
def test_the_agents_play_the_games_of_the_seed(reward):
    env = learn.env(SHORT, reward=reward)
    for sequence, seed in enumerate([7, None]):
        env.reset(seed)
        game, earned = Game(SHORT, 7, sequence=sequence), dict.fromkeys(env.agents, 0)
        for agent in env.agent_iter():
            seen, gain, is_over, _, _ = env.last()
            earned[agent] += gain
            assert is_over == bool(game.outcome)
            if is_over:
                env.step(None)
                continue
            view = game.view()
            assert agent == f"player_{view.seat}"
            assert (seen["observation"] == encode(view)).all()
            assert (seen["action_mask"] == action_mask(view)).all()
            choice = getattr(Mason(), view.kind)(view)
            env.step(action_of(view, choice))
            game.apply(choice)
        (ns, ew), (ns_bags, ew_bags) = game.totals
        total = np.sign(ns - ew) if reward == "game" else (ns - ew - 10 * (ns_bags - ew_bags)) / 100
        assert list(earned.values()) == pytest.approx([total, -total, total, -total])


@pytest.mark.parametrize("blind_nil", [True, False])
def test_no_seat_observes_cards_that_it_may_not_know(blind_nil):
    episodes = Episodes(Rules(max_hands=1, blind_nil=blind_nil), "game", "raise")
    rng = random.Random(1)
    episodes.begin(1)
    game, has_looked = episodes.game, [not blind_nil] * 4
    while not game.outcome:
        for seat in range(4):
            twin = copy.deepcopy(episodes)
            holdings = twin.game.hand.position.holdings
            hidden = [each for each in range(4) if each != seat or not has_looked[seat]]
            cards = list(b"".join(holdings[each] for each in hidden))
            rng.shuffle(cards)
            for each in hidden:
                holdings[each] = bytes(sorted(cards.pop() for _ in holdings[each]))
            seen = episodes.observation(seat)
            assert (seen == twin.observation(seat)).all()
            held = [DECK[at] for at in np.flatnonzero(seen[FIELDS["hand"]])]
            assert held == (game.hand.position.hand(seat) if has_looked[seat] else [])
            assert episodes.mask(seat).any() == (seat == game.turn)
            if len(game.hand.position.trick) == 1:
                winner = (game.hand.position.leader - seat) % 4
                assert np.flatnonzero(seen[FIELDS["winner"]]).tolist() == [winner]
        view = game.view()
        has_looked[view.seat] = True
        game.apply(choice_of(view, rng.choice(np.flatnonzero(action_mask(view)))))


def test_bots_are_called_as_in_a_match():
    calls = []

    class Counting(Bot):
        asked = 0

        def blind_nil(self, view):
            return view.hand_number == 1 and view.seat == 1

        def bid(self, view):
            self.asked += 1
            calls.append((view.seat, self.asked, dict(view.options), view.seed))
            return np.int64(view.options["bid"])

        @classmethod
        def play_batch(cls, views):
            return [int(view.rng.choice(view.legal_cards)) for view in views]

        def on_hand_end(self, result):
            calls.append((result.seat, self.asked, result))

        on_game_end = on_hand_end

    options = {"Counting": {"bold": True, "bid": 2, "z": 1, "m": 0.5, "a": "b"}}
    referee.match(Mason, Counting, games=2, seed="5", rules=SHORT, options=options, out="m.jsonl")
    in_match = [call for call in calls if call[0] % 2]
    recorded = next(game for game in referee.read_record("m.jsonl") if game.number == 0)
    env = learn.gym_env(Mason, Counting, rules=SHORT, seat=0, options=options)
    for _ in range(2):
        calls.clear()
        seen, _ = env.reset(seed=5)
        for view, choice, *_ in recorded.decisions():
            if view.seat == 0:
                assert (seen == encode(view)).all()
                assert (env.action_masks() == action_mask(view)).all()
                seen, reward, is_over, _, info = env.step(action_of(view, choice))
                assert (info.pop("action_mask") == env.action_masks()).all()
                assert info == {"seat": 0, "illegal_action": False}
        assert is_over and reward == 1 - 2 * recorded.winner
        assert seen in env.observation_space and env.action_masks().all()
        assert sorted(map(repr, calls)) == sorted(map(repr, in_match))


def test_an_illegal_action_raises_and_changes_nothing():
    env, twin = (learn.gym_env(Mason, Mason) for _ in range(2))
    env.reset(seed=1), twin.reset(seed=1)
    for _ in range(20):
        mask = env.action_masks()
        for wrong in (mask.argmin(), env.action_space.sample((~mask).astype("int8"))):
            with pytest.raises(ValueError, match=rf'action {wrong} is illegal.*illegal="random"'):
                env.step(wrong)
        assert (env.step(mask.argmax())[0] == twin.step(mask.argmax())[0]).all()


def test_an_illegal_action_is_replaced_and_reported_on_request():
    env = learn.gym_env(Mason, (RandomBot, Mason), rules=SHORT, illegal="random")
    with pytest.raises(RuntimeError, match="reset"):
        env.step(0)
    assert {env.reset(seed=seed)[1]["seat"] for seed in range(20)} == {0, 1, 2, 3}
    with pytest.raises(ValueError, match="0 to 67, not -1"):
        env.step(-1)
    steps, is_over = 0, False
    while not is_over:
        *_, is_over, _, info = env.step(np.flatnonzero(~env.action_masks())[0])
        assert info["illegal_action"]
        steps += 1
    assert steps >= 28
    with pytest.raises(RuntimeError, match="the game is over"):
        env.step(0)


@needs_pettingzoo
def test_an_agents_illegal_action_raises_or_is_replaced_on_request():
    table = learn.env()
    table.reset(seed=1)
    with pytest.raises(ValueError, match="action 0 is illegal"):
        table.step(0)
    assert table.agent_selection == "player_0"
    table = learn.env(illegal="random")
    table.reset(seed=1)
    table.step(0)
    assert [info["illegal_action"] for info in table.infos.values()] == [True, False, False, False]


def test_a_failing_bot_is_an_error_and_not_a_win():
    class Greedy(Mason):
        def bid(self, view):
            return 14

    env = learn.gym_env(Mason, Greedy, seat=2)
    with pytest.raises(ValueError, match=r"Greedy\.bid chose 14"):
        env.reset()
    with pytest.raises(RuntimeError, match="a bot failed"):
        env.step(66)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"partner": "mason"}, "subclass of Bot"),
        ({"opponents": [Mason] * 3}, "one Bot class or two"),
        ({"seat": "N"}, "seat must be"),
        ({"illegal": "forfeit"}, "illegal must be"),
        ({"render_mode": "human"}, "render_mode must be"),
        ({"reward": "trick"}, "reward must be"),
        ({"rules": "rules.toml"}, "rules must be"),
        ({"options": {"mason": {}}}, "among ..Mason"),
    ],
)
def test_bad_arguments_are_named(keywords, message):
    with pytest.raises((TypeError, ValueError), match=message):
        learn.gym_env(**{"partner": Mason, "opponents": Mason, **keywords})


@pytest.mark.slow
@pytest.mark.parametrize("name", ["env", "gym_env"])
def test_the_missing_extra_is_named(name):
    code = f"import sys; sys.modules['gymnasium'] = None; from spades_sdk.learn import {name}"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert f"ImportError: {name} needs gymnasium" in done.stderr and "[learn]" in done.stderr


def test_a_python_without_pettingzoo_is_named(monkeypatch):
    monkeypatch.delitem(sys.modules, "spades_sdk.learn.aec", raising=False)
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    monkeypatch.setattr(sys, "version_info", (3, 15, 0))
    with pytest.raises(ImportError, match=r"no release for Python 3\.15"):
        learn.env()
